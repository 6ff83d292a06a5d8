"""Reads decision records, Byway's and a team's. The records are the truth; indexes are not read."""

import contextlib
import json
import posixpath
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from byway.core.text import one_line
from byway.documents import frontmatter
from byway.documents.decision_files import DOSSIER_FILE, FOLDER, record_files, team_folders
from byway.documents.decision_status import (
    STANDINGS,
    UNKNOWN,
    Standing,
    read_status,
    standing_of,
    stated,
)
from byway.documents.outline import Outline, bare, first_paragraph, items, plain
from byway.documents.tree import FileTree, join

UNREADABLE = "it is unreadable, over 2 MB, or a link out of the project"
NOT_EVALUATED = "Not evaluated"
REVISIT = "Revisit it if"

_GIST_LENGTH = 400
_PAPERS = re.compile(rf"Working papers: .*?{re.escape(FOLDER)}/([^/\s]+)/")
_OUTCOME_HEADINGS: dict[Standing, tuple[str, ...]] = {
    "closed": ("reason", "why closed", "resolved", "decision outcome", "decision"),
    "deferred": ("resume when", "what would be needed to resume"),
}
_DECISION_HEADINGS = ("decision", "decision outcome", "decisions", "proposed solution", "what")
_CHOSEN = "Chosen approach: "
_DATE = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)|^(20\d\d)([01]\d)([0-3]\d)-")
_TITLE_PREFIX = re.compile(
    r"^(?:A?DR[- ]?\d+|A?DR(?=\s*[:—–]| -)|\d+(?=\s*[.:—–-]))\s*[.:—–-]*\s*", re.I
)
_TITLE_SUFFIX = re.compile(r"\s+(?:—|–|--?)\s+(?:(?:re-)?deferred|closed)\b.*", re.I)


@dataclass(frozen=True, kw_only=True)
class Decision:
    """The version of a decision that stands now.

    `status` is the word in the file, and `standing` what it means. `outcome` is what was chosen,
    why the topic is closed, or when to resume. `fault` says what could not be read. A single
    file's `papers` is the folder in `.decisions/` where it was worked out, if there is one.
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
    papers: str = ""
    superseded_by: str = ""
    fault: str = ""
    outline: Outline = field(repr=False, compare=False)

    @property
    def in_own_folder(self) -> bool:
        """False for a single file in another tool's layout, which stays as it is."""
        return posixpath.dirname(self.path) == f"{FOLDER}/{self.slug}"

    @property
    def in_team_folder(self) -> bool:
        return not self.path.startswith(f"{FOLDER}/")

    @property
    def marked_unevaluated(self) -> bool:
        """Written down by `byway decisions record`."""
        return any(line.startswith(f"**{NOT_EVALUATED}.**") for line in self.outline.lines)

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
        text = self.outline.text("conditions for revision", "conditions for reopening")
        among_consequences = self.outline.text("consequences").partition(f"{REVISIT}:\n\n")[2]
        return items(text or among_consequences.partition("\n\n")[0])

    @property
    def whole_title(self) -> str:
        """A long problem is cut short in the heading of Byway's own record."""
        return self.problem if self.title.endswith("…") else self.title

    @property
    def question(self) -> str:
        """The problem without its answer, which the title of a record with papers includes."""
        context = first_paragraph(self.outline.text("context")) if self.papers else ""
        return context or self.problem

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
    found = [read_versions(tree, slug, paths) for slug, paths in record_files(root).items()]
    # What was worked out in a folder of Byway's, and then written as a team's record, is one.
    moved = {each.papers for each in found}
    found = [
        replace(each, superseded_by=_successor(each, found)) if each.superseded_by else each
        for each in found
        if each.in_team_folder
        or each.slug not in moved
        or (each.is_recorded and each.standing != "superseded")
    ]
    found.sort(key=lambda decision: decision.date, reverse=True)
    return sorted(found, key=lambda decision: STANDINGS.index(decision.standing))


def read_decision(root: Path, slug: str) -> Decision | None:
    paths = record_files(root).get(slug)
    return None if paths is None else read_versions(FileTree(root), slug, paths)


def settled(root: Path) -> list[Decision]:
    return [each for each in read_decisions(root) if each.is_settled]


def unresolved(decision: Decision, decisions: list[Decision]) -> list[str]:
    """The dependencies that are not yet confirmed or closed."""
    done = {name for each in decisions if each.is_settled for name in (each.slug, each.papers)}
    return [slug for slug in decision.depends_on if slug not in done]


def standing_now(decision: Decision, decisions: list[Decision]) -> Decision:
    """The last in a line of records that supersede each other."""
    others = {each.slug: each for each in decisions}
    while successor := others.pop(decision.superseded_by, None):
        decision = successor
    return decision


def date_in(value: object) -> str:
    """The first year-month-day in a value, as ISO text."""
    found = _DATE.search(str(value))
    return "-".join(f"{part:0>2}" for part in found.groups() if part) if found else ""


def texts_in(value: object) -> tuple[str, ...]:
    """A frontmatter list, even one written as a single comma-separated value."""
    if isinstance(value, str):
        value = value.strip("[]").split(",")
    values = value if isinstance(value, list) else []
    texts = (str(each).strip(" \"'") for each in values if isinstance(each, str | int))
    return tuple(text for text in texts if text)


