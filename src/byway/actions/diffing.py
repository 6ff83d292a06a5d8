"""Line differences, kept quick on large files by setting aside what both ends share."""

from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher

Opcode = tuple[str, int, int, int, int]

_CONTEXT = 3
_EXHAUSTIVE_UP_TO = 1000  # lines; past it, difflib may not anchor on very common lines


def opcodes(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Opcode]:
    """What `SequenceMatcher.get_opcodes` gives."""
    shortest = min(len(old), len(new))
    head = next((n for n in range(shortest) if old[n] != new[n]), shortest)
    tail = next((n for n in range(shortest - head) if old[~n] != new[~n]), shortest - head)
    old_end, new_end = len(old) - tail, len(new) - tail
    matcher = SequenceMatcher(
        None, old[head:old_end], new[head:new_end], autojunk=new_end - head > _EXHAUSTIVE_UP_TO
    )
    codes: list[Opcode] = [("equal", 0, head, 0, head)] if head else []
    codes += [
        (tag, head + old_from, head + old_to, head + new_from, head + new_to)
        for tag, old_from, old_to, new_from, new_to in matcher.get_opcodes()
    ]
    if tail:
        codes.append(("equal", old_end, len(old), new_end, len(new)))
    return codes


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
