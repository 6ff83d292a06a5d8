"""The inbox as a table. Drawn by hand, because importing rich would double `list`'s time."""

from __future__ import annotations

import os
import sys
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from byway.cli.messages import echo, painter
from byway.core import items, runs
from byway.core.actors import signature
from byway.core.clock import parse_time, span_text
from byway.core.text import one_line

if TYPE_CHECKING:
    from byway.core.record import Suggestion

T = TypeVar("T", bound=Hashable)
LEVEL_COLOURS = {"P0": "red", "P1": "yellow", "P2": "cyan", "P3": "white"}
_EFFECTS = {"files": "edit", "command": "run", "launch": "agent", "question": "ask"}
_NARROWEST_TITLE = 44
_WIDEST_CELL = 20
_GAP = "  "


def print_table(
    records: Sequence[Suggestion],
    now: float,
    places: Sequence[str] = (),
    projects: Sequence[str] = (),
) -> None:
    """`places` says where each record was filed, and `projects` names its project."""
    ids, titles = [record["suggestion_id"] for record in records], list(map(_title, records))
    names, details = _each(one_line, projects), _details(records, now, places)
    id_width, name_width, title_width, *widths = map(_widest, (ids, names, titles, *details))
    if columns := terminal_width():
        room = columns - len(f"P0{_GAP}{_GAP}") - id_width - _span([name_width] if projects else [])
        # Details give way, last first, until the titles are readable.
        while widths and room - _span(widths) < min(title_width, _NARROWEST_TITLE):
            widths.pop()
        title_width = min(title_width, max(room - _span(widths), 10))
    paint = painter()

    def level(name: str) -> str:
        return paint(name, LEVEL_COLOURS[name], *(() if name == "P3" else ("bold",)))

    def rest(cells: tuple[str, ...]) -> str:
        return paint(_GAP.join(map(fit, cells, widths)).rstrip(), "dim") if widths else ""

    table = [
        _each(level, [record["priority"] for record in records]),
        [paint(identifier.ljust(id_width), "dim") for identifier in ids],
        *([_each(lambda name: paint(fit(name, name_width), "blue"), names)] if projects else []),
        [fit(title, title_width) for title in titles],
        _each(rest, zip(*details, strict=True)),
    ]
    echo("\n".join([_GAP.join(row).rstrip() for row in zip(*table, strict=True)]))


def _each(shown: Callable[[T], str], column: Iterable[T]) -> list[str]:
    """Most columns hold a few values many times over."""
    return list(map(cache(shown), column))


def _widest(column: list[str]) -> int:
    return max(map(width_of, set(column)), default=0)


def _title(record: Suggestion) -> str:
    metadata, title = record["metadata"], one_line(record["title"])
    marks = ["stale"] if "stale" in metadata else []
    marks += ["muted"] if "muted" in metadata else []
    marks += ["waiting for author"] if items.awaits_revision(record) else []
    marks += ["building"] if runs.building(record) else []
    marks += ["built"] if record["status"] == "pending" and runs.build_of(record) else []
    marks += ["revised"] if "version" in metadata and not marks else []
    marks += [f"with {one_line(record['holder']).partition(':')[0]}"] if "holder" in record else []
    marks += ["quiet"] if "quiet" in record else []
    return f"({', '.join(marks)}) {title}" if marks else title


def _details(records: Sequence[Suggestion], now: float, places: Sequence[str]) -> list[list[str]]:
    """The columns after the title."""
    statuses: list[str] = [record["status"] for record in records]
    return [
        *([statuses] if set(statuses) != {"pending"} else []),
        *([_each(lambda place: _cell(place, 2), places)] if any(places) else []),
        [_EFFECTS.get(items.effect(record["action"]), "note") for record in records],
        [span_text(now - parse_time(record["created_at"])) for record in records],
        _each(_signed, [(items.author(record), signature(record)) for record in records]),
        [record["type"] for record in records],
    ]


def _signed(names: tuple[str, str]) -> str:
    author, signed = names
    return _cell(signed, 1 if signed == author else 3)


def _cell(text: str, cells: int) -> str:
    return fit(one_line(text), cells * _WIDEST_CELL).rstrip()


def _span(widths: list[int]) -> int:
    return sum(widths) + len(_GAP) * len(widths)


def terminal_width() -> int:
    """Zero when piped, so that nothing is cut."""
    try:
        return os.get_terminal_size(sys.stdout.fileno()).columns
    except (OSError, ValueError):
        return 0


def width_of(text: str) -> int:
    if text.isascii():
        return len(text)
    spacing = (char for char in text if unicodedata.category(char) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in spacing)


def fit(text: str, width: int) -> str:
    if len(text) <= width and text.isascii():
        return text.ljust(width)
    if width_of(text) > width:
        text = text[:width]
        while width_of(text) >= width:
            text = text[:-1]
        text += "…"
    return text + " " * (width - width_of(text))
