"""Reads the decision records in `.decisions/`. The records are the truth; indexes are not read."""

import contextlib
import json
import posixpath
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from byway.core.text import one_line, shorten
from byway.documents import frontmatter
from byway.documents.decision_files import DOSSIER_FILE, FOLDER, record_files
from byway.documents.outline import Outline, bare, first_paragraph, items, plain
from byway.documents.tree import FileTree

Standing = Literal["confirmed", "draft", "deferred", "closed", "superseded"]
STANDINGS: tuple[Standing, ...] = ("confirmed", "draft", "deferred", "closed", "superseded")
UNREADABLE = "it is unreadable, over 2 MB, or a link out of the project"

_SYNONYMS: dict[Standing, tuple[str, ...]] = {
    "confirmed": ("confirmed", "accepted", "approved", "adopted", "implemented", "decided"),
    "deferred": ("deferred", "re-deferred", "postponed", "parked"),
    "closed": ("closed", "rejected", "declined"),
    "superseded": ("superseded", "deprecated", "replaced"),
}
_OUTCOME_HEADINGS: dict[Standing, tuple[str, ...]] = {
    "closed": ("reason", "why closed", "resolved", "decision"),
    "deferred": ("resume when", "what would be needed to resume"),
}
_DECISION_HEADINGS = ("decision", "decision outcome", "decisions", "proposed solution", "what")
_CHOSEN = "Chosen approach: "
_DATE = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
_TITLE_PREFIX = re.compile(r"^(?:(?:ADR|DR)\b[- ]?\d*|\d+(?=\s*[.:—–-]))\s*[.:—–-]*\s*", re.I)
_TITLE_SUFFIX = re.compile(r"\s+(?:—|–|--?)\s+(?:(?:re-)?deferred|closed)\b.*", re.I)


@dataclass(frozen=True, kw_only=True)
class Decision:
    """The version of a decision that stands now.

    `status` is the word in the file, and `standing` what it means. `outcome` is what was chosen,
    why the topic is closed, or when to resume. `fault` says what could not be read.
    """

    slug: str
    title: str
    problem: str
    status: str
    standing: Standing
    path: str
    date: str = ""
    outcome: str = ""
    version: int = 1
    last_reviewed: str = ""
    files: tuple[str, ...] = ()
    depends_on: tuple[str, ...] = ()
    earlier: tuple[str, ...] = ()
    fault: str = ""
    outline: Outline = field(repr=False, compare=False)

    @property
    def in_own_folder(self) -> bool:
        """False for a single file in another tool's layout, which Byway never rewrites."""
        return posixpath.dirname(self.path) == f"{FOLDER}/{self.slug}"

    @property
    def is_recorded(self) -> bool:
        """False while only working papers exist."""
        return self.version > 0

    @property
    def is_settled(self) -> bool:
        """Decided, or ruled out."""
        return self.standing in ("confirmed", "closed")

    @property
    def revision_conditions(self) -> list[str]:
        return items(self.outline.text("conditions for revision", "conditions for reopening"))

    def brief(self) -> dict[str, str]:
        return {
            "slug": self.slug,
            "status": self.status,
            "date": self.date,
            "problem": self.problem,
        }


def read_decisions(root: Path) -> list[Decision]:
    """Confirmed, draft, deferred, closed, then superseded; newest first within each."""
    tree = FileTree(root)
    found = [_current(tree, slug, paths) for slug, paths in record_files(root).items()]
    found.sort(key=lambda decision: decision.date, reverse=True)
    return sorted(found, key=lambda decision: STANDINGS.index(decision.standing))


def read_decision(root: Path, slug: str) -> Decision | None:
    paths = record_files(root).get(slug)
    return None if paths is None else _current(FileTree(root), slug, paths)


def settled(root: Path) -> list[Decision]:
    return [each for each in read_decisions(root) if each.is_settled]


def unresolved(decision: Decision, decisions: list[Decision]) -> list[str]:
    """The dependencies that are not yet confirmed or closed."""
    done = {each.slug for each in decisions if each.is_settled}
    return [slug for slug in decision.depends_on if slug not in done]


def standing_of(status: str) -> Standing:
    return next((name for name, words in _SYNONYMS.items() if status in words), "draft")


def date_in(value: object) -> str:
    """The first year-month-day in a value, as ISO text."""
    found = _DATE.search(str(value))
    return f"{found[1]}-{found[2]:0>2}-{found[3]:0>2}" if found else ""


def texts_in(value: object) -> tuple[str, ...]:
    """A frontmatter list, even one written as a single comma-separated value."""
    if isinstance(value, str):
        value = value.strip("[]").split(",")
    values = value if isinstance(value, list) else []
    texts = (str(each).strip(" \"'") for each in values if isinstance(each, str | int))
    return tuple(text for text in texts if text)


