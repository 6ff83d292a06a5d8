"""One file that `init` changes, as a pair of functions from its text to its new text."""

import copy
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from byway.core.blobs import short_hash

Json = dict[str, Any]
Rewrite = Callable[[str], str]

SKILLS = Path(__file__).parent.parent / "skills"


@dataclass(frozen=True)
class Target:
    """A missing file is empty text. `add` and `remove` raise ValueError on text they cannot read.

    The entries in a `shared` file serve every project, so the last to leave removes them.
    `remove_since` takes the text from before `init`, and spares what the person already had.
    `add_slower` writes a form that an earlier `init` wrote, which still works.
    """

    path: Path
    part: str
    summary: str
    add: Rewrite
    remove: Rewrite
    shared: bool = False
    remove_since: Callable[[str], Rewrite] | None = None
    add_slower: Rewrite | None = None


def rewrite_json(change: Callable[[Json], None]) -> Rewrite:
    def rewrite(text: str) -> str:
        before = read_json(text)
        after = copy.deepcopy(before)
        change(after)
        if after == before:
            return text
        indent = re.search(r"^[ \t]+(?=\")", text, re.MULTILINE)
        return json.dumps(after, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"

    return rewrite


def read_json(text: str) -> Json:
    try:
        document = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        raise ValueError(
            f"it is not valid JSON at line {error.lineno}, column {error.colno} ({error.msg}). "
            "The client allows no comments or trailing commas either"
        ) from None
    if not isinstance(document, dict):
        raise ValueError("it must hold a JSON object")
    return document


def child(parent: Json, key: str, empty: Any) -> Any:
    """The table or list under `key`, which is added if it is missing."""
    if parent.get(key) is None:
        parent[key] = empty
    if not isinstance(parent[key], type(empty)):
        raise ValueError(f'"{key}" must be {"a list" if empty == [] else "an object"}')
    return parent[key]


def find(document: Any, *keys: str) -> Any:
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document


def discard(document: Json, *keys: str) -> None:
    """Remove a nested entry, and each table that this leaves empty."""
    first, *rest = keys
    if not rest:
        document.pop(first, None)
    elif isinstance(document.get(first), dict) and document[first]:
        discard(document[first], *rest)
        if not document[first]:
            del document[first]


def whole_file(path: Path, part: str, summary: str, content: str, comment: str) -> Target:
    """A file that is Byway's alone. Its checksum shows whether someone has made it theirs."""

    def signed(body: str) -> str:
        checksum = short_hash(body, 12)
        note = f"Written by `byway init`, which leaves this file alone once edited. {checksum}"
        return f"{body}\n{comment.format(note)}\n"

    def untouched(text: str) -> bool:
        return text == signed(text.rstrip("\n").rpartition("\n")[0])

    return Target(
        path,
        part,
        summary,
        add=lambda text: signed(content) if not text or untouched(text) else text,
        remove=lambda text: "" if untouched(text) else text,
        shared=True,
    )


def skill_targets(folder: Path) -> list[Target]:
    return [
        whole_file(
            folder / source.relative_to(SKILLS),
            "skills",
            f"the {source.parent.name} skill",
            source.read_text("utf-8"),
            "<!-- {} -->",
        )
        for source in sorted(SKILLS.glob("*/*.md"))
    ]
