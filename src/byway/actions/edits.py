"""Applies old-to-new replacements to one file's text."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from byway.actions.errors import AlreadyApplied, NoMatch
from byway.actions.matching import Fit, Match, Shift, ambiguous, find_text, nearest, not_found
from byway.actions.textfile import BOM, TextFile


def apply_edits(path: str, text: TextFile, edits: Sequence[tuple[str, str]]) -> TextFile:
    """Apply (old, new) pairs in order, each to the result of the one before."""
    result = text
    present: list[str] = []
    for number, (old, new) in enumerate(edits, 1):
        what = f"Edit {number} of {path}" if len(edits) > 1 else f"The edit of {path}"
        try:
            result = _apply_edit(what, result, _split(old), _split(new))
        except AlreadyApplied:
            present.append(what)
        except NoMatch:
            if _is_result_of(edits, text):
                raise AlreadyApplied(f"The change is already in {path}.") from None
            raise
    grew = len(result.lines) > len(text.lines)
    if present and (result == text or _is_result_of(edits, text)):
        raise AlreadyApplied(f"The change is already in {path}.")
    if grew and _is_result_of(edits, text):
        raise AlreadyApplied(f"The change is already in {path}.")
    if present:
        raise partly_applied(present[0])
    return result


def partly_applied(what: str) -> NoMatch:
    return NoMatch(
        f"{what} is already in place, but the rest of the change is not.",
        "Take that part out of the suggestion.",
    )


def _is_result_of(edits: Sequence[tuple[str, str]], text: TextFile) -> bool:
    """An edit can rewrite what an earlier one added, so that neither looks applied by itself."""
    if len(edits) < 2:
        return False
    there_and_back = [(new, old) for old, new in reversed(edits)] + list(edits)
    result = text
    try:
        for old, new in there_and_back:
            result = _apply_edit("", result, _split(old), _split(new))
    except (NoMatch, AlreadyApplied):
        return False
    return result.lines == text.lines


def _split(quoted: str) -> list[str]:
    return re.split(r"\r?\n" if "\n" in quoted else r"\r", quoted.removeprefix(BOM))


def _apply_edit(what: str, text: TextFile, old: list[str], new: list[str]) -> TextFile:
    if old == [""]:
        return _fill_empty(what, text, new)
    matches = find_text(text.lines, old)
    if text.lines[-1] and not matches and old[-1] == "":
        # The quotation may end with the newline that the file lacks. It stays lacking.
        result = _apply_edit(what, text.with_lines([*text.pairs(), ("", "\n")]), old, new)
        return result.with_lines(result.pairs()[:-1]) if result.lines[1:][-1:] == [""] else result
    if old != new and _is_present(text.lines, old, new, matches):
        raise AlreadyApplied(what)
    if not matches:
        raise not_found(what, text.lines, old)
    if len(matches) > 1:
        raise ambiguous(what, text.lines, matches)
    return _replace(text, matches[0], old, new)


def _fill_empty(what: str, text: TextFile, new: list[str]) -> TextFile:
    if text.lines == [""]:
        return text.spliced(0, text.lines, new)
    if text.lines == new:
        raise AlreadyApplied(what)
    raise NoMatch(
        f"{what} has an empty `old`, which fits only a new or empty file.",
        "Quote the line next to which the text belongs, in both `old` and `new`.",
    )


def _replace(text: TextFile, match: Match, old: list[str], new: list[str]) -> TextFile:
    head = text.lines[match.line][: match.start[1]]
    tail = text.lines[match.end[0]][match.end[1] :]
    shift = match.shift
    if head.isspace() and old[0][:1].isspace() and not any(old[1:]):
        # One line quoted with too little indentation: the lines that replace it need more too.
        head, shift = "", Shift(add=head)

    def in_place(quoted: list[str]) -> list[str]:
        lines = [shift.applied_to(line) for line in quoted]
        lines[0] = head + lines[0]
        lines[-1] += tail
        return lines

    return text.spliced(match.line, in_place(old), in_place(new))


def _is_present(lines: list[str], old: list[str], new: list[str], matches: list[Match]) -> bool:
    """Whether the file shows `new` where `old` was."""
    old_text, new_text = "\n".join(old), "\n".join(new)
    if not matches and not new_text.strip():
        return nearest(lines, old) is None
    if new_text.rstrip("\n") == old_text and lines[-1] == "":
        new = [*new, ""]  # the line's own break must not pass for an added blank line
    if not new_text or (matches and new_text.strip() in old_text.strip() != new_text.strip()):
        return False
    found = find_text(lines if lines[-1] == "" or new[-1] else [*lines, ""], new)
    if new_text.rstrip("\n") == old_text and lines[-1]:
        found = find_text(lines, new)
    if not found:
        return False
    if matches and all(_is_inside(lines, match, found) for match in matches[:100]):
        return found[0].fit == Fit.EXACT or len(new) > len(old)
    if matches and matches[0].fit <= found[0].fit:
        return False
    whole = [match for match in found if not _splits_word(lines, match)]
    return bool(whole) and _is_evidence(lines, old, new, whole)


def _is_evidence(lines: list[str], old: list[str], new: list[str], found: list[Match]) -> bool:
    """`new` may be in the file by chance, or be only the context that `old` quotes as well."""
    old_text, new_text = "\n".join(old).strip(), "\n".join(new).strip()
    if new_text in old_text != new_text:
        return nearest(lines, old_text.replace(new_text, "").split("\n")) is None
    return len(found) == 1 and (
        SequenceMatcher(None, old_text[:500], new_text[:500]).ratio() >= 0.5
        or nearest(lines, old) is None
    )


def _is_inside(lines: list[str], match: Match, found: list[Match]) -> bool:
    return any(
        other.covers(match)
        and other[:2] != match[:2]
        and (_splits_word(lines, match) or not _splits_word(lines, other))
        for other in found
    )


def _splits_word(lines: list[str], match: Match) -> bool:
    return any(
        line < len(lines) and column and re.fullmatch(r"\w\w", lines[line][column - 1 : column + 1])
        for line, column in (match.start, match.end)
    )
