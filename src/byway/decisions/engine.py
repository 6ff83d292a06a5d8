"""Drives a decision: says what is needed next, and takes answers only in order."""

from dataclasses import dataclass, field
from typing import Any

from byway.core.actors import require_person
from byway.core.errors import InvalidInput, Refused
from byway.core.text import did_you_mean
from byway.decisions import card, forms, opening, worksheet
from byway.decisions.case import Case
from byway.decisions.files.folder import DecisionFolder
from byway.decisions.steps import AMENDABLE, COVERAGE, LAST, OPENING, STEPS, next_step
from byway.decisions.steps.step import Facts, Step
from byway.inbox.desk import Desk

STOPPED = "stopped"
PUBLISHING = "publishing"
_TOGETHER = (
    "These are all the questions for the person until there is a recommendation. Read the "
    "sources first, then ask them together, and send the answers in one worksheet."
)
_ON_GAPS = (
    "Where an approach has no entry in the knowledge base, or the scores suggest that a better "
    "one is missing: research it, or go on from general knowledge, with less confidence?"
)
_NAMES = [step.name for step in STEPS]
_BY_FIELD = {forms.field_name(name): name for name in _NAMES}


@dataclass(frozen=True)
class Need:
    """What a decision is waiting for. `worksheet` is the YAML to fill in and send back."""

    slug: str
    problem: str
    step: str
    instruction: str
    facts: Facts = field(default_factory=dict)
    worksheet: str = ""
    notes: list[str] = field(default_factory=list)
    digest: str = ""


def start(desk: Desk, problem: str, relation: opening.Relation | None = None) -> Case:
    folder = DecisionFolder(desk)
    with folder.lock():
        case = opening.begin(folder, problem, relation)
        if case.dossier.defence and not case.dossier.confirmation:
            _update_inbox(case, case.dossier.slug)
    return case


def resume(desk: Desk, name: str) -> Case:
    """Read a dossier. This writes nothing."""
    return Case.open(DecisionFolder(desk), name)


def slugs_under_way(desk: Desk) -> list[str]:
    return DecisionFolder(desk).under_way()


def under_way(desk: Desk) -> list[Case]:
    folder = DecisionFolder(desk)
    return [Case(folder, folder.load(slug)) for slug in folder.under_way()]


def step_name(case: Case) -> str:
    if case.ended:
        return STOPPED
    return PUBLISHING if case.dossier.confirmation else next_step(case).name


def need(case: Case, amend: str = "", *, together: bool = True) -> Need:
    """The next step, or with `amend` an earlier one, filled in with what was said then.

    `together` adds the other opening steps that are open, so that the person is asked only once.
    """
    dossier = case.dossier
    about = (dossier.slug, dossier.statement)
    if case.ended:
        return Need(*about, STOPPED, "Nothing more is needed now.", notes=case.notes)
    if dossier.confirmation:
        return Need(*about, PUBLISHING, str(_interrupted(case)))
    step = _amendable(case, amend) if amend else next_step(case)
    steps, instruction, facts = [step], step.instruction, step.facts(case)
    if together and not dossier.profile:
        steps, instruction, facts = [each for each in OPENING if each.needed(case)], _TOGETHER, {}
        for each in steps:
            facts |= {f"For `{each.name}`": [each.instruction], **each.facts(case)}
        facts["For `on_gaps`"] = [_ON_GAPS, *COVERAGE.gaps(case)]
    facts = {title: lines for title, lines in facts.items() if lines}
    sheet = "".join(worksheet.render(s.name, s.shape(case), s.start(case)) for s in steps)
    return Need(*about, step.name, instruction, facts, sheet, case.notes, dossier.digest())


def answer(
    desk: Desk, name: str, answers: dict[str, Any], *, amend: bool = False, expect: str = ""
) -> Case:
    """Take answers, by step name, for as long as each is the one needed next."""
    waiting = {_step_called(key): value for key, value in answers.items()}
    folder = DecisionFolder(desk)
    with folder.lock():
        case = Case.open(folder, name)
        if case.dossier.confirmation:
            raise _interrupted(case)
        case.require_digest(expect)
        slug = case.dossier.slug
        try:
            if amend:
                _amend(case, waiting)
            else:
                _advance(case, waiting)
        finally:
            _update_inbox(case, slug)
    return case