def read_versions(tree: FileTree, slug: str, paths: list[str]) -> Decision:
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
    problem = first_paragraph(outline.text("problem statement"))
    return Decision(
        slug=slug,
        title=slug,
        problem=problem or one_line(str(dossier.get("problem") or slug)),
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

    def lines(name: str) -> dict[int, str]:
        in_header = fields.get(name) or _labelled(name, header.raw or "")
        return {0: str(in_header)} if in_header else stated(outline, name)

    def value(name: str) -> str:
        return next(iter(lines(name).values()), "")

    single_file = posixpath.dirname(path) != f"{FOLDER}/{slug}"
    word, successor = read_status(lines("status"))
    if word == UNKNOWN and single_file and _needs_no_status(tree, path, outline):
        word = "accepted"
    standing = standing_of(word)
    successor = str(fields.get("superseded_by") or successor)
    title = _TITLE_SUFFIX.sub("", _TITLE_PREFIX.sub("", plain(outline.title or value("title"))))
    if title.casefold().endswith(("overview", "context")) and len(title.split()) <= 2:
        title = ""  # the heading of a first section, in a file that has no title
    title = title or _TITLE_PREFIX.sub("", slug).replace("-", " ")
    papers = _PAPERS.search(text or "") if single_file else None
    problem = first_paragraph(outline.text("problem", "problem statement"))
    outcome = _gist(outline.text(*_OUTCOME_HEADINGS.get(standing, _DECISION_HEADINGS)))
    if word == "rejected" and outcome and not re.search("(?i)reject|ruled out", outcome):
        outcome = f"Rejected: {outcome}"  # the text is still that of the proposal
    version = re.search(r"(?i)/adr-v(\d{1,6})\.md$", path) or re.search(
        r"(\d{1,6})", value("version")
    )
    files = texts_in(fields.get("files"))
    if single_file and not files:
        files = tuple(re.findall(r"(?m)^[-*] `([^`]+)`$", outline.text("files constrained")))
    return Decision(
        slug=slug,
        title=title or slug,
        problem=problem or title or slug,
        status=word,
        standing=standing,
        path=path,
        date=date_in(value("date")) or date_in(slug),
        outcome=outcome,
        version=max(int(version[1]), 1) if version else 1,
        last_reviewed=date_in(fields.get("last_reviewed"))
        or (_last_upheld(tree, slug) if single_file and files else ""),
        files=tuple(name.replace("\\", "/") for name in files),
        papers=unquote(papers[1]) if papers else "",
        superseded_by=successor if standing == "superseded" else "",
        depends_on=texts_in(fields.get("depends_on") or _labelled("depends_on", header.raw or "")),
        fault=_fault(text, header),
        outline=outline,
    )


def _needs_no_status(tree: FileTree, path: str, outline: Outline) -> bool:
    """MADR and log4brains let an accepted record go without one."""
    first = next((each.start for each in outline.sections if each.level > 1), len(outline.lines))
    if re.search(r"(?i)\bstatus\b", outline.prose(outline.body_start, first)):
        return False  # it has one, in a form that was not understood
    return bool(outline.text("decision outcome")) or (
        any(outline.lines) and (posixpath.dirname(path), "log4brains") in team_folders(tree.root)
    )


def _last_upheld(tree: FileTree, slug: str) -> str:
    """A review leaves a single file as it is, so only the log knows of it."""
    log = tree.read(f"{FOLDER}/{slug}/log.md") or ""
    return max(re.findall(r"(?m)^## (\S+) — revisit-confirmed", log), default="")


def _successor(old: Decision, decisions: list[Decision]) -> str:
    """The slug of the record that a status names, by a link, a name or a number."""
    said, folder = old.superseded_by, posixpath.dirname(old.path)
    others = [each for each in decisions if each is not old]
    link = re.search(r"([^\s(<\[\"']+\.md)\b", said.rpartition("](")[2])
    target = link and join(folder, unquote(link[1]))
    words = set(re.split(r"[^\w-]+", said))
    number = re.search(r"(?i)(?:^|\bby\W+)(?:a?dr\W*)?(\d+)\b", said)
    beside = [each for each in others if posixpath.dirname(each.path) == folder]
    for found in (
        [each for each in others if each.path == target],
        [each for each in others if each.slug in words],
        [each for each in beside if number and _number(each.path) == number[1].lstrip("0")],
    ):
        if len(found) == 1:
            return found[0].slug
    return ""


def _number(path: str) -> str | None:
    found = re.search(r"\d+", posixpath.basename(path))
    return found[0].lstrip("0") if found else None


def _gist(text: str) -> str:
    """Whole sentences of the first paragraph, and of the second if the first only leads to it."""
    first, _, rest = text.partition("\n\n")
    gist = first_paragraph(first)
    if gist.startswith(_CHOSEN) and rest and not rest.startswith(">"):
        gist = f"{gist.rstrip('.')}. {first_paragraph(rest)}"
    elif gist.endswith((":", "because")):
        following = items(rest.strip().partition("\n\n")[0])
        listed = (each if each[-1] in ".!?;," else f"{each};" for each in following)
        gist = " ".join([gist, *listed]).removesuffix(";")
    gist = gist.removeprefix(_CHOSEN)
    ends = [found.end() for found in re.finditer(r"(?<!\.\w)[.!?](?= [^a-z])|$", gist)]
    return gist[: max((end for end in ends if end <= _GIST_LENGTH), default=ends[0])]


def _labelled(name: str, header: str) -> str:
    """A value from frontmatter that is not valid YAML."""
    label = re.search(rf"(?im)^[ \t]*{name} *: *(.+)", header)
    return bare(label[1]).strip("\"' ") if label else ""


def _fault(text: str | None, header: frontmatter.Frontmatter) -> str:
    if text is None:
        return UNREADABLE
    if not text.strip():
        return "it is empty"
    return f"its frontmatter is invalid: {header.error}" if header.error else ""
