"""Defending the leader, and the person's questions, challenges and changes before confirming."""

import copy
from typing import Any

import msgspec

from byway.core.errors import Fault, InvalidInput
from byway.decisions import stubs, summary
from byway.decisions.answers import Defence, Move
from byway.decisions.case import Case
from byway.decisions.checklist import thinnest_score
from byway.decisions.dossier import Turn
from byway.decisions.evidence import project_path
from byway.decisions.slugs import slugify
from byway.decisions.steps.step import Facts, Step, by_name, one_of


class Defending(Step[Defence]):
    name = "defence"
    form = Defence
    amendable = True
    instruction = (
        "Make the case for the leader in plain words, for a developer who has not read the "
        "research. This becomes the record once it is confirmed."
    )

    def needed(self, case: Case) -> bool:
        defence = case.dossier.defence
        if defence is None or case.dossier.defended != case.leader.name:
            return True
        return set(defence.why_not) != set(_others(case))

    def facts(self, case: Case) -> Facts:
        matrix = case.dossier.matrix()
        return {
            "Constraints": summary.constraint_lines(case.dossier),
            "Scores": summary.score_lines(matrix),
            "Falsification": summary.falsification_lines(case),
            "For the reflection": [
                f"Least supported score: {thinnest_score(case.dossier, case.leader.name)}",
                f"Last candidate: {matrix.ranking[-1].name}",
            ],
        }

    def start(self, case: Case) -> dict[str, Any]:
        dossier = case.dossier
        same = dossier.defence and dossier.defended == case.leader.name
        before = msgspec.to_builtins(dossier.defence) if same else {}
        reasons = before.get("why_not", {})
        return {**before, "why_not": {name: reasons.get(name, "") for name in _others(case)}}

    def faults(self, case: Case, answer: Defence) -> list[Fault]:
        faults: list[Fault] = []
        field = f"{self.name}.why_not"
        answer.why_not = by_name(answer.why_not, _others(case), field, faults)
        faults += [
            Fault(f"{field}.{n}", "is missing") for n in _others(case) if n not in answer.why_not
        ]
        try:
            answer.files = [project_path(case.tree, path) for path in answer.files]
        except ValueError as error:
            faults.append(Fault(f"{self.name}.files", str(error)))
        for number, each in enumerate(answer.does_not_solve, 1):
            faults += _needs_words(each.concern, f"{self.name}.does_not_solve.{number}.concern")
        return faults

    def apply(self, case: Case, answer: Defence) -> None:
        dossier = case.dossier
        if dossier.defence and not dossier.mark:
            dossier.mark = "REVISED"
        dossier.defence, dossier.defended = answer, case.leader.name
        dossier.first_presented = dossier.first_presented or dossier.defended
        case.log("recommended", f"{dossier.defended} awaits the person's confirmation.")


class Deliberating(Step[Move]):
    name = "deliberation"
    form = Move
    instruction = (
        "The person decides. Record each question, challenge, new fact, change of weights or "
        "tangent here. Only they can end it, with `byway decide confirm`."
    )

    def needed(self, case: Case) -> bool:
        return True

    def facts(self, case: Case) -> Facts:
        return summary.defence(case)

    def start(self, case: Case) -> dict[str, Any]:
        return {"weights": dict(case.dossier.matrix().weights)}

    def faults(self, case: Case, answer: Move) -> list[Fault]:
        faults: list[Fault] = []
        given = by_name(answer.weights, case.dossier.constraints, f"{self.name}.weights", faults)
        before: dict[Any, int] = dict(case.dossier.matrix().weights)
        answer.weights = {d: weight for d, weight in given.items() if weight != before.get(d)}
        if answer.kind == "reweight" and not answer.weights:
            faults.append(Fault(f"{self.name}.weights", "no weight differs from what it is now"))
        if answer.kind == "tangent":
            faults += _needs_words(answer.topic, f"{self.name}.topic")
        for number, each in enumerate(answer.rescore, 1):
            field = f"{self.name}.rescore.{number}"
            each.candidate = one_of(
                each.candidate, case.dossier.scores, f"{field}.candidate", faults
            )
            faults += case.check_evidence(each.candidate, each.to, f"{field}.to")
        return faults

    def apply(self, case: Case, answer: Move) -> None:
        turn = Turn(answer, case.folder.today, case.folder.actor, "")
        if answer.kind == "tangent":
            _capture(case, turn)
        else:
            _reconsider(case, turn)
        case.dossier.turns.append(turn)
        case.notes.append(turn.effect)


def _reconsider(case: Case, turn: Turn) -> None:
    dossier, move, before = case.dossier, turn.move, case.leader.name
    changes = []
    for name, constraint in dossier.constraints.items():
        if move.weights.get(name, constraint.weight) != constraint.weight:
            changes.append(
                f"The weight of {name} went from {constraint.weight} to {move.weights[name]}."
            )
            constraint.weight, constraint.why = move.weights[name], "Set during deliberation."
        if move.dimension == name:
            changes.append(f"The {name} constraint was: {constraint.text.rstrip('.')}.")
            constraint.text = move.constraint
    for each in move.rescore:
        row = dossier.scores[each.candidate]
        old = row[each.dimension].score
        changes.append(f"{each.candidate} on {each.dimension} went from {old} to {each.to.score}.")
        row[each.dimension] = copy.copy(each.to)
    after = dossier.matrix().leader
    if changes:
        dossier.mark = "REWEIGHTED" if move.kind == "reweight" else "REVISED"
    if after is None:
        changes.append("No candidate is left.")
    else:
        changes.append(f"{after.name} {'still' if after.name == before else 'now'} leads.")
    turn.effect = " ".join(changes)


def _capture(case: Case, turn: Turn) -> None:
    move, parent = turn.move, case.dossier.slug
    status = move.disposition or "deferred"
    until = stubs.resume_condition(move.until, case.folder.desk.now())
    turn.tangent_slug = slugify(move.topic)
    context = f"It came up while deciding {parent}."
    reason = f'The person said: "{move.words}"'
    stub = stubs.Stub(turn.tangent_slug, move.topic, status, reason, until, context, parent=parent)
    if stubs.write_unless_known(case.folder, stub):
        turn.effect = f"Recorded as {status}: {turn.tangent_slug}."
    else:
        turn.effect = f"{turn.tangent_slug} has a record already, which is unchanged."
    fields = {
        "During": f"deliberation on {parent}",
        "Topic": move.topic,
        "Disposition": status,
        "User's words": f'"{move.words}"',
        "Resume condition": until or stubs.UNSPECIFIED,
    }
    case.log("tangent-captured", turn.effect, fields)


def _others(case: Case) -> list[str]:
    return [row.name for row in case.dossier.matrix().ranking[1:]]


def _needs_words(text: str, field: str) -> list[Fault]:
    try:
        slugify(text)
    except InvalidInput:
        return [Fault(field, "has no words in it")]
    return []
