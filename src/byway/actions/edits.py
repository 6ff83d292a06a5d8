"""Applies old-to-new replacements to one file's text."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from byway.actions.errors import AlreadyApplied, NoMatch
from byway.actions.lookalikes import respelled
from byway.actions.matching import (
    Fit,
    Match,
    Shift,
    ambiguous,
    find_text,
    nearest,
    not_found,
    retabbed,
    splits_word,
)
from byway.actions.textfile import BOM, TextFile

_DISTINCTIVE_LENGTH = 12
# In Shift JIS, GBK and Big5, the second byte of a character can be an ASCII one.
_MAYBE_ONE_CHARACTER = "[\udc80-\udcff][@-~]"


def apply_edits(
    path: str, text: TextFile, edits: Sequence[tuple[str, str]], *, whole_words: bool = False
) -> TextFile:
    """Apply (old, new) pairs in order, each to the result of the one before.

    `whole_words` is for a file that has changed, in which `n = 1` may have become `n = 10`.
    """
    result = text
    present: list[str] = []
    for number, (old, new) in enumerate(edits, 1):
        what = f"Edit {number} of {path}" if len(edits) > 1 else f"The edit of {path}"
        try:
            result = _apply_edit(what, result, _split(old), _split(new), whole_words)
        except AlreadyApplied:
            present.append(what)
        except NoMatch:
            if _is_result_of(edits, text):
                raise AlreadyApplied(f"The change is already in {path}.") from None
            raise
    suspect = present or len(result.lines) > len(text.lines)
    if (present and result == text) or (suspect and _is_result_of(edits, text)):
        raise AlreadyApplied(f"The change is already in {path}.")
    if present:
        raise partly_applied(present[0])
    return result


def partly_applied(what: str) -> NoMatch:
    return NoMatch(
        f"{what} is already in place, but the rest of the change is not.",
        "Take that part out of the item.",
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


def taken_back(text: TextFile, edits: Sequence[tuple[str, str]]) -> TextFile | None:
    """The text with the first `new` of each edit turned into its `old`. None if one is absent."""
    for old, new in reversed(edits):
        matches = find_text(text.lines, _split(new))
        if not matches or matches[0].fit != Fit.EXACT:
            return None
        text = _replace(text, matches[0], _split(new), _split(old))
    return text


def _split(quoted: str) -> list[str]:
    return re.split(r"\r?\n" if "\n" in quoted else r"\r", quoted.removeprefix(BOM))


def _apply_edit(
    what: str, text: TextFile, old: list[str], new: list[str], whole_words: bool = False
) -> TextFile:
    if old == [""]:
        return _fill_empty(what, text, new)
    matches = find_text(text.lines, old)
    if not matches:
        old, new = _as_the_file_spells(what, text.lines, old, new)
        matches = find_text(text.lines, old)
    if text.lines[-1] and not matches and old[-1] == "":
        # The quotation may end with the newline that the file lacks. It stays lacking.
        result = _apply_edit(
            what, text.with_lines([*text.pairs(), ("", "\n")]), old, new, whole_words
        )
        return result.with_lines(result.pairs()[:-1]) if result.lines[1:][-1:] == [""] else result
    if old != new and _is_present(text.lines, old, new, matches):
        results = _find_result(text.lines, old, new)
        if all(any(r.start <= m.end and m.start <= r.end for r in results) for m in matches):
            raise AlreadyApplied(what)
        raise ambiguous(f"{what} may be applied already, as it", text.lines, results + matches)
    if not matches:
        raise not_found(what, text.lines, old)
    if len(matches) > 1:
        raise ambiguous(what, text.lines, matches)
    # What is quoted up to the end of its line is not meant to begin inside a word either.
    ends = [matches[0].start] if whole_words or old[-1] == "" else []
    ends += [matches[0].end] if whole_words else []
    if any(_in_a_name(text.lines[line], column) for line, column in ends):
        raise NoMatch(
            f"{what} fits only part of a longer word or number, on line {matches[0].line + 1}.",
            "Quote the file's present text, in whole words.",
        )
    line, column = matches[0].start
    if not text.is_unicode and re.fullmatch(
        _MAYBE_ONE_CHARACTER, text.lines[line][: column + 1][-2:]
    ):
        raise NoMatch(
            f"{what} begins at what may be half of a character, as the file is not Unicode.",
            "Convert the file to UTF-8 first, or make this change yourself.",
        )
    return _replace(text, matches[0], old, new)


def _in_a_name(line: str, column: int) -> bool:
    """Only ASCII counts, since some scripts have no spaces between words."""
    return column > 0 and bool(re.fullmatch(r"\w\w", line[column - 1 : column + 1], re.ASCII))


def _as_the_file_spells(
    what: str, lines: list[str], old: list[str], new: list[str]
) -> tuple[list[str], list[str]]:
    """Spelled after the file's `old`, or after its `new` if the edit has been made."""
    spellings = respelled(lines, old, new) or retabbed(lines, old, new)
    if len(spellings) > 1:
        matches = {match for spelled, _ in spellings for match in find_text(lines, spelled)}
        raise ambiguous(what, lines, sorted(matches))
    if not spellings and not find_text(lines, new):
        applied = respelled(lines, new, old) or retabbed(lines, new, old)
        spellings = [(before, after) for after, before in applied]
    changing = (pair for pair in spellings if pair[0] != pair[1])
    return next(changing, (old, new))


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
    whole_line = text.lines[match.line].strip() == old[0].strip()
    if head.isspace() and whole_line and _is_indented_block(old, new):
        # One line quoted with too little indentation: the lines that replace it need more too.
        head, shift = "", Shift(add=head)

    def in_place(quoted: list[str]) -> list[str]:
        lines = [shift.applied_to(line) for line in quoted]
        lines[0] = head + lines[0]
        lines[-1] += tail
        return lines

    return text.spliced(match.line, in_place(old), in_place(new))


