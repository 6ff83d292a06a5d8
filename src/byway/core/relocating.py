"""Rewrites an item's paths after its files were renamed."""

import re
from collections.abc import Mapping

from byway.core.items import LINE_SUFFIX
from byway.core.record import Suggestion

_PATCH_HEADERS = r"(?m)^diff --git .*$|^--- .*\n\+\+\+ .*$|^\*\*\* \w+ File:.*$"


def relocate(record: Suggestion, moves: Mapping[str, str]) -> None:
    for old, new in moves.items():
        _move(record, old, new)
        anchor = record["metadata"].setdefault("anchor", {})
        files, former = anchor.setdefault("files", {}), anchor.setdefault("former_paths", {})
        files[new] = files.pop(old, "")
        # Another branch may still have the old name.
        former[new] = [path for path in (*former.pop(old, ()), old) if path != new]


def _move(record: Suggestion, old: str, new: str) -> None:
    action, context = record["action"], record["context"]
    if action.get("file_path") == old:
        action["file_path"] = new
    for edit in action.get("edits", ()):
        if edit.get("file_path") == old:
            edit["file_path"] = new
    if "patch" in action:
        named = re.compile(rf'(\s"?(?:[ab]/)?){re.escape(old)}(?="?(?:\s|$))')
        action["patch"] = re.sub(
            _PATCH_HEADERS,
            lambda header: named.sub(lambda found: found[1] + new, header[0]),
            action["patch"],
        )
    for position, path in enumerate(context.get("related_files", ())):
        if found := re.fullmatch(f"{re.escape(old)}({LINE_SUFFIX}?)", path):
            context["related_files"][position] = new + found[1]
