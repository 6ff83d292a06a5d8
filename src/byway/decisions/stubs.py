"""Decisions that are recorded without being evaluated: deferred for later, or closed for good."""

import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from byway.core.actors import require_person
from byway.core.clock import parse_when
from byway.core.errors import InvalidInput, Refused
from byway.core.text import one_line, shorten
from byway.decisions import card, slugs
from byway.decisions.files import problem_index
from byway.decisions.files.decision_index import MasterIndex
from byway.decisions.files.folder import DecisionFolder, entry_for, next_version
from byway.decisions.files.templating import render
from byway.documents.decision_files import DOSSIER_FILE, FOLDER
from byway.documents.decision_records import Decision, read_decision, read_decisions
from byway.documents.decision_status import Standing
from byway.documents.outline import as_block
from byway.documents.page import Page, confined
from byway.inbox.desk import Desk

UNSPECIFIED = "not specified"
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}


@dataclass(frozen=True)
class Stub:
    """`condition` says when to resume a deferred topic, or what would reopen a closed one."""

    slug: str
    problem: str
    status: Standing
    reason: str = ""
    condition: str = ""
    context: str = ""
    depends_on: Sequence[str] = ()
    parent: str = ""
    log_fields: Mapping[str, str] = field(default_factory=dict)


def defer(
    desk: Desk, problem: str, until: str = "", reason: str = "", depends_on: Sequence[str] = ()
) -> Decision:
    """Park a problem, or give one that is parked a new condition."""
    folder = DecisionFolder(desk)
    problem, reason = one_line(problem), one_line(reason)
    until = resume_condition(until, desk.now())
    with folder.lock():
        decisions = read_decisions(folder.root)
        needs = [slugs.find(decisions, name).slug for name in depends_on]
        old = slugs.same_problem(decisions, problem)
        _require_changeable(old, "deferred")
        if old and old.slug in needs:
            raise InvalidInput(f"{old.slug} cannot depend on itself.", "Name another decision.")
        if old and old.standing == "closed":
            require_person(desk.actor, "reopen a closed topic")
        if old:
            card.withdraw(desk, old.slug)
        if old and old.standing == "deferred" and old.in_own_folder:
            return update_deferral(folder, old, until, reason, needs)
        slug, problem = (old.slug, old.problem) if old else (slugs.slugify(problem), problem)
        return write(folder, Stub(slug, problem, "deferred", reason, until, depends_on=needs))


def close(desk: Desk, problem: str, reason: str = "", reopen_if: str = "") -> Decision:
    """Rule a topic out, so that it is not raised again."""
    require_person(desk.actor, "rule a topic out")
    folder = DecisionFolder(desk)
    problem, reason = one_line(problem), one_line(reason)
    condition = one_line(reopen_if)
    with folder.lock():
        old = slugs.same_problem(read_decisions(folder.root), problem)
        _require_changeable(old, "closed")
        if old and old.standing == "closed" and reason in ("", old.outcome) and not condition:
            return announce(folder, old, "closed") if old.in_own_folder else old
        slug, problem = (old.slug, old.problem) if old else (slugs.slugify(problem), problem)
        closed = write(folder, Stub(slug, problem, "closed", reason, condition))
        folder.remove(slug, DOSSIER_FILE)
    card.withdraw(desk, slug)
    return closed


def delete(desk: Desk, slug: str) -> None:
    """Remove a deferred topic's folder and its row."""
    require_person(desk.actor, "delete a deferred topic")
    folder = DecisionFolder(desk)
    with folder.lock():
        decision = read_decision(folder.root, slug)  # it may have been decided since it was shown
        if decision is None or decision.standing != "deferred" or not decision.in_own_folder:
            raise Refused(f"{slug} is not a deferred stub.", "Only those can be deleted.")
        index = MasterIndex(folder.root)
        index.page.remove([each.row for each in index.rows() if each.slug == slug])
        index.save()
        shutil.rmtree(confined(folder.root, f"{FOLDER}/{slug}"))
    card.withdraw(desk, slug)


