"""Keeps the three levels of `.kb/` indexes in step with the entries, deepest first."""

import re
from pathlib import Path
from urllib.parse import quote

from byway.decisions.files.knowledge import FOLDER, Subject, file_in, index_path, subject_files
from byway.documents.outline import Table, as_line, plain, table_head
from byway.documents.page import Page
from byway.project.files import names_in

RECENT_ROWS = 10

_CONTENTS = ["File", "Subject", "Status", "Key Metric", "Best For"]
_CATEGORIES = ["Category", "Path", "Files", "Last Updated", "Description"]
_TOPICS = ["Topic", "Path", "Categories", "Files", "Last Updated"]
_RECENT = ["Date", "Topic", "Category", "Subject"]
_NEW_ROOT = "\n".join(
    [
        "# Knowledge Base — Root Index",
        "",
        "> Entries are in `.kb/<topic>/<category>/`. Follow the indexes down to the one you need.",
        "> `byway kb search WORDS` finds an entry; `byway kb add` files one.",
        *("", "## Topic Map", "", *table_head(_TOPICS)),
        *("", "## Recently Added (last 10)", "", *table_head(_RECENT)),
        *("", "## Shared References", ""),
    ]
)


def set_up(root: Path) -> None:
    Page(root, index_path(root), _NEW_ROOT).save()


def list_subject(root: Path, subject: Subject, status: str = "active") -> str:
    """Put an entry into every index. Returns a warning if the root index is another tool's."""
    _, topic, category, name = subject.path.split("/")
    _list_in_category(root, f"{topic}/{category}", subject, status)
    folder = root / FOLDER / topic
    counts = {each: len(subject_files(folder / each)) for each in names_in(folder)}
    page = Page(root, index_path(root, topic), f"# {topic} — Topic Index\n")
    fresh = {"files": str(counts[category]), "last updated": subject.added}
    _upsert(page, "Categories", _CATEGORIES, category, fresh)
    page.save()

    page = Page(root, index_path(root), _NEW_ROOT)
    if _table(page, "topic", "path") is None and page.outline.find("topic map") is None:
        return f"{page.path} has no Topic Map, so it seems to be another tool's and was left alone."
    fresh["files"] = str(sum(counts.values()))
    fresh["categories"] = str(sum(map(bool, counts.values())))
    _upsert(page, "Topic Map", _TOPICS, topic, fresh)
    recent = {"date": subject.added, "topic": topic, "category": category, "subject": name[:-3]}
    _add_recent(page, {column: as_line(cell) for column, cell in recent.items()})
    page.save()
    return ""


def _list_in_category(root: Path, place: str, subject: Subject, status: str) -> None:
    topic, category = place.split("/")
    page = Page(root, index_path(root, place), f"# {category} — Category Index\n*Topic: {topic}*\n")
    table = _table(page, "file") or page.add_table("Contents", _CONTENTS)
    name = subject.path.rpartition("/")[2]
    cells = {
        "file": _link(name, name),
        "subject": as_line(subject.title),
        "status": as_line(status),
        "added": subject.added,
    }
    if subject.description:
        cells |= dict.fromkeys(("best for", "description"), as_line(subject.description))
    page.put_row(table, next((r for r in table.rows if file_in(table, r) == name), None), cells)
    page.save()


def _upsert(page: Page, title: str, header: list[str], name: str, cells: dict[str, str]) -> None:
    key = header[0].casefold()
    table = _table(page, key, "path") or _table(page, key) or page.add_table(title, header)
    if row := next((row for row in table.rows if plain(table.cell(row, key)) == name), None):
        extra = {"last updated": max(cells["last updated"], table.cell(row, "last updated"))}
    else:
        extra = {key: as_line(name), "path": _link(f"{name}/", f"{name}/CLAUDE.md")}
    page.put_row(table, row, cells | extra)


def _add_recent(page: Page, cells: dict[str, str]) -> None:
    def recent() -> Table:
        return _table(page, "date", "subject") or page.add_table(
            "Recently Added (last 10)", _RECENT
        )

    table = recent()
    line = table.compose(cells)
    if line not in page.outline.lines:
        page.splice(table.line + 2, table.line + 2, [line])
    table = recent()
    overflow = table.rows[RECENT_ROWS:]
    if not overflow:
        return
    archive = Page(page.root, f"{FOLDER}/_archive.md", "# Knowledge Base — Archive\n")
    same = (each for each in archive.outline.tables if each.columns == table.columns)
    top = (next(same, None) or archive.add_table("Added Earlier", table.header)).line + 2
    lines = [page.outline.lines[row.line] for row in overflow]
    archive.splice(top, top, [each for each in lines if each not in archive.outline.lines])
    archive.save()
    page.remove(overflow)
    if "_archive.md" not in page.text:
        page.append("Older entries: [_archive.md](_archive.md)")


def _link(label: str, target: str) -> str:
    return f"[{as_line(label)}]({re.sub(r'[ #%()<>|]', lambda found: quote(found[0]), target)})"


def _table(page: Page, *columns: str) -> Table | None:
    return next((t for t in page.outline.tables if set(columns) <= set(t.columns)), None)