def _current(tree: FileTree, slug: str, paths: list[str]) -> Decision:
    if not paths:
        return _unfinished(tree, slug)
    versions = [_read(tree, slug, path) for path in paths]
    # A crash can leave two versions unmarked; the higher one was confirmed last.
    current = max(versions, key=lambda each: (each.version, each.standing != "superseded"))
    earlier = tuple(each.path for each in versions if each is not current)
    return replace(current, earlier=earlier)


def _unfinished(tree: FileTree, slug: str) -> Decision:
    path = f"{FOLDER}/{slug}/constraints.md"
    text = tree.read(path)
    if text is None:
        path = f"{FOLDER}/{slug}/log.md"
        text = tree.read(path) or ""
    outline, dossier = Outline(text), _dossier(tree, slug)
    stated = first_paragraph(outline.text("problem statement"))
    return Decision(
        slug=slug,
        title=slug,
        problem=stated or one_line(str(dossier.get("problem") or slug)),
        status="draft",
        standing="draft",
        path=path,
        date=date_in(dossier.get("started")) or date_in(text),
        version=0,
        outline=outline,
    )


def _dossier(tree: FileTree, slug: str) -> dict[str, Any]:
    """Until the first step is answered, only the dossier knows the problem and the date."""
    with contextlib.suppress(ValueError, TypeError, RecursionError):
        return dict(json.loads(tree.read(f"{FOLDER}/{slug}/{DOSSIER_FILE}") or ""))
    return {}


def _read(tree: FileTree, slug: str, path: str) -> Decision:
    text = tree.read(path)
    header = frontmatter.read(text or "")
    outline = Outline(text or "")
    fields = {key.casefold().replace("-", "_"): value for key, value in header.data.items()}

    def value(name: str) -> Any:
        return fields.get(name) or _labelled(name, header.raw or "", outline)

    status = re.search(r"[^\W\d_]+(?:-[^\W\d_]+)?", str(value("status")).casefold())
    word = status[0] if status else "unknown"
    standing = standing_of(word)
    heading = next((each.title for each in outline.sections if each.level == 1), "")
    title = _TITLE_SUFFIX.sub("", _TITLE_PREFIX.sub("", plain(heading or str(value("title")))))
    if title.casefold().endswith(("overview", "context")) and len(title.split()) <= 2:
        title = ""  # the heading of a first section, in a file that has no title
    title = title or _TITLE_PREFIX.sub("", slug).replace("-", " ")
    problem = first_paragraph(outline.text("problem", "problem statement"))
    outcome = outline.text(*_OUTCOME_HEADINGS.get(standing, _DECISION_HEADINGS))
    version = re.search(r"-v(\d{1,6})\.md$", path, re.I) or re.search(
        r"(\d{1,6})", str(value("version"))
    )
    return Decision(
        slug=slug,
        title=title or slug,
        problem=problem or title or slug,
        status=word,
        standing=standing,
        path=path,
        date=date_in(value("date")) or date_in(slug),
        outcome=_gist(outcome),
        version=max(int(version[1]), 1) if version else 1,
        last_reviewed=date_in(fields.get("last_reviewed")),
        files=tuple(name.replace("\\", "/") for name in texts_in(fields.get("files"))),
        depends_on=texts_in(fields.get("depends_on") or _labelled("depends_on", header.raw or "")),
        fault=_fault(text, header),
        outline=outline,
    )


def _gist(text: str) -> str:
    """The first paragraph; with the second too, if the first only names the choice."""
    first, _, rest = text.partition("\n\n")
    gist = first_paragraph(first)
    if gist.startswith(_CHOSEN) and rest and not rest.startswith(">"):
        gist = f"{gist.rstrip('.')}. {first_paragraph(rest)}"
    return shorten(gist.removeprefix(_CHOSEN), 400)


def _labelled(name: str, header: str, outline: Outline | None = None) -> str:
    """A value from broken frontmatter, a `Status: accepted` line, or a section of that name."""
    opening = outline.prose(outline.body_start, min(len(outline.lines), 40)) if outline else ""
    label = re.search(rf"(?im)^[ \t>|*_-]*{name}[*_ ]*[:|][*_ ]*(.+)", f"{header}\n{opening}")
    if label:
        return bare(label[1]).strip("\"' |")
    return first_paragraph(outline.text(name)) if outline and name in ("status", "date") else ""


def _fault(text: str | None, header: frontmatter.Frontmatter) -> str:
    if text is None:
        return UNREADABLE
    if not text.strip():
        return "it is empty"
    return f"its frontmatter is invalid: {header.error}" if header.error else ""