def write(folder: DecisionFolder, stub: Stub) -> Decision:
    """The log, the record, then its indexes. The caller holds the lock."""
    old = read_decision(folder.root, stub.slug)
    version, name = next_version(old)
    title = old.title if old and old.is_recorded else shorten(stub.problem, 100)
    text = render(stub.status, stub=stub, title=title, date=folder.today, version=version)
    if stub.status == "deferred":
        summary = f"Set aside. Resume when: {stub.condition or UNSPECIFIED}"
    else:
        summary = f"Ruled out. Reason: {stub.reason or UNSPECIFIED}"
    folder.log(stub.slug, stub.status, summary, stub.log_fields)
    decision = folder.publish(stub.slug, name, version, text)
    return announce(folder, decision, stub.status, stub.parent)


def write_unless_known(folder: DecisionFolder, stub: Stub) -> bool:
    """Record a by-product of another decision. False if the slug is someone else's already."""
    old = read_decision(folder.root, stub.slug)
    if old is None:
        write(folder, stub)
    elif stub.context and as_block(stub.context) in "\n".join(old.outline.lines):
        announce(folder, old, stub.status, stub.parent)  # ours, from a run that was cut short
    else:
        return False
    return True


def update_deferral(
    folder: DecisionFolder, old: Decision, until: str, reason: str = "", needs: Sequence[str] = ()
) -> Decision:
    """Edit a deferral in place. The log keeps what it said before."""
    page = Page(folder.root, old.path)
    changes = {"Resume When": until, "Why Deferred": reason}
    before = {f"{title} was": old.outline.text(title) for title in changes if changes[title]}
    for title, text in changes.items():
        section = page.outline.find(title)
        if text and section:
            page.splice(section.start + 1, section.end, [as_block(text), ""])
        elif text:
            page.append(f"## {title}\n{as_block(text)}")
    if needs:
        page.set_fields(depends_on=list(dict.fromkeys([*old.depends_on, *needs])))
    if page.text == "\n".join(old.outline.lines):
        return announce(folder, old, "deferred")
    folder.log(old.slug, "deferred-updated", f"Resume when: {until or old.outcome}", before)
    page.save()
    updated = read_decision(folder.root, old.slug) or old
    index = MasterIndex(folder.root)
    if any("resume when" in each.table.columns for each in index.rows() if each.slug == old.slug):
        index.put(entry_for(updated))
        index.save()
    return announce(folder, updated, "deferred-updated")


def resume_condition(until: str, now: float) -> str:
    """`2w` becomes a date, which `scan` can watch. Anything else is kept as it was said."""
    until = one_line(until)
    if span := re.fullmatch(r"(?i)(?:in )?(\d{1,4}) ?(day|week|month|year)s?", until):
        until = f"{int(span[1]) * _DAYS_IN[span[2].casefold()]}d"
    if re.fullmatch(r"(?i)tomorrow|\+?\d+ ?(d|days?|w|weeks?)|\d{4}-\d\d-\d\d", until):
        return date.fromtimestamp(parse_when(until, now)).isoformat()
    return until


def announce(folder: DecisionFolder, decision: Decision, event: str, parent: str = "") -> Decision:
    problem_index.update(folder.root, decision, folder.today, event)
    index = MasterIndex(folder.root)
    listed = {each.standing for each in index.rows() if each.slug == decision.slug}
    if listed != {decision.standing} or decision.date == folder.today:
        index.put(entry_for(decision, parent))
        index.save()
    return decision


def _require_changeable(old: Decision | None, verb: str) -> None:
    if old and old.in_team_folder and old.standing != "confirmed":
        raise Refused(
            f"{old.path} is one of your own records, and Byway leaves those as they are.",
            f"Change its status there, or settle it with `byway decide {old.slug} --revise`.",
        )
    if old and old.standing == "confirmed":
        raise Refused(
            f"{old.slug} is a confirmed decision, so it cannot be {verb}.",
            f"Change it with `byway decisions revisit {old.slug}`, or reword the problem.",
        )
