"""Takes a person through a decision at the terminal. No model is involved."""

from dataclasses import replace
from typing import Any

import click

from byway.cli.architect import prompts, report
from byway.cli.architect.interview import Interview
from byway.cli.messages import report_error
from byway.core.errors import Fault, InvalidInput
from byway.decisions import confirmation, engine
from byway.decisions.answers import COVERS, DIMENSIONS, GENERAL_KNOWLEDGE, UNKNOWN, ResearchChoice
from byway.decisions.case import Case
from byway.decisions.steps import AMENDABLE, LAST, next_step
from byway.decisions.steps.candidates import AllDisqualified
from byway.decisions.steps.step import Step
from byway.inbox.desk import Desk

_NUMBERED = ("constraints", "constraint-check", "candidates", "scores", "falsification", "defence")
_MOVES = ("question", "challenge", "information", "reweight", "tangent")
_MENU = {
    "confirm": "write the record",
    "override": "write it with another approach",
    "amend": "change an earlier answer",
    "question, challenge, information": "log a point; the last two can change scores",
    "reweight": "change the weights",
    "tangent": "defer or close another topic",
    "later": "leave it in the inbox",
}


def converse(desk: Desk, case: Case) -> None:
    """Each step is saved as it is answered, so stopping loses at most the current one."""
    report.paragraph(
        "Ctrl-C stops, and keeps the steps that are finished. Enter takes a [default]."
    )
    try:
        _converse(desk, case)
    except click.Abort:
        click.echo("\nFinished steps are saved. `byway decide` lists what is under way.", err=True)
        raise


def _converse(desk: Desk, case: Case) -> None:
    shown = None
    while (need := engine.need(case, together=False)).worksheet:
        step = next_step(case)
        dossier = case.dossier
        summary = (dossier.matrix(), dossier.profile, dossier.defence) if step is LAST else None
        screen = (need.slug, step, summary)
        if screen == shown:  # only what the last answer did is new
            report.paragraph(" ".join(need.notes))
        elif step is LAST:
            report.print_step(replace(need, instruction="Nothing is settled until you confirm."))
            report.print_facts({"You can": [f"{name}: {does}" for name, does in _MENU.items()]})
        else:
            number = _NUMBERED.index(step.name) + 1 if step.name in _NUMBERED else 0
            report.print_step(need, f"(step {number} of {len(_NUMBERED)})" if number else "")
        shown = screen
        move = _menu(step)
        is_final = move in ("confirm", "override")
        if move == "later" or (is_final and _confirm(desk, need, move)):
            return
        if move == "amend":
            reached = [name for name in AMENDABLE if name != "defence" or step is LAST]
            step = AMENDABLE[prompts.choose("Which", reached)]
        if not is_final:
            case = _answer(desk, case, step, move)
    report.print_step(need)


def _menu(step: Step[Any]) -> str:
    if step is LAST:
        choices = ["confirm", "override", "amend", *_MOVES, "later"]
        return prompts.choose("Your decision", choices, "later")
    if isinstance(step, AllDisqualified):
        return prompts.choose("Next", ("add", "amend", "later"), "add")
    if step.name == "research":
        question = "Continue once each subject is filed or given up, or come back later"
        return prompts.choose(question, ("continue", "later"), "later")
    return ""


def _answer(desk: Desk, case: Case, step: Step[Any], move: str) -> Case:
    dossier = case.dossier
    interview, given = _prepare(case, step, move)
    faults: list[Fault] = []
    while True:
        given = interview.fill(step.shape(case), step.name, given, faults)
        try:
            answers, amend = {step.name: given}, move == "amend"
            return engine.answer(desk, dossier.slug, answers, amend=amend, expect=dossier.digest())
        except InvalidInput as error:
            if not error.faults:
                raise
            report_error(error)
            faults = error.faults


def _prepare(case: Case, step: Step[Any], move: str) -> tuple[Interview, Any]:
    """What need not be asked, and the defaults. A worksheet has none, so an agent must judge."""
    dossier, start = case.dossier, step.start(case)
    stated: dict[str, str] = {name: each.text for name, each in dossier.constraints.items()}
    match step.name:
        case "constraints":
            for each in start["dimensions"].values():
                each["text"] = each["text"] or UNKNOWN
            return Interview({"why", "on_gaps"}, {name: COVERS[name] for name in DIMENSIONS}), start
        case "constraint-check":
            return Interview(), {"complete": [*DIMENSIONS]}
        case "candidates":
            return Interview(() if case.survey.categories else {"source"}), start
        case "scores":
            return _prepare_scores(case, start, stated, amending=move == "amend")
        case "falsification":
            matrix, notes = dossier.matrix(), {}
            for name in (each for each in DIMENSIONS if each in start["challenged_scores"]):
                note = dossier.scores[matrix.owners(case.leader.name, name)[0]][name].note
                start["challenged_scores"][name] = {"evidence_for": note}
                notes[str(name)] = f"{case.leader.marks[name]}, because: {note}"
            return Interview({"evidence_for"}, notes), start
        case LAST.name:
            return Interview({"kind"}), {**start, "kind": move}
    if step.form is ResearchChoice:
        return Interview(), {**(start or {}), "choice": "continue"}
    return Interview(), start


def _prepare_scores(
    case: Case, start: dict[str, Any], stated: dict[str, str], *, amending: bool
) -> tuple[Interview, Any]:
    """One candidate at a time, so that each is saved."""
    names = {name.casefold(): name for name in start}
    name = names[prompts.choose("Whose", [*names])] if amending else next(iter(start))
    if amending or case.dossier.source_of(name):
        return Interview((), stated), {name: start[name]}
    evidence = prompts.ask(f"Evidence for {name} (file#heading or file#L12)", GENERAL_KNOWLEDGE)
    rows = {d: start[name].get(d, {"evidence": evidence}) for d in stated}
    return Interview({"evidence"}, stated), {name: rows}


def _confirm(desk: Desk, need: engine.Need, move: str) -> bool:
    override = reason = ""
    if move == "override":
        if not (override := prompts.ask("Which approach instead?")):
            return False
        reason = prompts.ask("Why? It goes into the record", "not stated")
    try:
        result = confirmation.confirm(
            desk, need.slug, override=override, reason=reason, expect=need.digest
        )
    except InvalidInput as error:
        report_error(error)
        return False
    report.print_confirmed(result, as_json=False)
    return True