def _is_indented_block(old: list[str], new: list[str]) -> bool:
    """Whether one indented line is replaced by a block at that indentation, or removed."""
    indent = old[0].removesuffix(old[0].lstrip())
    if not indent or indent == old[0] or any(old[1:]):
        return False
    block = _filled(new)
    return (len(block) > 1 or len(old) > 1) and all(line.startswith(indent) for line in block)


def _filled(lines: list[str]) -> list[str]:
    return [line for line in lines if line.strip()]


def _is_present(lines: list[str], old: list[str], new: list[str], matches: list[Match]) -> bool:
    """Whether the file shows `new` where `old` was."""
    old_text, new_text = "\n".join(old), "\n".join(new)
    if not new_text.strip() and old_text.strip():
        return not matches and nearest(lines, old) is None
    found = _find_result(lines, old, new)
    if not found:
        return False
    if matches and all(_is_inside(lines, match, found, len(new) > len(old)) for match in matches):
        return found[0].fit == Fit.EXACT or len(_filled(new)) > len(_filled(old))
    if matches and matches[0].fit <= found[0].fit:
        return False
    found = [m for m in found if not (splits_word(lines, *m.start) or splits_word(lines, *m.end))]
    if new_text.strip() in old_text.strip() != new_text.strip():
        # What is left of a removal was there before it too, so look for what was to go.
        removed = old_text.replace(new_text.strip(), "").split("\n")
        return bool(found) and not matches and nearest(lines, removed) is None
    # The new text could also be somewhere else by chance.
    similar = SequenceMatcher(None, old_text[:500], new_text[:500]).ratio() >= 0.5
    distinctive = len(new_text.strip()) >= _DISTINCTIVE_LENGTH
    return len(found) == 1 and (similar or (distinctive and nearest(lines, old) is None))


def _find_result(lines: list[str], old: list[str], new: list[str]) -> list[Match]:
    if old[-1] and not any(new[len(old) :]) and new[: len(old)] == old:
        # A line's own break must not pass for the blank line that the edit adds after it.
        return find_text(lines, [*new, ""]) or [
            match for match in find_text(lines, new) if match.end == (len(lines) - 1, 0)
        ]
    found = find_text(lines, new)
    quotes_missing_newline = lines[-1] and not old[-1] and not new[-1]
    return find_text([*lines, ""], new) if quotes_missing_newline and not found else found


def _is_inside(lines: list[str], match: Match, found: list[Match], adds_lines: bool) -> bool:
    """A line added beside whole lines is not there just because its neighbour begins like it."""
    whole = adds_lines and _is_whole_lines(lines, match)
    return any(
        other.covers(match)
        and other[:2] != match[:2]
        and (not whole or _is_whole_lines(lines, other))
        for other in found
    )


def _is_whole_lines(lines: list[str], match: Match) -> bool:
    return all(
        line >= len(lines) or not (lines[line][:column].strip() and lines[line][column:].strip())
        for line, column in (match.start, match.end)
    )
