"""The person's confirmation, and the files that follow from it."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote

from byway.core.actors import require_person
from byway.core.errors import Fault, InvalidInput, Refused
from byway.core.text import did_you_mean, one_line, shorten
from byway.decisions import card, checklist, slugs, stubs, summary
from byway.decisions.case import Case
from byway.decisions.dossier import Confirmation, Dossier
from byway.decisions.files import planned_work, problem_index, team_records
from byway.decisions.files.decision_index import Entry, MasterIndex
from byway.decisions.files.folder import DecisionFolder, entry_for, next_version
from byway.decisions.files.templating import link, render
from byway.decisions.steps import LAST, next_step
from byway.documents.decision_files import DOSSIER_FILE
from byway.documents.decision_records import Decision, read_decisions
from byway.documents.outline import as_line
from byway.inbox.desk import Desk

STUB_SLUG_WORDS = 5


@dataclass(frozen=True)
class Confirmed:
    """`deferred` are stubs made for what is not solved; `skipped` had a record already."""

    slug: str
    path: str
    version: int
    chosen: str
    deferred: list[str]
    skipped: list[str]
    paused_features: list[str]
    warnings: list[str]


def confirm(
    desk: Desk,
    name: str,
    *,
    words: str = "",
    override: str = "",
    reason: str = "",
    expect: str = "",
) -> Confirmed:
    """Write the record. After a crash, calling it again finishes what was confirmed then."""
    require_person(desk.actor, "confirm a decision")
    folder = DecisionFolder(desk)
    with folder.lock():
        case = Case.open(folder, name)
        dossier = case.dossier
        require_ready(case)
        card.require_personal_accept(desk, dossier.slug)
        if dossier.confirmation is None:
            case.require_digest(expect)
            chosen = choice(case, override, reason)
            version, file = next_version(case.record)
            overridden = chosen != case.leader.name
            dossier.confirmation = Confirmation(
                date=folder.today,
                actor=folder.actor,
                words=one_line(words or ("" if overridden else reason)),
                chosen=chosen,
                number=_next_number(case),
                version=version,
                file=file,
                override_reason=reason.strip() if overridden else "",
            )
            folder.save(dossier)
        folder.today = dossier.confirmation.date
        result = _publish(case, dossier.confirmation)
        overruled = dossier.confirmation.override_reason
        card.settle(case, result.path, overruled and f"Chose {result.chosen}: {overruled}")
        folder.remove(dossier.slug, DOSSIER_FILE)
    return result


def require_ready(case: Case) -> None:
    """Every step is answered, and the evidence is still where it was."""
    slug, step = case.dossier.slug, next_step(case)
    if step is not LAST:
        raise Refused(
            f"{slug} cannot be confirmed, since `{step.name}` is still open.",
            f"`byway decide next {slug}` says what that step needs.",
        )
    faults: list[Fault] = []
    for name, row in ({} if case.dossier.confirmation else case.dossier.scores).items():
        for dimension, score in row.items():
            faults += case.check_evidence(name, score, f"{name}.{dimension}")
    if faults:
        raise Refused(
            "\n  ".join(["Some evidence no longer holds:", *map(str, faults)]),
            f"Restore it, or score again with `byway decide answer {slug} --amend`.",
        )


def choice(case: Case, override: str, reason: str) -> str:
    """The leader, or the approach that the person prefers, scored or not."""
    override = one_line(override)
    names = [row.name for row in case.dossier.matrix().ranking]
    chosen = next((n for n in names if n.casefold() == override.casefold()), override) or names[0]
    if chosen not in names and (hint := did_you_mean(chosen, names)):
        raise InvalidInput(
            f"No candidate is called {chosen!r}.{hint}",
            "Give its name in full, or describe another approach in a few more words.",
        )
    if chosen != names[0] and not reason.strip():
        raise InvalidInput("An override needs a reason.", "Give one; it goes into the record.")
    return chosen


def _publish(case: Case, consent: Confirmation) -> Confirmed:
    folder, dossier = case.folder, case.dossier
    assert dossier.defence is not None
    papers = case.write_papers()
    record = _write_for_team(case, consent) or _write_own(case, consent)

    revises = consent.file != "adr.md" or (case.record and case.record.in_team_folder)
    event = "revision-confirmed" if revises else "decision-confirmed"
    written = record.path if record.in_team_folder else consent.file
    values = {"dossier": dossier, "consent": consent, "event": event, "written": written}
    folder.log_once(dossier.slug, render("log-confirmed", case=case, **values))
    made = _defer_unsolved(case)

    if record.in_team_folder:
        folder.unlist(dossier.slug)
    index = MasterIndex(folder.root)
    if record.in_own_folder:
        gist = f"{consent.chosen}: {consent.override_reason or dossier.defence.summary}"
        index.put(Entry(record.slug, record.title, record.date, "confirmed", gist))
    warning = index.trim()
    index.save()

    items = checklist.answers(case, record, index, made)
    checks = case.paper("checklist")
    folder.write(dossier.slug, checks, render("checklist", dossier=dossier, items=items))
    papers[checks] = "Quality checks"
    if record.in_own_folder:
        rows = _source_rows(dossier, consent.chosen), _tangent_rows(dossier)
        problem_index.update(folder.root, record, record.date, event, papers.items(), *rows)
    return Confirmed(
        slug=record.slug,
        path=record.path,
        version=record.version,
        chosen=consent.chosen,
        deferred=[slug for slug, created in made.items() if created],
        skipped=[slug for slug, created in made.items() if not created],
        paused_features=planned_work.paused_features(case.tree),
        warnings=[warning] if warning else [],
    )


def _write_own(case: Case, consent: Confirmation) -> Decision:
    folder, dossier, old = case.folder, case.dossier, case.record
    if old and old.version >= consent.version:
        return folder.mark_earlier(old)  # written by a run that was cut short
    if old and old.standing == "confirmed":
        index = MasterIndex(folder.root)
        why = f"Replaced by {consent.chosen}"
        index.note_superseded(entry_for(old), f"{dossier.slug}/{consent.file}", why)
        index.save()
    text = render("adr", case=case, dossier=dossier, consent=consent, old=_kept_as(old, consent))
    return folder.publish(dossier.slug, consent.file, consent.version, text)


def _write_for_team(case: Case, consent: Confirmation) -> Decision | None:
    """The team's next record, unless a run that was cut short wrote it. None without a team's."""
    folder, old = case.folder, case.record
    if (team := team_records.destination(folder.root, old)) is None:
        return None
    link = f"/{quote(case.dossier.slug)}/{case.paper('evaluation')})"
    written = (
        each
        for each in read_decisions(folder.root)
        if each.papers == case.dossier.slug and any(link in line for line in each.outline.lines)
    )
    record = next(written, None) or team_records.write(
        folder.root, team, summary.for_team(case, consent), folder.today, old
    )
    if old:
        folder.supersede(old, record)
    return record


def _defer_unsolved(case: Case) -> dict[str, bool]:
    parent, defence = case.dossier.slug, case.dossier.defence
    made: dict[str, bool] = {}
    for each in defence.does_not_solve if defence else []:
        slug = slugs.slugify(each.concern, STUB_SLUG_WORDS)
        if slug in made:  # two concerns that start alike
            slug = slugs.slugify(each.concern)
        stub = stubs.Stub(
            slug,
            each.concern,
            "deferred",
            reason=f"Left out of {parent}. {each.reason}",
            condition=f"{parent} is built and this starts to hold work up.",
            context=f"It was noticed while deciding {parent}: see `.decisions/{parent}/`.",
            parent=parent,
            log_fields={"Parent ADR": parent},
        )
        made[slug] = stubs.write_unless_known(case.folder, stub)
    if created := [slug for slug in made if made[slug]]:
        case.log("out-of-scope-promoted", f"Deferred: {', '.join(created)}.")
    return made


def _source_rows(dossier: Dossier, chosen: str) -> Iterator[list[str]]:
    for each in dossier.candidates:
        if each.source:
            yield [as_line(each.name), dossier.role_of(each.name, chosen), link(each.source)]


def _tangent_rows(dossier: Dossier) -> Iterator[list[str]]:
    for turn in dossier.turns:
        if (move := turn.move).kind == "tangent":
            topic = as_line(shorten(move.topic, 100))
            yield [topic, turn.tangent_slug, str(move.disposition), as_line(move.until)]


def _kept_as(old: Decision | None, consent: Confirmation) -> str | None:
    """Where the superseded version will be, seen from the decision's folder."""
    if old is None:
        return None
    if not old.in_own_folder:
        return f"../../{old.path}"
    name = posixpath.basename(old.path)
    return f"adr-v{old.version}.md" if name.casefold() == consent.file else name


def _next_number(case: Case) -> int:
    """A revision keeps its number. Otherwise it is one past every number, and every record."""
    numbers = {}
    for decision in case.survey.decisions:
        if found := re.match(r"A?DR-(\d{1,6})", decision.outline.title):
            numbers[decision.slug] = int(found[1])
    confirmed = sum(each.standing == "confirmed" for each in case.survey.decisions)
    return numbers.get(case.dossier.slug) or max([confirmed, *numbers.values()]) + 1
