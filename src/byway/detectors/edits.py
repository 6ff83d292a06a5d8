"""Builds the old-to-new edits that findings carry, and joins several into one change."""

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import TYPE_CHECKING

from byway.actions.diffing import opcodes

if TYPE_CHECKING:
    from byway.core.record import Action, Edit


def rewrite(path: str, before: str, after: str) -> "Action":
    """The action that turns one text of a file into another."""
    return {"type": "edit-file", "file_path": path, "edits": edits_between(before, after)}


def edits_in(path: str, before: str, after: str) -> list["Edit"]:
    """The same as edits that name their file, for an action that changes several."""
    edits = edits_between(before, after)
    return [{"file_path": path, "old": edit["old"], "new": edit["new"]} for edit in edits]


def replace_on_line(path: str, text: str, line: int, names: Mapping[str, str]) -> "Action | None":
    """Replace whole paths or names on one line; None if it spells none of them that way."""
    lines = text.split("\n")
    whole = rf"(?<![\w./-])(?:{'|'.join(map(re.escape, names))})(?![\w/-]|\.\w)"
    lines[line - 1] = re.sub(whole, lambda old: names[old[0]], lines[line - 1])
    changed = "\n".join(lines)
    return rewrite(path, text, changed) if changed != text else None


def remove_line(path: str, text: str, line: int) -> "Action":
    """Quotes no neighbour unless it has to, so that it still fits after they change."""
    lines = text.split("\n")
    quoted = lines.pop(line - 1) + "\n"
    if _is_unique(quoted, text):
        return {"type": "edit-file", "file_path": path, "edits": [{"old": quoted, "new": ""}]}
    return rewrite(path, text, "\n".join(lines))


def edits_between(before: str, after: str) -> list["Edit"]:
    """Edits to apply in order. Each quotes whole lines, and enough of them to be unambiguous."""
    if not before.strip():
        return [{"old": before, "new": after}]
    old, new = before.split("\n"), after.split("\n")
    edits: list[Edit] = []
    for tag, start, end, new_start, new_end in opcodes(old, new):
        if tag == "equal":
            continue
        current = new[:new_start] + old[start:]
        text = "\n".join(current)
        first, last = new_start, new_start + end - start
        top, bottom = first, last
        while not _is_unique("\n".join(current[top:bottom]), text) or (
            new_start == new_end and (top, bottom) == (first, last)  # take the line break too
        ):
            if top > 0:
                top -= 1
            elif bottom < len(current):
                bottom += 1
            else:
                break
        replacement = current[top:first] + new[new_start:new_end] + current[last:bottom]
        edits.append({"old": "\n".join(current[top:bottom]), "new": "\n".join(replacement)})
    return edits


def combine(text: str, edits: Sequence["Edit"]) -> list["Edit"] | None:
    """Edits that were each made against `text`, as one series, even where they share a line.

    None if one does not fit or two contradict each other.
    """
    splices: dict[tuple[int, int, str], None] = {}
    for edit in edits:
        old, new = edit["old"], edit["new"]
        if not _is_unique(old, text):
            return None
        start = text.index(old)
        old_words, new_words = _words(old), _words(new)
        matcher = SequenceMatcher(None, old_words, new_words, autojunk=False)
        for tag, first, last, new_first, new_last in matcher.get_opcodes():
            if tag != "equal":
                span = (start + len("".join(old_words[:count])) for count in (first, last))
                splices[next(span), next(span), "".join(new_words[new_first:new_last])] = None
    result, position = "", 0
    for start, end, replacement in sorted(splices, key=lambda splice: splice[:2]):
        if start < position:
            return None
        result += text[position:start] + replacement
        position = end
    return edits_between(text, result + text[position:])


def _words(text: str) -> list[str]:
    return re.findall(r"[\w./*@-]+|.", text, re.S)


def _is_unique(quoted: str, text: str) -> bool:
    first = text.find(quoted)
    return bool(quoted.strip()) and first >= 0 and text.find(quoted, first + 1) < 0
