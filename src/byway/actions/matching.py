"""Finds quoted lines in a file: exactly, else despite trailing space, else despite indentation."""

import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from enum import IntEnum
from typing import NamedTuple

from byway.actions.errors import Ambiguous, NoMatch

_SHOWN_PLACES = 5
_SHOWN_LINES = 8
_SHOWN_WIDTH = 160
_TAB_WIDTHS = (2, 3, 4, 8)
_MOST_MATCHES = 1000
_MOST_COMPARED = 2_000_000


class Fit(IntEnum):
    """How closely text matches. Lower is closer."""

    EXACT = 0
    TRAILING_SPACE = 1
    INDENT = 2
    TABS = 3


class Shift(NamedTuple):
    """The indentation to take from, or give to, each quoted line to get the file's.

    `tab` is how many spaces were typed for each of the file's tabs, if any were. `indents`
    pairs each typed indentation with the file's, which may be tabs and then spaces.
    """

    remove: str = ""
    add: str = ""
    tab: int = 0
    indents: tuple[tuple[str, str], ...] = ()

    def applied_to(self, line: str) -> str:
        if not line.strip():
            return line
        if known := dict(self.indents).get(_indent(line)):
            return known + line.lstrip(" \t")
        if self.tab:
            line = _with_tabs(line, self.tab)
        if not line.startswith(self.remove):
            raise NoMatch(
                "The quoted lines are indented more than the file's, and this new line cannot "
                f"move left as far: {_readable(line)}",
                "Quote the lines with the indentation that they have in the file.",
            )
        return self.add + line.removeprefix(self.remove)


class Match(NamedTuple):
    """`start` and `end` are (line, column), from zero."""

    start: tuple[int, int]
    end: tuple[int, int]
    fit: Fit
    shift: Shift = Shift()

    @property
    def line(self) -> int:
        return self.start[0]

    def covers(self, other: "Match") -> bool:
        return self.start <= other.start and other.end <= self.end


