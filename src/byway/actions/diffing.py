"""Line differences, kept quick on large files by setting aside what both ends share."""

from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher

Opcode = tuple[str, int, int, int, int]
_Run = tuple[int, int, int]  # where shared lines start on each side, and how many they are

_CONTEXT = 3
_DIFFLIB_UP_TO = 1000  # lines; past it, difflib is slow on repetitive files such as lock files
_MOST_DIFFERENCES = 1000


def opcodes(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Opcode]:
    """Like `SequenceMatcher.get_opcodes`. Any tag but "equal" marks a difference."""
    shortest = min(len(old), len(new))
    head = next((n for n in range(shortest) if old[n] != new[n]), shortest)
    tail = next((n for n in range(shortest - head) if old[~n] != new[~n]), shortest - head)
    old_end, new_end = len(old) - tail, len(new) - tail
    old_middle, new_middle = old[head:old_end], new[head:new_end]
    large = len(new_middle) > _DIFFLIB_UP_TO
    middle = _few_differences(old_middle, new_middle) if large else None
    if middle is None:
        middle = list(SequenceMatcher(None, old_middle, new_middle, autojunk=large).get_opcodes())
    codes: list[Opcode] = [("equal", 0, head, 0, head)] if head else []
    codes += [
        (tag, head + old_from, head + old_to, head + new_from, head + new_to)
        for tag, old_from, old_to, new_from, new_to in middle
    ]
    if tail:
        codes.append(("equal", old_end, len(old), new_end, len(new)))
    return codes


def _few_differences(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Opcode] | None:
    """Myers's algorithm, whose time follows the number of differences. None if there are many."""
    # For each diagonal (x - y): the furthest x reached, and the shared runs on the way there.
    reached: dict[int, tuple[int, tuple[_Run, ...]]] = {1: (0, ())}
    for differences in range(_MOST_DIFFERENCES):
        for diagonal in range(-differences, differences + 1, 2):
            above, left = reached.get(diagonal + 1), reached.get(diagonal - 1)
            if left and (not above or left[0] >= above[0]):
                start, runs = left[0] + 1, left[1]
            else:
                start, runs = reached[diagonal + 1]
            x = start
            while x < len(old) and x - diagonal < len(new) and old[x] == new[x - diagonal]:
                x += 1
            if x > start:
                runs = (*runs, (start, start - diagonal, x - start))
            if x >= len(old) and x - diagonal >= len(new):
                return list(_between([*runs, (len(old), len(new), 0)]))
            reached[diagonal] = x, runs
    return None


def _between(runs: list[_Run]) -> Iterator[Opcode]:
    old_at = new_at = 0
    for old_start, new_start, length in runs:
        if (old_start, new_start) != (old_at, new_at):
            yield "replace", old_at, old_start, new_at, new_start
        old_at, new_at = old_start + length, new_start + length
        if length:
            yield "equal", old_start, old_at, new_start, new_at


def unified_hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    """The hunks of a unified diff between lines that keep their line breaks."""
    for group in _nearby_changes(opcodes(old, new)):
        lead = min(_CONTEXT, group[0][1])
        trail = min(_CONTEXT, len(old) - group[-1][2])
        position, old_end = group[0][1] - lead, group[-1][2] + trail
        new_range = _range(group[0][3] - lead, group[-1][4] + trail)
        yield f"@@ -{_range(position, old_end)} +{new_range} @@\n"
        for _, old_from, old_to, new_from, new_to in group:
            yield from _marked(" ", old[position:old_from])
            yield from _marked("-", old[old_from:old_to])
            yield from _marked("+", new[new_from:new_to])
            position = old_to
        yield from _marked(" ", old[position:old_end])


def _nearby_changes(codes: list[Opcode]) -> list[list[Opcode]]:
    groups: list[list[Opcode]] = []
    for code in codes:
        if code[0] == "equal":
            continue
        if groups and code[1] - groups[-1][-1][2] <= 2 * _CONTEXT:
            groups[-1].append(code)
        else:
            groups.append([code])
    return groups


def _range(start: int, end: int) -> str:
    if end - start == 1:
        return str(end)
    return f"{start + 1 if end > start else start},{end - start}"


def _marked(mark: str, lines: Sequence[str]) -> Iterator[str]:
    for line in lines:
        yield mark + line + ("" if line.endswith("\n") else "\n\\ No newline at end of file\n")
