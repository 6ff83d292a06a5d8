"""What makes two filings the same: their text, their files and their action."""

from __future__ import annotations

import functools
import re
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING

from byway.core import items

try:
    from _blake2 import blake2b  # hashlib has the same function, but loads OpenSSL first
except ImportError:
    from hashlib import blake2b

if TYPE_CHECKING:
    from byway.core.record import Action, Suggestion

#: A fingerprint starts with this many characters that depend on the text alone.
TEXT_PART = 24

# "app.py:12", "app.py#L12" and "app.py(12,5)". "node.js:18" and "db.prod:5432" look the same.
_AFTER_NAME = (
    r"(?<![\w./\\-])([\w./\\-]*\w)"
    r"(?: ?: ?l?(\d+)(?:[:,-]\d+)*\b|#l(\d+)(?:-l?\d+)?\b| ?\((\d+)(?:, ?\d+)?\))"
)
# Names that are surely files, though the item does not list them. Products are named ".js" too.
_SOURCE_FILE = (
    r".*(?:\.(?:pyi?|[mc]js|jsx|tsx?|go|rs|rb|java|kt|swift|php|c|h|[ch]pp|cs|scala|exs?|lua|dart"
    r"|vue|svelte|s?css|html|sql|md|rst|txt|json|ya?ml|toml|xml|ini|cfg|tf)|/.*\.(?:js|sh|cc))"
    r"|(?:.*/)?(?:docker|make)file"
)
# "line 12", "lines 12-14" and "L12", but not the cache "L2".
_NAMED_LINE = r"\b(?:(?:lines?|ln)[ :#.~]*\d+|l\d\d+)(?: ?(?:-|–|to|and|,) ?l?\d+)*\b"
_LINE_PLACE = r"\( ?\0 ?\)|(?:\b(?:at|on|in|near|around) )?\0"
_LINE_STARTS = [f"l{digit}" for digit in "123456789"]
_DIGIT = re.compile(r"\d")
_HUNK = r"(?m)^@@ -(\d+)\S* \+\S+ @@.*"
_PATCH_PREAMBLE = r"\A(?s:.*?)(?m:^(?=diff --git |--- |\*\*\* |@@))|(?m:^index \w+\.\.\w+.*\n)"


def fingerprint(record: Suggestion) -> str:
    """Its text and files, but for case, spacing and line numbers.

    Stores hold it, so a change here needs a migration.
    """
    paths = _paths(record)
    return _digest([_plain(text, paths)[0] for text in _texts(record)]) + _digest(paths)[:16]


def without_lines(text: str, files: Sequence[str]) -> str:
    """The text as it is compared."""
    return _plain(text, tuple(path.casefold() for path in files))[0]


def lines(record: Suggestion) -> set[str]:
    """The line numbers that the fingerprint and `deed` leave out."""
    paths = _paths(record)
    texts = [*_texts(record), *record["context"].get("related_files", ())]
    found = {line for text in texts for line in _plain(text, paths)[1]}
    return found.union(re.findall(_HUNK, record["action"].get("patch", "")))


def deed(action: Action) -> object:
    """What accepting would do, in a form that is equal for two actions that do the same."""
    path = action.get("file_path", "")
    match items.effect(action):
        case "files" if edits := action.get("edits"):
            each = [(edit.get("file_path") or path, edit["old"], edit["new"]) for edit in edits]
            return sorted(each, key=lambda edit: edit[0])
        case "files" if patch := action.get("patch"):
            return re.sub(_HUNK, "@@", re.sub(_PATCH_PREAMBLE, "", patch)).rstrip("\n")
        case "files":
            return action["type"], path, action.get("content")
        case "command":
            return action["type"], action["command"].strip()
        case "launch":
            return [action.get(name) for name in ("type", "agent", "workflow", "task_template")]
        case "question":
            return action["type"], sorted(action.get("options", ())), action.get("assumption", "")
    return None


def _texts(record: Suggestion) -> list[str]:
    asked = [record["action"].get("question", "")] if items.is_question(record) else []
    return [record["title"], record["description"], *asked]


def _paths(record: Suggestion) -> tuple[str, ...]:
    return tuple(sorted({path.casefold().rstrip("/") for path in items.files(record)}))


def _digest(parts: Sequence[str]) -> str:
    data = "\0".join(parts).encode("utf-8", "replace")
    return blake2b(data, digest_size=TEXT_PART // 2).hexdigest()


@functools.lru_cache(maxsize=64)  # filing one item asks several times
def _plain(text: str, paths: tuple[str, ...]) -> tuple[str, list[str]]:
    """The text without its line numbers, and those."""
    found: list[str] = []

    def after_name(match: re.Match[str]) -> str:
        name = match[1].replace("\\", "/").removeprefix("./")
        listed = any(f"/{path}".endswith(f"/{name}") for path in paths)
        if not (listed or re.fullmatch(_SOURCE_FILE, name)):
            return match[0]
        found.append(match[2] or match[3] or match[4])
        return match[1]

    def named_line(match: re.Match[str]) -> str:
        found.append(re.findall(r"\d+", match[0])[0])
        return "\0"

    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    # Each pattern is compiled only for a text that could match it.
    if not _DIGIT.search(text):
        return text.replace(" ", ""), found
    if ":" in text or "#" in text or "(" in text:
        text = re.sub(_AFTER_NAME, after_name, text)
    if "line" in text or "ln" in text or any(map(text.__contains__, _LINE_STARTS)):
        text = re.sub(_LINE_PLACE, "", re.sub(_NAMED_LINE, named_line, text))
    return re.sub(r" (?:(?!\d)|(?<!\d ))", "", text), found


def key_digest(key: str) -> str:
    return blake2b(key.encode("utf-8", "replace"), digest_size=16).hexdigest()
