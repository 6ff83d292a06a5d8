"""Writes hunks, once they are placed, into a file's text."""

from byway.actions.errors import NoMatch
from byway.actions.hunk_format import Hunk
from byway.actions.matching import Match
from byway.actions.textfile import TextFile


def rewritten(path: str, text: TextFile, count: int, placed: list[tuple[Hunk, Match]]) -> TextFile:
    removed: set[int] = set()
    added: dict[int, list[tuple[str, str]]] = {}
    final_newline = text.lines[-1] == ""
    for hunk, match in placed:
        removes, adds = _effects(text, hunk, match)
        if removes & removed or adds.keys() & added.keys():
            raise NoMatch(
                f"Two hunks change the same lines of {path}, near line {match.line + 1}.",
                "Merge them into one hunk.",
            )
        removed |= removes
        added |= adds
        if match.end[0] == count - 1 and (hunk.old_lacks_newline or hunk.new_lacks_newline):
            final_newline = not hunk.new_lacks_newline
    result: list[tuple[str, str]] = []
    for number, pair in enumerate(text.pairs()[:count]):
        result += added.get(number, [])
        if number not in removed:
            result.append(pair)
    result += added.get(count, [])
    if final_newline or not result:
        result.append(("", text.endings[-1]))
    return text.with_lines(result)


def _effects(
    text: TextFile, hunk: Hunk, match: Match
) -> tuple[set[int], dict[int, list[tuple[str, str]]]]:
    """The lines that a hunk removes, and what it adds before which line."""
    # A patch that has the file's line endings right is believed about those it adds.
    quoted = [line.ending for line in hunk.lines if line.mark != "+"]
    if hunk.old_lacks_newline:
        quoted = quoted[:-1]
    literal = text.lines == [""] or (
        text.endings[match.line : match.line + len(quoted)] == quoted
        and (bool(quoted) or len(text.lines) == 1)
    )
    removes: set[int] = set()
    adds: dict[int, list[tuple[str, str]]] = {}
    number = match.line
    for mark, line, ending, _ in hunk.lines:
        if mark == "+":
            ending = ending if literal else text.endings[max(number - 1, 0)]
            adds.setdefault(number, []).append((match.shift.applied_to(line), ending))
            continue
        if mark == "-":
            removes.add(number)
        number += 1
    return removes, adds
