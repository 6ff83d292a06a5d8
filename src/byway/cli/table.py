"""The inbox as a table. Drawn by hand, because importing rich would double `list`'s time."""

from __future__ import annotations

import os
import sys
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING

from byway.cli.messages import echo, painter
from byway.core import items, runs
from byway.core.actors import signature
from byway.core.clock import parse_time, span_text
from byway.core.text import one_line

if TYPE_CHECKING:
    from byway.core.record import Suggestion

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
    with_status = any(record["status"] != "pending" for record in records)
    details = [_details(record, now, with_status) for record in records]
    for cells, place in zip(details, places if any(places) else (), strict=False):
        cells.insert(with_status, fit(one_line(place), 2 * _WIDEST_CELL).rstrip())
    widths = [max(map(width_of, column)) for column in zip(*details, strict=True)]
    id_width = max(len(record["suggestion_id"]) for record in records)
    names = [one_line(name) for name in projects] or [""] * len(records)
    name_width = max(map(width_of, names))
    titles = [_title(record) for record in records]
    title_width = max(map(width_of, titles))
    if columns := terminal_width():
        room = columns - len(f"P0{_GAP}{_GAP}") - id_width - _span([name_width] if projects else [])
        # Details give way, last first, until the titles are readable.
        while widths and room - _span(widths) < min(title_width, _NARROWEST_TITLE):
            widths.pop()
        title_width = min(title_width, max(room - _span(widths), 10))
    lines, paint = [], painter()
    for record, name, title, cells in zip(records, names, titles, details, strict=True):
        level = record["priority"]
        shown = _GAP.join(map(fit, cells, widths))
        parts = [
            paint(level, LEVEL_COLOURS[level], *(() if level == "P3" else ("bold",))),
            paint(record["suggestion_id"].ljust(id_width), "dim"),
            *([paint(fit(name, name_width), "blue")] if projects else []),
            fit(title, title_width),
            paint(shown.rstrip(), "dim") if shown else "",
        ]
        lines.append(_GAP.join(parts).rstrip())
    echo("\n".join(lines))


def _title(record: Suggestion) -> str:
    marks: list[str] = [mark for mark in ("stale", "muted") if mark in record["metadata"]]
    marks += ["waiting for author"] if items.awaits_revision(record) else []
    marks += ["building"] if runs.building(record) else []
    marks += ["built"] if record["status"] == "pending" and runs.build_of(record) else []
    marks += ["revised"] if "version" in record["metadata"] and not marks else []
    marks += [f"with {one_line(record['holder']).partition(':')[0]}"] if "holder" in record else []
    marks += ["quiet"] if "quiet" in record else []
    return (f"({', '.join(marks)}) " if marks else "") + one_line(record["title"])


def _details(record: Suggestion, now: float, with_status: bool) -> list[str]:
    author, signed = items.author(record), signature(record)
    cells = [
        _EFFECTS.get(items.effect(record["action"]), "note"),
        span_text(now - parse_time(record["created_at"])),
        fit(one_line(signed), _WIDEST_CELL * (1 if signed == author else 3)).rstrip(),
        record["type"],
    ]
    return [record["status"], *cells] if with_status else cells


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
