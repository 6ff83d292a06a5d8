"""Takes a person through a decision at the terminal. No model is involved."""

from typing import Any

import click

from byway.cli.architect import prompts, report
from byway.cli.context import report_error
from byway.core.errors import Fault, InvalidInput
from byway.decisions import confirmation, engine
from byway.decisions.case import Case
from byway.decisions.forms import shape_of
from byway.decisions.steps import LAST, next_step
from byway.inbox.desk import Desk

_FROM_THE_MENU = [f"{LAST.name}.kind"]
_MOVES = ("question", "challenge", "information", "reweight", "tangent")


def converse(desk: Desk, case: Case) -> None:
    """Each step is saved as it is answered, so stopping loses at most the current one."""
    try:
        _converse(desk, case)
    except click.Abort:
        click.echo("\nFinished steps are saved. `byway decide` lists what is under way.", err=True)
        raise


def _converse(desk: Desk, case: Case) -> None:
    shown = None
    while (need := engine.need(case)).worksheet:
        step = next_step(case)
        standing = (need.step, case.session.matrix(), case.session.mark)
        if step is LAST and standing == shown:
            report.paragraph(" ".join(need.notes))
        else:
            report.print_step(need)
        shown, start = standing, step.start(case)
        if step is LAST:
            move = prompts.choose(
                "Your decision", ["confirm", "override", *_MOVES, "later"], "later"
            )
            if move == "later" or (move not in _MOVES and _confirm(desk, need, move == "override")):
                return
            if move not in _MOVES:
                continue
            start = {**start, "kind": move}
        elif step.name == "scores":
            start = dict([next(iter(start.items()))])  # saved one candidate at a time
        case = _answer(desk, need, step.form, start)
    report.print_step(need)


def _answer(desk: Desk, need: engine.Need, form: Any, given: Any) -> Case:
    faults: list[Fault] = []
    while True:
        given = prompts.Interview(faults, _FROM_THE_MENU).fill(shape_of(form), need.step, "", given)
        try:
            return engine.answer(desk, need.slug, {need.step: given}, expect=need.digest)
        except InvalidInput as error:
            if not error.faults:
                raise
            report_error(error)
            faults = error.faults


def _confirm(desk: Desk, need: engine.Need, overriding: bool) -> bool:
    override = prompts.ask("Which approach instead?") if overriding else ""
    if overriding and not override:
        return False
    reason = prompts.ask("Why? It goes into the record", "not stated") if overriding else ""
    try:
        result = confirmation.confirm(
            desk, need.slug, override=override, reason=reason, expect=need.digest
        )
    except InvalidInput as error:
        report_error(error)
        return False
    report.print_confirmed(result, as_json=False)
    return True
