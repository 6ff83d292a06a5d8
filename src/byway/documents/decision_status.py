"""A record's status: where the usual formats write it, and what their words mean."""

import re
from typing import Literal

from byway.documents.outline import Outline, bare

Standing = Literal["confirmed", "draft", "deferred", "closed", "superseded"]
STANDINGS: tuple[Standing, ...] = ("confirmed", "draft", "deferred", "closed", "superseded")
UNKNOWN = "unknown"

_SYNONYMS: dict[Standing, tuple[str, ...]] = {
    "confirmed": (
        *("confirmed", "accepted", "approved", "adopted", "implemented", "decided"),
        *("agreed", "amended", "partly superseded", "partially superseded"),
    ),
    "deferred": ("deferred", "re-deferred", "postponed", "parked", "on hold"),
    "closed": ("closed", "rejected", "declined"),
    "superseded": ("superseded", "deprecated", "replaced", "obsolete"),
}
_OPENING_LINES = 40
_WORD = re.compile(r"(?:(?:on|in|under|not|partly|partially) )?[^\W\d_]+(?:-[^\W\d_]+)?")
# adr-tools spells it with a c. Only a status may come first: "partly superseded" still stands.
_SUPERSEDED = re.compile(r"(?i)[\W\d_]*(?:(?:accepted|proposed)[\W\d_]+)?super[sc]eded\b(.*)")
# adr-tools lists links to other records under the status: `Amends [5. Help](0005-help.md)`.
_RELATION = re.compile(r"(?i)[\W_]*(?:super[sc]edes\b|[a-z ]+\[.*\]\(.*\)$)")


def standing_of(status: str) -> Standing:
    return next((name for name, words in _SYNONYMS.items() if status in words), "draft")


def stated(outline: Outline, name: str) -> dict[int, str]:
    """What the body gives as its status or date, by line: in a section, a table or a label."""
    for section in outline.sections:
        found = re.fullmatch(rf"(?i)[\W\d_]*{name}[*_ ]*(?::[*_ ]*(.*)|<!--.*)?", section.title)
        if found and found[1] and section.level > 1:
            return {section.start: found[1]}
        if found and not found[1]:
            end = next((s.start for s in outline.sections if s.start > section.start), section.end)
            lines = {n: outline.prose(n, n + 1) for n in range(section.start + 1, end)[:40]}
            return {number: line for number, line in lines.items() if line}
    last = min(len(outline.lines), _OPENING_LINES)
    for table in (each for each in outline.tables if each.line < last and len(each.rows) == 1):
        if name in table.columns and not _is_value(table.header[-1]):
            return {table.rows[0].line: table.cell(table.rows[0], name)}
    label = re.compile(rf"(?i)[ \t>|*_+-]*{name}[*_ ]*[:|][*_ ]*([^\s|].*?)[\s|]*(?:<!--.*)?")
    for number in range(outline.body_start, last):
        if (found := label.fullmatch(outline.lines[number])) and outline.prose(number, number + 1):
            return {number: found[1]}
    return {}


def current_line(lines: dict[int, str]) -> int | None:
    """The one that holds the status: the last of a dated history, else the first but for links."""
    own = [number for number, line in lines.items() if not _RELATION.match(line)]
    dated = [number for number in own if re.match(r"[\W_]*\d{4}-\d\d-\d\d", lines[number])]
    if dated and dated[0] == own[0]:
        return max(dated, key=lambda n: (re.findall(r"\d+", lines[n])[:3], n))
    return next(iter(own or lines), None)


def read_status(lines: dict[int, str]) -> tuple[str, str]:
    """The status as a word, and what is said about a successor."""
    lines = {n: kept for n, line in lines.items() if (kept := re.sub("~~.*?~~", "", line).strip())}
    for line in lines.values():
        if (found := _SUPERSEDED.match(line)) and not re.match(r"(?i)\W*in part", found[1]):
            return "superseded", found[1]
    number = current_line(lines)
    word = None if number is None else _WORD.search(bare(lines[number]).casefold())
    return (word[0].replace("on-hold", "on hold") if word else UNKNOWN), ""


def _is_value(cell: str) -> bool:
    """In `| Status | Accepted |` the header is itself a label and its value."""
    word = read_status({0: cell})[0]
    return standing_of(word) != "draft" or word in ("draft", "proposed", UNKNOWN)
