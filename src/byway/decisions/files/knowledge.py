"""Reads the knowledge base in `.kb/` through its indexes, without opening its subjects."""

import os
import posixpath
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from byway.documents import frontmatter
from byway.documents.decision_records import date_in
from byway.documents.outline import Outline, Row, Table, bare, plain
from byway.documents.page import on_disk
from byway.documents.tree import FileTree, join
from byway.project.files import names_in

FOLDER = ".kb"
INDEX_NAME = "CLAUDE.md"


@dataclass(frozen=True)
class Subject:
    """One entry, as its category's index describes it. `line` is 0 where no row lists it."""

    path: str
    title: str
    description: str = ""
    added: str = ""
    line: int = 0

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)[:-3]


@dataclass
class Category:
    """A `topic/category` folder. `missing` are rows whose file is not there."""

    place: str
    index: str
    description: str
    subjects: list[Subject] = field(default_factory=list)
    missing: list[Subject] = field(default_factory=list)


def read_categories(root: Path) -> list[Category]:
    """Every category. A lone `.kb/CLAUDE.md`, as other tools leave, gives none."""
    tree = FileTree(root)
    categories = []
    for topic in _folders(root / FOLDER):
        outline = Outline(tree.read(index_path(root, topic)) or "")
        blurbs = {
            plain(table.cell(row, "category")): plain(table.cell(row, "description"))
            for table in outline.tables
            for row in table.rows
        }
        for name in _folders(root / FOLDER / topic):
            category = _category(tree, f"{topic}/{name}", blurbs.get(name, ""))
            if category.subjects or category.missing:
                categories.append(category)
    return categories


def unread_indexes(tree: FileTree) -> list[str]:
    files = sorted((tree.root / FOLDER).rglob(INDEX_NAME))
    paths = (file.relative_to(tree.root).as_posix() for file in files)
    return [path for path in paths if tree.read(path) is None]


def index_path(root: Path, place: str = "") -> str:
    """The index of the whole knowledge base, a topic or a `topic/category`."""
    return on_disk(root, posixpath.join(FOLDER, place, INDEX_NAME)).relative_to(root).as_posix()


def subject_files(folder: Path) -> list[str]:
    names = (name for name in names_in(folder) if name.casefold().endswith(".md"))
    return [n for n in names if n.casefold() != INDEX_NAME.casefold() and not n.startswith("_")]


def researched_on(tree: FileTree, subject: Subject) -> str:
    """When an entry was written, from its row or else its frontmatter."""
    if subject.added:
        return subject.added
    return date_in(frontmatter.read(tree.read(subject.path) or "").data.get("last_researched"))


def file_in(table: Table, row: Row) -> str:
    """The file that a row of a category index lists."""
    cell = table.cell(row, "file")
    link = re.search(r"\]\(<?([^)#>]+)", cell)
    name = unquote(link[1]) if link else bare(cell)
    return name if name.casefold().endswith(".md") else ""


def _folders(parent: Path) -> list[str]:
    return [n for n in names_in(parent) if not n.startswith((".", "_")) and (parent / n).is_dir()]


def _category(tree: FileTree, place: str, blurb: str) -> Category:
    folder = f"{FOLDER}/{place}"
    index = index_path(tree.root, place)
    outline = Outline(tree.read(index) or "")
    opening = min((table.line for table in outline.tables), default=0)
    category = Category(place, index, f"{blurb} {plain(outline.prose(0, opening))}".strip())
    listed = set()
    for table in outline.tables:
        for row in table.rows:
            path = join(folder, name) if (name := file_in(table, row)) else None
            if path is None or path in listed:
                continue
            listed.add(path)
            about = (table.cell(row, name) for name in ("best for", "description", "key metric"))
            subject = Subject(
                path,
                plain(table.cell(row, "subject")) or name[:-3],
                plain("; ".join(filter(None, about))),
                date_in(table.cell(row, "added")),
                row.line + 1,
            )
            is_there = os.path.isfile(tree.root / path)
            (category.subjects if is_there else category.missing).append(subject)
    for name in subject_files(tree.root / folder):
        # A `-detail` file is the overflow of another subject.
        if f"{folder}/{name}" not in listed and not name.endswith("-detail.md"):
            category.subjects.append(Subject(f"{folder}/{name}", name[:-3]))
    return category
