"""Places a patch's hunks in one file's text and applies them."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from byway.actions.edits import partly_applied
from byway.actions.errors import AlreadyApplied, NoMatch
from byway.actions.headings import named_by, sections
from byway.actions.hunk_format import Hunk
from byway.actions.lookalikes import respelled
from byway.actions.matching import Fit, LineIndex, Match, ambiguous, not_found
from byway.actions.rewriting import rewritten
from byway.actions.textfile import BOM, TextFile


def apply_hunks(path: str, text: TextFile, hunks: Sequence[Hunk], *, pristine: bool) -> TextFile:
    """`pristine` says that the patch is known to have been made from exactly this file."""
    if text.bom and any(line.startswith(BOM) for hunk in hunks for line in hunk.old[:1]):
        text = replace(text, lines=[BOM + text.lines[0], *text.lines[1:]], bom=False)
    lines = text.lines if text.lines[-1] else text.lines[:-1]
    index = LineIndex(lines)
    placed: list[tuple[Hunk, Match]] = []
    present: list[str] = []
    for number, hunk in enumerate(hunks, 1):
        what = f"Hunk {number} of {path}" if len(hunks) > 1 else f"The patch of {path}"
        try:
            under = _sections(what, lines, hunk, hunks, pristine)
            placed.append(_place(what, index, hunk, under, placed, pristine))
        except AlreadyApplied:
            present.append(what)
    if present and any(line.mark != " " for hunk, _ in placed for line in hunk.lines):
        raise partly_applied(present[0])
    if present:
        raise AlreadyApplied(f"The change is already in {path}.")
    return rewritten(path, text, len(lines), placed)


def _sections(
    what: str, lines: Sequence[str], hunk: Hunk, hunks: Sequence[Hunk], pristine: bool
) -> list[range]:
    """The parts of the file to which the hunk's headings confine it. Empty if to none."""
    if not hunk.headings:
        if pristine or not hunk.remark:
            return []
        named = sections(lines, [hunk.remark])
        # Git's heading is the last one above the hunk, which need not hold it.
        start = hunk.old_start or 0
        in_place = hunk.old_start is not None and lines[start : start + len(hunk.old)] == hunk.old
        return [range(s.start, len(lines)) for s in named] if in_place else named
    if found := sections(lines, hunk.headings):
        return found
    removed = [line.text for one in hunks for line in one.lines if line.mark == "-"]
    gone = (name for name in hunk.headings if not named_by(name, lines, range(len(lines))))
    if any(named_by(name, removed, range(len(removed))) for name in gone):
        return []  # the patch rewrites its own heading, so it may have been applied
    raise NoMatch(
        f"{what} belongs under {_named(hunk)}, which the file does not have.",
        "Put a line of the file after `@@`, or nothing.",
    )


def _named(hunk: Hunk) -> str:
    return " then ".join(f"`{name}`" for name in hunk.headings or [hunk.remark])


def _readings(what: str, lines: Sequence[str], hunk: Hunk) -> Iterator[Hunk]:
    """The hunk as written, then as it was meant if it shows one of three common slips."""
    # Context copied from the file with no mark in front loses one space of its indentation.
    unmarked = [
        line._replace(text=" " + line.text) if line.marked and line.mark == " " else line
        for line in hunk.lines
    ]
    yield hunk
    yield replace(hunk, lines=unmarked)
    filled = [n for n, line in enumerate(hunk.lines) if line.mark != " " or line.text.strip()]
    trimmed = hunk.lines[filled[0] : filled[-1] + 1] if filled else []
    if trimmed != hunk.lines and any(line.mark != "+" for line in trimmed):
        yield replace(hunk, lines=trimmed, old_start=None)  # blank context that the file lacks
    # ASCII typed for the file's own characters, before the change or after it.
    spellings = respelled(lines, hunk.old, hunk.new, whole_lines=True)
    if len(spellings) > 1:
        matches = {match for old, _ in spellings for match in LineIndex(lines).find(old)}
        raise ambiguous(what, lines, sorted(matches))
    applied = respelled(lines, hunk.new, hunk.old, whole_lines=True)
    for old, new in spellings + [pair[::-1] for pair in applied]:
        yield _with_text(hunk, iter(old), iter(new))


def _with_text(hunk: Hunk, old: Iterator[str], new: Iterator[str]) -> Hunk:
    lines = []
    for line in hunk.lines:
        after = "" if line.mark == "-" else next(new)
        lines.append(line._replace(text=after if line.mark == "+" else next(old)))
    return replace(hunk, lines=lines)


