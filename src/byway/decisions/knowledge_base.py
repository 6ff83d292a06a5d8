"""Filing research in the knowledge base, and finding it again."""

from dataclasses import dataclass
from pathlib import Path

from byway.core.errors import InvalidInput, Refused
from byway.core.keywords import keywords
from byway.core.text import shorten
from byway.decisions.evidence import anchors
from byway.decisions.files import knowledge_index
from byway.decisions.files.folder import DecisionFolder
from byway.decisions.files.knowledge import FOLDER, INDEX_NAME, Subject, read_categories
from byway.decisions.slugs import slugify
from byway.documents import frontmatter
from byway.documents.decision_records import date_in
from byway.documents.outline import Outline, first_paragraph, plain
from byway.documents.page import confined, write_file
from byway.documents.tree import FileTree
from byway.inbox.desk import Desk
from byway.project.files import names_in, read_text

ENTRY_LIMIT = 1024 * 1024


@dataclass(frozen=True)
class Added:
    path: str
    anchors: list[str]
    warnings: list[str]


def entry_path(root: Path, place: str, subject: str) -> str:
    """Where a subject belongs, given `topic/category`. A name in use keeps its spelling."""
    parts = place.replace("\\", "/").strip("/ ").removeprefix(f"{FOLDER}/").split("/")
    if len(parts) != 2 or not all(any(map(str.isalnum, part)) for part in (*parts, subject)):
        raise InvalidInput(
            f"{place}/{subject} is not topic/category/subject.",
            "Name all three, as in algorithms/compression/zstd.",
        )
    name = slugify(subject)
    if f"{name}.md" == INDEX_NAME.casefold():
        name += "-notes"  # on a case-blind file system it would be the index
    path = FOLDER
    for slug, suffix in ((slugify(parts[0]), ""), (slugify(parts[1]), ""), (name, ".md")):
        path += "/" + _spelling(root / path, slug, suffix)
    return path


def _spelling(folder: Path, slug: str, suffix: str) -> str:
    names = [n for n in names_in(folder) if n[0].isalnum() and n.casefold().endswith(suffix)]
    alike = (n for n in names if slugify(n[: len(n) - len(suffix)]) == slug)
    return slug + suffix if slug + suffix in names else next(alike, slug + suffix)


def add(desk: Desk, location: str, text: str, *, replace: bool = False) -> Added:
    """File an entry, complete its frontmatter, and list it in all three indexes."""
    place, _, name = location.replace("\\", "/").removesuffix(".md").rpartition("/")
    folder = DecisionFolder(desk)
    path = entry_path(folder.root, place, name)
    header = frontmatter.read(text)
    if header.error:
        raise InvalidInput(
            f"The entry's frontmatter is invalid at line {header.error_line}: {header.error}.",
            "Correct it, or leave it out.",
        )
    outline = Outline(text)
    if not any(section.level > 1 for section in outline.sections):
        raise InvalidInput(
            "The entry has no sections, so no score could cite it.",
            "Give it headings such as `## summary`, `## tradeoffs` and `## sources`.",
        )
    heading = plain(outline.title) or name
    _, topic, category, _ = path.split("/")
    defaults = {"title": heading, "research_status": "active", "last_researched": folder.today}
    data = {**defaults, **header.data, "topic": topic, "category": category}
    content = frontmatter.render(data, header.body.rstrip("\n") + "\n")
    summary = shorten(first_paragraph(outline.text("summary")), 160)
    added = date_in(data["last_researched"]) or folder.today
    with folder.lock():
        file = confined(folder.root, path)
        if file.exists() and not replace and read_text(file) not in (text, content):
            raise Refused(f"{path} exists already.", "Pass --replace, or choose another name.")
        write_file(folder.root, path, content)
        subject = Subject(path, str(data["title"]), summary, added)
        warning = knowledge_index.list_subject(folder.root, subject, str(data["research_status"]))
    return Added(path, anchors(content), [warning] if warning else [])


def search(root: Path, words: str) -> list[Subject]:
    """Entries that have every word; those that have them in their index row come first."""
    tree, wanted = FileTree(root), keywords(words).keys()
    by_row, by_text = [], []
    for category in read_categories(root):
        for subject in category.subjects:
            row = f"{subject.path} {subject.title} {subject.description}"
            if wanted <= keywords(row).keys():
                by_row.append(subject)
            elif wanted <= keywords(f"{row} {tree.read(subject.path) or ''}").keys():
                by_text.append(subject)
    return by_row + by_text