class LineIndex:
    """A file's lines, ready to be searched many times."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = lines
        self._stripped = [line.strip() for line in lines]
        self._places: dict[str, list[int]] = {}
        for number, line in enumerate(self._stripped):
            self._places.setdefault(line, []).append(number)

    def places(self, stripped: str) -> list[int]:
        return self._places.get(stripped, [])

    def find(
        self, quoted: Sequence[str], where: Callable[[int], bool] | None = None
    ) -> list[Match]:
        """Every place where `quoted` occurs as whole lines, at the closest fit that has any.

        `where` says at which lines a place may begin.
        """
        wanted = [line.strip() for line in quoted]
        if not wanted:
            return []
        rarest = min(range(len(wanted)), key=lambda offset: len(self.places(wanted[offset])))
        starts = [place - rarest for place in self.places(wanted[rarest]) if place >= rarest]
        starts = list(filter(where, starts)) if where else starts
        opening = wanted[:20]
        starts = [at for at in starts if self._stripped[at : at + len(opening)] == opening]
        if len(starts) > 1 and len(starts) * len(wanted) > _MOST_COMPARED:
            raise Ambiguous(
                f"The {len(wanted):,} quoted lines repeat too often in the file to be placed.",
                "Quote fewer lines, with one that is rare.",
            )
        matches = [
            match
            for start in starts
            if self._stripped[start : start + len(wanted)] == wanted
            and (match := _fit_lines(self.lines, quoted, start))
        ]
        best = min((match.fit for match in matches), default=None)
        return [match for match in matches if match.fit == best]


def find_text(lines: Sequence[str], quoted: Sequence[str]) -> list[Match]:
    """Like `LineIndex.find`, but the quotation may begin and end in the middle of a line."""
    if exact := _search("\n".join(lines), "\n".join(quoted), Fit.EXACT):
        return exact
    if not any(line.strip() for line in quoted):
        return []
    if loose := _despite_trailing_space(lines, quoted):
        return loose
    # A line break at either end of the quotation says nothing about the line beyond it.
    lead, trail = int(quoted[0] == ""), int(quoted[-1] == "")
    return [
        match._replace(
            start=(match.line - 1, len(lines[match.line - 1])) if lead else match.start,
            end=(match.end[0] + 1, 0) if trail else match.end,
        )
        for match in LineIndex(lines).find(quoted[lead : len(quoted) - trail])
        if match.line >= lead and match.end[0] + trail < len(lines)
    ]


def not_found(what: str, lines: Sequence[str], quoted: Sequence[str]) -> NoMatch:
    """The refusal for no match: what was looked for, and the nearest thing there is."""
    report = [f"{what} does not match the file. It expects:", *_excerpt(quoted)]
    start = nearest(lines, quoted)
    if start is not None:
        found = lines[start : start + len(quoted)]
        pairs = enumerate(zip(found, quoted, strict=False))
        differs = next((n for n, (a, b) in pairs if a.strip() != b.strip()), 0)
        skip = max(0, differs - _SHOWN_LINES // 2) if len(quoted) > _SHOWN_LINES else 0
        report[1:] = _excerpt(quoted[skip:])
        report += ["The nearest lines are:", *_excerpt(found[skip:], start + skip + 1)]
    return NoMatch("\n".join(report), "Quote the file's present text in the item.")


def ambiguous(what: str, lines: Sequence[str], matches: Sequence[Match]) -> NoMatch:
    """The refusal for several matches, showing where each begins."""
    at_least = "at least " if len(matches) == _MOST_MATCHES else ""
    report = [f"{what} matches {at_least}{len(matches):,} places:"]
    for match in matches[:_SHOWN_PLACES]:
        span = range(match.line, match.end[0] + 1)
        first = next((number for number in span if lines[number].strip()), match.line)
        first = min(first, len(lines) - 1)  # a place to insert can be after the last line
        report += _excerpt([lines[first]], first + 1)
    if len(matches) > _SHOWN_PLACES:
        report.append(f"  {'':>5} | ...")
    return Ambiguous("\n".join(report), "Quote more of the surrounding lines, so that one is left.")


def nearest(lines: Sequence[str], quoted: Sequence[str]) -> int | None:
    """Where the lines most like `quoted` begin, if any are like it."""
    places: dict[str, list[int]] = {}
    for number, line in enumerate(lines):
        places.setdefault(line.strip()[:_SHOWN_WIDTH], []).append(number)
    wanted = [(n, line.strip()[:_SHOWN_WIDTH]) for n, line in enumerate(quoted) if line.strip()]
    votes: dict[int, float] = {}
    for offset, line in wanted:
        for number in places.get(line, [])[:100]:
            votes[number - offset] = votes.get(number - offset, 0) + len(line) / len(places[line])
    if votes:
        return max(0, max(votes, key=votes.__getitem__))
    for offset, line in wanted[:3]:
        for similar in get_close_matches(line, list(places)[:5000], n=1):
            return max(0, places[similar][0] - offset)
    return None


def _despite_trailing_space(lines: Sequence[str], quoted: Sequence[str]) -> list[Match]:
    text, wanted = ("\n".join(map(str.rstrip, side)) for side in (lines, quoted))
    if quoted[-1] == quoted[-1].rstrip():
        matches = _search(text, wanted, Fit.TRAILING_SPACE)
    else:  # a quotation that ends in space ends its line
        matches = [
            match._replace(end=(match.end[0] - 1, len(lines[match.end[0] - 1])))
            for match in _search(text + "\n", wanted + "\n", Fit.TRAILING_SPACE)
        ]
    if len(matches) == _MOST_MATCHES:
        return matches
    return [match for match in matches if not splits_word(lines, *match.start)]


def splits_word(lines: Sequence[str], line: int, column: int) -> bool:
    around = lines[line][column - 1 : column + 1] if line < len(lines) and column else ""
    return bool(re.fullmatch(r"\w\w", around))


def _fit_lines(lines: Sequence[str], quoted: Sequence[str], start: int) -> Match | None:
    """Judge lines that are known to differ in nothing but the space at their ends."""
    found = lines[start : start + len(quoted)]
    span = (start, 0), (start + len(found) - 1, len(found[-1]))
    if list(found) == list(quoted):
        return Match(*span, Fit.EXACT)
    shifts = {_shift(old, line) for old, line in zip(quoted, found, strict=True) if line.strip()}
    if shifts <= {Shift()}:
        return Match(*span, Fit.TRAILING_SPACE)
    shift = shifts.pop()
    if shift is not None and not shifts:
        return Match(*span, Fit.INDENT, shift)
    shift = _tab_shift([pair for pair in zip(quoted, found, strict=True) if pair[1].strip()])
    return Match(*span, Fit.TABS, shift) if shift else None


def _tab_shift(pairs: list[tuple[str, str]]) -> Shift | None:
    """The one width of a tab at which the quoted lines are the file's, in place or else moved."""
    if not any(line.startswith("\t") for _, line in pairs):
        return None
    fits = []
    for width in _TAB_WIDTHS:
        shifts = {_shift(_with_tabs(old, width), _with_tabs(line, width)) for old, line in pairs}
        shift = shifts.pop()
        if shift and not shifts and not (shift.add + shift.remove).strip("\t"):
            fits.append(shift._replace(tab=width))
    fits = [shift for shift in fits if not (shift.add or shift.remove)] or fits
    indents = tuple((_indent(old), _indent(line)) for old, line in pairs)
    return fits[0]._replace(indents=indents) if len(fits) == 1 else None


