"""The master index of decisions and its archive, `history.md`.

Columns are read by header, and a row leaves the index only after it is safe in the archive.
"""

import re
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from byway.core.text import shorten
from byway.documents.decision_files import FOLDER
from byway.documents.decision_records import date_in
from byway.documents.decision_status import Standing
from byway.documents.outline import Row, Table, as_line, bare, table_head
from byway.documents.page import Page

INDEX = f"{FOLDER}/CLAUDE.md"
ARCHIVE = f"{FOLDER}/history.md"
RECENT_ROWS = 5
LINE_BUDGET = 80
IN_PROGRESS = "being evaluated"

_SECTIONS: dict[Standing, tuple[str, list[str]]] = {
    "draft": ("Active Decisions", ["Problem", "Slug", "Date", "Status", "Recommendation"]),
    "confirmed": ("Recently Accepted (last 5)", ["Problem", "Slug", "Accepted", "Recommendation"]),
    "deferred": ("Deferred", ["Problem", "Slug", "Deferred", "Resume When"]),
    "closed": ("Closed", ["Problem", "Slug", "Closed", "Reason"]),
}
_SECTION_WORDS: dict[Standing, str] = {
    "draft": "active",
    "confirmed": "accepted",
    "deferred": "deferred",
    "closed": "closed",
}
_DATE_COLUMNS = ("accepted", "date", "deferred", "closed")
_POINTER = "Archived: [history.md](history.md)"
_NEW_INDEX = "\n".join(
    [
        "# Architecture Decisions — Master Index",
        "",
        "> Each decision is in `.decisions/<slug>/`. Open only the ones that your task touches.",
        "> `byway decisions search WORDS` finds one; `byway decide PROBLEM` starts one.",
        *(
            line
            for title, header in _SECTIONS.values()
            for line in ("", f"## {title}", "", *table_head(header))
        ),
        "",
    ]
)
_NEW_ARCHIVE = """\
# Architecture Decisions — Full History

> Rows that have left [the index](CLAUDE.md). Nothing is ever taken out of this file.

## Accepted Decisions

| Problem | Slug | Accepted | Recommendation | Superseded? |
|---------|------|----------|----------------|-------------|
"""
_SUPERSEDED = ["Problem", "Slug", "Date", "Superseded By", "Reason"]


@dataclass(frozen=True)
class Entry:
    """What a row can say about a decision. Each table takes the parts that it has columns for."""

    slug: str
    title: str
    date: str
    standing: Standing
    outcome: str = ""
    parent: str = ""

    def cells(self) -> dict[str, str]:
        outcome = as_line(shorten(self.outcome, 200))
        return {
            "problem": as_line(shorten(self.title, 100)),
            "slug": as_line(self.slug),
            "status": IN_PROGRESS if self.standing == "draft" else self.standing,
            "parent adr": self.parent,
            **dict.fromkeys(_DATE_COLUMNS, self.date),
            **dict.fromkeys(("recommendation", "resume when", "reason"), outcome),
        }


@dataclass(frozen=True)
class Listed:
    """A row of the index."""

    slug: str
    standing: Standing
    table: Table
    row: Row

    @property
    def date(self) -> str:
        return date_in(self.table.cell(self.row, *_DATE_COLUMNS))


