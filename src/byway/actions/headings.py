"""Finds the parts of a file that a hunk's `@@` headings name."""

import re
from collections.abc import Sequence

_SECTION = re.compile(r"(#+) |\[.*\]$")  # of Markdown, or of an INI or TOML file
_SAME_STATEMENT = re.compile(r"(else|elif|except|catch|finally|where)\b")


def sections(lines: Sequence[str], headings: Sequence[str]) -> list[range]:
    """Each runs from a line that the last heading names to where the next of its kind begins.

    Every heading is looked for inside the one before it.
    """
    found = [range(-1, len(lines))]
    for heading in headings:
        inside = sorted({number for section in found for number in section[1:]})
        found = [
            range(start, min(_end(lines, start), max(s.stop for s in found if start in s)))
            for start in named_by(heading, lines, inside)
        ]
    return found


def named_by(heading: str, lines: Sequence[str], among: Sequence[int]) -> list[int]:
    """The lines that equal the heading, else begin with it, else hold it as whole words."""
    words = re.escape(heading) + (r"(?!\w)" if re.search(r"\w$", heading) else "")
    among = [number for number in among if heading in lines[number]]
    for pattern in (rf"^{words}$", rf"^{words}", rf"(?<!\w){words}"):
        if named := [number for number in among if re.search(pattern, lines[number].strip())]:
            return named
    return []


def _end(lines: Sequence[str], start: int) -> int:
    later = range(start + 1, len(lines))
    if _opens_block(lines, start):
        depth = _depth(lines[start])
        ends = (n for n in later if _depth(lines[n]) <= depth and _begins_another(lines, n))
    elif title := _SECTION.match(lines[start]):
        peer = rf"#{{1,{len(title[1])}}} " if title[1] else r"\[.*\]$"
        ends = (n for n in later if re.match(peer, lines[n]))
    else:
        return len(lines)
    return next(ends, len(lines))


def _begins_another(lines: Sequence[str], number: int) -> bool:
    text = lines[number].strip()
    return (
        bool(re.match(r"[\w\"]", text))
        and not _SAME_STATEMENT.match(text)
        and _opens_block(lines, number)
    )


def _opens_block(lines: Sequence[str], number: int) -> bool:
    following = (
        lines[n] for n in range(number + 1, len(lines)) if lines[n].strip() not in ("", "{")
    )
    return _depth(next(following, "")) > _depth(lines[number])


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())