def _place(
    what: str,
    index: LineIndex,
    hunk: Hunk,
    under: list[range],
    placed: list[tuple[Hunk, Match]],
    pristine: bool,
) -> tuple[Hunk, Match]:
    for reading in _readings(what, index.lines, hunk):
        matches = _find(index, reading, under)
        if not pristine and _is_present(index, reading, under, matches):
            raise AlreadyApplied(what)
        if matches:
            return reading, _choose(what, index.lines, reading, under, matches, placed)
    if under and (elsewhere := index.find(hunk.old)):
        raise NoMatch(
            f"{what} belongs under {_named(hunk)}, but its lines are only elsewhere, "
            f"such as at line {elsewhere[0].line + 1}.",
            "Correct the heading, or quote the lines that are under it.",
        )
    if hunk.old:
        raise not_found(what, index.lines, hunk.old)
    raise NoMatch(
        f"{what} has no context, nor a line number that the file has.",
        "Quote the lines around the place where the new ones belong.",
    )


def _within(under: list[range], hunk: Hunk) -> Callable[[int], bool] | None:
    """A hunk's context may begin above its heading, or with the line that ends its section."""
    lead = next((n for n, line in enumerate(hunk.lines) if line.mark != " "), 0)
    if not under:
        return None
    return lambda line: any(s.start - lead <= line < s.stop + bool(lead) for s in under)


def _find(index: LineIndex, hunk: Hunk, under: list[range]) -> list[Match]:
    if hunk.old:
        return index.find(hunk.old, _within(under, hunk))
    count = len(index.lines)
    line = hunk.old_start if count else 0
    if line is None:
        places = [count] if hunk.at_end else [section.start + 1 for section in under]
    else:
        places = [line] if line <= count else []
    return [Match((place, 0), (place - 1, 0), Fit.EXACT) for place in places]


def _choose(
    what: str,
    lines: Sequence[str],
    hunk: Hunk,
    under: list[range],
    matches: list[Match],
    placed: list[tuple[Hunk, Match]],
) -> Match:
    """Among equal matches, take the one that the patch singles out. Never the merely nearest."""
    if hunk.outdated and hunk.old_start is not None and not hunk.old and lines:
        raise NoMatch(
            f"{what} has only a line number to go by, and the file has changed since.",
            "Quote the lines around the place where the new ones belong.",
        )
    if len(matches) == 1:
        return matches[0]
    hints: list[list[Match]] = []
    if hunk.old_lacks_newline or hunk.at_end:
        hints.append([match for match in matches if match.end[0] == len(lines) - 1])
    if hunk.old_start is not None and not hunk.outdated:
        drifts = (m.line - h.old_start for h, m in reversed(placed) if h.old_start is not None)
        expected = hunk.old_start + next(drifts, 0)
        hints.append([match for match in matches if match.line == expected])
    elif len(under) == 1:
        hints.append([match for match in matches if match.line == under[0].start + 1])
    if placed:
        hints.append([match for match in matches if match.line > placed[-1][1].line])
    for hinted in hints:
        if len(hinted) == 1:
            return hinted[0]
    raise ambiguous(what, lines, matches)


def _is_present(index: LineIndex, hunk: Hunk, under: list[range], matches: list[Match]) -> bool:
    """Whether the file shows the hunk's result, rather than what it starts from."""
    lines, old, new = index.lines, hunk.old, hunk.new
    if old == new:
        return False  # only line endings differ, and repeating that changes nothing
    if not new:
        return not lines
    found = index.find(new, _within(under, hunk))
    if not old:
        places = {hunk.new_start, *(match.line for match in matches)}
        return any(m.line in places or (hunk.at_end and m.end[0] == len(lines) - 1) for m in found)
    if len(new) < len(old):
        found = _outside(found, matches)
    found = [match for match in found if _shows_removal(lines, hunk, match)]
    if len(new) > len(old):
        matches = _outside(matches, found)
    if not found or not matches:
        return bool(found)
    if any(match.line == hunk.old_start and match.fit <= found[0].fit for match in matches):
        return False
    if found[0].fit != matches[0].fit:
        return found[0].fit < matches[0].fit
    if hunk.old_start is None and len(under) == 1:
        return any(match.line == under[0].start + 1 for match in found)
    return any(match.line == hunk.new_start for match in found)


def _outside(matches: list[Match], longer: list[Match]) -> list[Match]:
    """The matches within none of `longer`. Those are sorted, so one look-up each is enough."""
    starts = [match.line for match in longer]
    return [
        match
        for match in matches
        if not ((count := bisect_right(starts, match.line)) and longer[count - 1].covers(match))
    ]


def _shows_removal(lines: Sequence[str], hunk: Hunk, match: Match) -> bool:
    """Context alone proves that lines are gone only if it closes the gap on both sides."""
    if any(line.mark == "+" for line in hunk.lines):
        return True
    return (hunk.lines[0].mark == " " or match.line == 0) and (
        hunk.lines[-1].mark == " " or match.end[0] == len(lines) - 1
    )