def retabbed(
    lines: Sequence[str], old: list[str], new: list[str]
) -> list[tuple[list[str], list[str]]]:
    """`old` and `new` with tabs, at each width that fits, for a quotation of parts of lines."""
    result = []
    for width in _TAB_WIDTHS if any(line.startswith("\t") for line in lines) else ():
        before, after = ([_with_tabs(line, width) for line in side] for side in (old, new))
        matches = _search("\n".join(lines), "\n".join(before), Fit.EXACT) if before != old else []
        if any(not (_indent(before[0]) and match.start[1]) for match in matches):
            result.append((before, after))
    return result


def _indent(line: str) -> str:
    return line.removesuffix(line.lstrip(" \t"))


def _with_tabs(line: str, width: int) -> str:
    tabs, spaces = divmod(len(_indent(line).expandtabs(width)), width)
    return "\t" * tabs + " " * spaces + line.lstrip(" \t")


def _shift(quoted: str, line: str) -> Shift | None:
    quoted, line = quoted.rstrip(), line.rstrip()
    if line.endswith(quoted):
        return Shift(add=line.removesuffix(quoted))
    return Shift(remove=quoted.removesuffix(line)) if quoted.endswith(line) else None


def _search(text: str, wanted: str, fit: Fit) -> list[Match]:
    """Overlapping occurrences count too, since either could be the one that is meant."""
    breaks, last_length = wanted.count("\n"), len(wanted.rpartition("\n")[2])
    matches: list[Match] = []
    line = line_start = previous = 0
    at = text.find(wanted)
    while 0 <= at < len(text) and len(matches) < _MOST_MATCHES:
        line += text.count("\n", previous, at)
        line_start = text.rfind("\n", previous, at) + 1 or line_start
        column = at - line_start
        end = last_length if breaks else column + last_length
        matches.append(Match((line, column), (line + breaks, end), fit))
        previous, at = at, text.find(wanted, at + 1)
    return matches


def _excerpt(lines: Sequence[str], first: int | None = None) -> list[str]:
    if len(lines) > 1 and not lines[-1]:
        lines = lines[:-1]
    shown = [
        f"  {'' if first is None else first + offset:>5} | {_readable(line)}"
        for offset, line in enumerate(lines[:_SHOWN_LINES])
    ]
    return shown + ([f"  {'':>5} | ..."] if len(lines) > _SHOWN_LINES else [])


def _readable(line: str) -> str:
    return line[:_SHOWN_WIDTH].encode("utf-8", "replace").decode()
