"""The index of one decision's folder. Notes and rows that others added to it stay."""

import posixpath
import re
from collections.abc import Iterable
from pathlib import Path

from byway.documents.decision_files import FOLDER
from byway.documents.decision_records import Decision
from byway.documents.outline import Table, as_line, plain
from byway.documents.page import Page

_SOURCES = ("KB Sources Used", ["Subject", "Status in decision", "Link"])
_TANGENTS = (
    "Tangents Captured During Deliberation",
    ["Topic", "Slug", "Disposition", "Resume When"],
)
_FILES = ("Decision Files", ["File", "Purpose", "Last Updated"])
_VERSIONS = ("ADR Version History", ["Version", "File", "Date", "Status", "Summary"])


def path_for(slug: str) -> str:
    return f"{FOLDER}/{slug}/CLAUDE.md"


def update(
    root: Path,
    decision: Decision,
    date: str,
    event: str,
    papers: Iterable[tuple[str, str]] = (),
    sources: Iterable[list[str]] = (),
    tangents: Iterable[list[str]] = (),
) -> None:
    """Describe `decision` as it stands now. `papers` are file names, each with its purpose."""
    labels = {
        "Problem": decision.problem,
        "Status": decision.status,
        "Current recommendation": decision.outcome,
        "Last activity": f"{date} — {event}",
    }
    blank = "".join(f"**{label}:**\n" for label in labels)
    heading = f"\n# {as_line(decision.title)} — Decision Index\n\n"
    page = Page(root, path_for(decision.slug), heading + blank)
    name = posixpath.basename(decision.path)
    page.set_fields(
        problem=decision.slug, status=decision.status, active_adr=name, last_updated=date
    )
    for label, value in labels.items():
        for number, line in enumerate(page.outline.lines):
            if line.startswith(f"**{label}:**"):
                page.splice(number, number + 1, [f"**{label}:** {as_line(value)}"])
                break
    files = [(name, "The decision record"), ("log.md", "Everything that happened, in order")]
    _put_rows(page, _FILES, ([f"[{n}]({n})", purpose, date] for n, purpose in [*files, *papers]))
    _put_version(page, decision, name)
    _put_rows(page, _SOURCES, sources)
    _put_rows(page, _TANGENTS, tangents)
    page.save()


def _put_rows(page: Page, section: tuple[str, list[str]], rows: Iterable[list[str]]) -> None:
    """Add rows, or replace those that have the same first cell."""
    for cells in rows:
        table = _table(page, section)
        values = dict(zip(map(str.casefold, section[1]), cells, strict=True))
        same = (row for row in table.rows if plain(row.cells[0]) == plain(cells[0]))
        page.put_row(table, next(same, None), {table.columns[0]: cells[0], **values})


def _put_version(page: Page, decision: Decision, name: str) -> None:
    label = f"v{decision.version}"
    kept = {posixpath.basename(path) for path in decision.earlier}
    table = _table(page, _VERSIONS)
    for row in table.rows:
        earlier = plain(row.cells[0])
        if earlier != label and re.fullmatch(r"v\d+", earlier):
            copy = f"adr-{earlier}.md"
            moved = {"file": f"[{copy}]({copy})"} if copy in kept else {}
            page.put_row(table, row, {"status": "superseded", **moved})
    status = "active" if decision.standing == "confirmed" else decision.status
    cells = [label, f"[{name}]({name})", decision.date, status, as_line(decision.outcome)]
    _put_rows(page, _VERSIONS, [cells])


def _table(page: Page, section: tuple[str, list[str]]) -> Table:
    title, header = section
    titled = (table for table in page.outline.tables if table.title.casefold() == title.casefold())
    return next(titled, None) or page.add_table(title, header)