def abandon(desk: Desk, name: str) -> str:
    require_person(desk.actor, "abandon a decision")
    folder = DecisionFolder(desk)
    with folder.lock():
        case = Case.open(folder, name)
        if case.dossier.confirmation:
            raise _interrupted(case)
        opening.discard(case)
    card.withdraw(desk, case.dossier.slug, card.ABANDONED)
    return case.dossier.slug


def _update_inbox(case: Case, slug: str) -> None:
    """Also after a refusal, since the answers before it were taken."""
    if case.ended or case.dossier.slug != slug or next_step(case) is not LAST:
        card.withdraw(case.folder.desk, slug)
    else:
        card.offer(case)


def _advance(case: Case, waiting: dict[str, Any]) -> None:
    taken, slug, first = [], case.dossier.slug, next(iter(waiting), "")
    for step in OPENING:  # a worksheet may come back with only its first parts filled in
        if step is not next_step(case) and forms.is_blank(waiting.get(step.name, "given")):
            del waiting[step.name]
    while (
        not case.ended and case.dossier.slug == slug and (step := next_step(case)).name in waiting
    ):
        _take(case, step, waiting.pop(step.name))
        taken.append(step.name)
    if (taken and not waiting) or case.ended or case.dossier.slug != slug:
        return
    step = next_step(case)
    if early := [name for name in waiting if _NAMES.index(name) > STEPS.index(step)]:
        saved = f" Saved before it: {', '.join(taken)}." if taken else ""
        raise Refused(
            f"`{early[0]}` cannot be answered yet, since `{step.name}` comes first.{saved}",
            f"`byway decide next {slug}` says what that step needs.",
        )
    if not taken:
        spent = "" if case.dossier.may_research else " All three research rounds are used."
        raise Refused(
            f"`{first}` is not open; the next step is `{step.name}`.{spent}",
            "Answer that one. --amend changes constraints, candidates, scores or defence.",
        )
    case.notes.append(f"Passed over, being answered or not called for: {', '.join(waiting)}.")


def _amend(case: Case, waiting: dict[str, Any]) -> None:
    for name in sorted(waiting, key=_NAMES.index):
        _take(case, _amendable(case, name), waiting[name], amending=True)


def _take(case: Case, step: Step[Any], data: Any, *, amending: bool = False) -> None:
    given = forms.read(step.form, step.shape(case), data, step.name)
    forms.refuse(step.name, list(step.faults(case, given)))
    if amending and case.dossier.defence:
        case.dossier.mark = "REVISED"
    step.apply(case, given)
    if not case.ended:
        while (given := (step := next_step(case)).standing_answer(case)) is not None:
            step.apply(case, given)
        # The dossier goes last: after a crash the step is simply asked again.
        case.write_papers()
        case.folder.save(case.dossier)


def _amendable(case: Case, name: str) -> Step[Any]:
    step, current = STEPS[_NAMES.index(_step_called(name))], next_step(case)
    if not step.amendable:
        raise Refused(f"`{step.name}` cannot be amended.", f"These can: {', '.join(AMENDABLE)}.")
    if current is not LAST and STEPS.index(step) > STEPS.index(current):
        raise Refused(f"`{step.name}` has not been reached.", f"Answer `{current.name}` first.")
    return step


def _step_called(key: object) -> str:
    name = _BY_FIELD.get(forms.field_name(key).replace("defense", "defence"))
    if name is None:
        raise InvalidInput(
            f"There is no step {key!r}.{did_you_mean(str(key), _NAMES)}",
            "Put each answer under its step's name, as the worksheet does.",
        )
    return name


def _interrupted(case: Case) -> Refused:
    return Refused(
        "It was confirmed, but writing its files was interrupted.",
        f"`byway decide confirm {case.dossier.slug}` finishes the job.",
    )