class MasterIndex:
    """Changes stay in memory until `save`."""

    def __init__(self, root: Path) -> None:
        self.page = Page(root, INDEX, _NEW_INDEX)
        self.archive = Page(root, ARCHIVE, _NEW_ARCHIVE)
        self.archived = 0

    @property
    def length(self) -> int:
        return len(self.page.text.splitlines())

    def rows(self, standing: Standing | None = None) -> list[Listed]:
        return [
            Listed(_slug(table, row), kind, table, row)
            for kind, table in self._tables()
            for row in table.rows
            if standing in (None, kind)
        ]

    def archived_slugs(self, column: str) -> set[str]:
        """The slugs in those of the archive's tables that have this column."""
        tables = (each for each in self.archive.outline.tables if column in each.columns)
        return {_slug(table, row) for table in tables for row in table.rows}

    def put(self, entry: Entry) -> None:
        """List a decision. Its earlier rows retire, unless it is only being evaluated again."""
        table = self._table_for(entry.standing)
        line = table.compose(entry.cells())
        old = [each for each in self.rows() if each.slug == entry.slug]
        if entry.standing == "draft":
            old = [each for each in old if each.standing == "draft"]
        same = [each for each in old if self.page.outline.lines[each.row.line] == line][:1]
        self.retire([each for each in old if each not in same])
        if not same:
            table = self._table_for(entry.standing)
            position = table.line + 2 if entry.standing == "confirmed" else table.end
            self.page.splice(position, position, [line])

    def retire(self, rows: list[Listed]) -> None:
        """Move rows to the archive. Byway's own work-in-progress rows just go."""
        kept = (each for each in rows if each.table.cell(each.row, "status") != IN_PROGRESS)
        for _, same_table in groupby(kept, lambda each: each.table.line):
            self._keep(list(same_table))
        self.page.remove([each.row for each in rows])

    def note_superseded(self, old: Entry, successor: str, reason: str) -> None:
        cells = {**old.cells(), "superseded by": successor, "reason": as_line(reason)}
        table = self._archive_table("Superseded Decisions", _SUPERSEDED)
        self._add_to_archive(table, [table.compose(cells)])

    def trim(self) -> str:
        """Archive the oldest accepted rows. Returns a warning if the index stays too long."""
        self.retire(self._oldest_first()[:-RECENT_ROWS])
        if self.archived or self.length > LINE_BUDGET:
            self._point_to_archive()
        excess = self.length - LINE_BUDGET
        spare = self._oldest_first()[:-1]
        if excess > len(spare):
            return (
                f"{INDEX} has {self.length} lines, and archiving accepted rows cannot bring it "
                f"down to {LINE_BUDGET}. `byway decisions triage` shortens the deferred list."
            )
        self.retire(spare[: max(excess, 0)])
        return ""

    def save(self) -> None:
        """The archive goes first: a crash in between repeats a row, and never loses one."""
        if self.archive.text != _NEW_ARCHIVE:
            self._point_to_archive()
            self.archive.save()
        self.page.save()

    def _oldest_first(self) -> list[Listed]:
        return sorted(self.rows("confirmed"), key=lambda each: (each.date, -each.row.line))

    def _point_to_archive(self) -> None:
        has_archive = self.archived or self.archive.text != _NEW_ARCHIVE
        if has_archive and "(history.md)" not in self.page.text:
            self.page.append(f"## Archived\n\n{_POINTER}")

    def _tables(self) -> list[tuple[Standing, Table]]:
        outline = self.page.outline
        found = []
        for table in (each for each in outline.tables if "slug" in each.columns):
            above = [s.title.casefold() for s in outline.sections if s.start < table.line < s.end]
            kinds = (
                k for title in above[::-1] for k, word in _SECTION_WORDS.items() if word in title
            )
            if kind := next(kinds, None):
                found.append((kind, table))
        return found

    def _table_for(self, standing: Standing) -> Table:
        existing = next((table for kind, table in self._tables() if kind == standing), None)
        return existing or self.page.add_table(*_SECTIONS[standing], before="archived")

    def _keep(self, rows: list[Listed]) -> None:
        source, standing = rows[0].table, rows[0].standing
        title = f"Formerly {_SECTION_WORDS[standing].title()}"
        table = self._archive_table(
            "Accepted Decisions" if standing == "confirmed" else title, source.header
        )

        def moved(row: Row) -> str:
            if table.columns == source.columns:
                return self.page.outline.lines[row.line]
            last = len(source.columns) - 1
            cells = [*row.cells[:last], " \\| ".join(row.cells[last:])]
            return table.compose(dict(zip(source.columns, cells, strict=False)))

        self._add_to_archive(table, [moved(each.row) for each in rows])
        self.archived += len(rows)

    def _archive_table(self, title: str, header: list[str]) -> Table:
        """A table with all of these columns, so that no cell is dropped."""
        wanted = [bare(name).casefold() for name in header]
        distinct = len(set(wanted)) == len(wanted)
        for table in self.archive.outline.tables:
            if table.columns == wanted or (distinct and set(wanted) <= set(table.columns)):
                return table
        return self.archive.add_table(title, header)

    def _add_to_archive(self, table: Table, lines: list[str]) -> None:
        there = {self.archive.outline.lines[row.line] for row in table.rows}
        new = [line for line in dict.fromkeys(lines) if line not in there]
        self.archive.splice(table.end, table.end, new)


def _slug(table: Table, row: Row) -> str:
    cell = bare(table.cell(row, "slug"))
    link = re.match(r"\[([^\]]+)\]", cell)
    return (link[1] if link else cell).strip("/")
