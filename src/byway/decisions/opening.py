"""Starting a decision, taking one up again, and dropping one."""

import contextlib
from itertools import count
from typing import Literal

from byway.core.errors import Refused
from byway.core.keywords import topic_words
from byway.core.text import one_line
from byway.decisions import slugs
from byway.decisions.case import PAPERS, Case
from byway.decisions.dossier import Dossier
from byway.decisions.files import knowledge_index
from byway.decisions.files.decision_index import IN_PROGRESS, Entry, MasterIndex
from byway.decisions.files.folder import DecisionFolder, next_version
from byway.documents.decision_files import DOSSIER_FILE, FOLDER, record_files
from byway.documents.decision_records import Decision, read_decisions, standing_now

Relation = Literal["revision", "new"]
MOST_KEYWORDS = 5


class AlreadyRecorded(Refused):
    """The problem has a record, so the caller must say whether this is a revision of it."""

    def __init__(self, old: Decision) -> None:
        super().__init__(
            f"{old.slug} is {old.status} already ({old.date or 'undated'}): {old.outcome}",
            "Pass --revise to reconsider it, or --new if this is a different problem.",
        )


def begin(folder: DecisionFolder, problem: str, relation: Relation | None = None) -> Case:
    """Open a dossier, or resume the one that this problem has. The caller holds the lock."""
    problem = one_line(problem)
    slug = slugs.slugify(problem)
    decisions = read_decisions(folder.root)
    named = slugs.same_problem(decisions, problem)
    old = named and standing_now(named, decisions)
    if old and relation == "new":
        taken = record_files(folder.root)
        slug = next(name for n in count(2) if (name := f"{slug}-{n}") not in taken)
        old = None
    elif old:
        slug = old.slug
    elif relation is None and problem == slug:  # the start of a slug, rather than a problem
        begun = [name for name in folder.under_way() if name.startswith(slug)]
        slug = begun[0] if len(begun) == 1 else slug
    if slug in folder.under_way():
        return _listed(Case(folder, folder.load(slug)))
    if old is None and relation == "revision":
        raise Refused(f"There is no decision {slug} to revise.", "Leave out --revise to start one.")
    if old and old.is_recorded and relation is None and not _is_taken_up(old, problem):
        raise AlreadyRecorded(old)

    named_by_slug = named is not None and slugs.slugify(problem) == slugs.slugify(named.slug)
    topic = f"{old.slug} {old.title} {old.problem}" if old else problem
    if old and old.in_team_folder:  # its slug starts with a number
        topic = old.question
    dossier = Dossier(
        slug=slug,
        problem=old.question if old and named_by_slug else problem,
        started=folder.today,
        suffix=_free_suffix(folder, slug, old),
        keywords=topic_words(topic, MOST_KEYWORDS),
    )
    case = Case(folder, dossier)
    knowledge_index.set_up(folder.root)
    if old and old.is_settled:
        case.notes.append(f"It was {old.status} on {old.date}. That stands until you confirm anew.")
        case.log("revision-started", f"Version {old.version} ({old.status}) is being reconsidered.")
    folder.save(dossier)
    return _listed(case)


def discard(case: Case) -> None:
    """Drop a dossier and the papers that it wrote. A record and its log stay."""
    folder, slug = case.folder, case.dossier.slug
    index = MasterIndex(folder.root)
    rows = (each for each in index.rows("draft") if each.slug == slug)
    index.retire([each for each in rows if each.table.cell(each.row, "status") == IN_PROGRESS])
    index.save()
    for kind in PAPERS:
        folder.remove(slug, case.paper(kind))
    if case.record or case.dossier.suffix:
        case.log("evaluation-abandoned", "Nothing was decided.")
    else:
        folder.remove(slug, "log.md")
    folder.remove(slug, DOSSIER_FILE)
    with contextlib.suppress(OSError):
        (folder.root / FOLDER / slug).rmdir()
    case.ended = True


def _is_taken_up(old: Decision, problem: str) -> bool:
    """Naming an open topic by its slug can only mean that its time has come."""
    return old.standing in ("deferred", "draft") and problem == old.slug


def _free_suffix(folder: DecisionFolder, slug: str, old: Decision | None) -> str:
    """Papers that are there already belong to an earlier version, and are not overwritten."""
    suffixes = (f"-v{number}" for number in count(max(next_version(old)[0], 2)))
    suffix = next(suffixes) if old and old.standing == "confirmed" else ""
    while any(folder.exists(slug, f"{kind}{suffix}.md") for kind in PAPERS):
        suffix = next(suffixes)
    return suffix


def _listed(case: Case) -> Case:
    dossier = case.dossier
    if dossier.confirmation is None:
        case.folder.list_in_index(Entry(dossier.slug, case.title, dossier.started, "draft"))
    return case
