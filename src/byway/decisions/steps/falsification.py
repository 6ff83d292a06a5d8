"""The attempt to break the leader. Whoever leads when it is over must have been through it."""

from typing import Any

from byway.core.errors import Fault
from byway.decisions import sensitivity
from byway.decisions.answers import HIGH_MARKS, Dimension, Falsification
from byway.decisions.case import Case
from byway.decisions.dossier import Attack
from byway.decisions.steps.step import Facts, Step, by_name
from byway.decisions.summary import constraint_lines, score_lines

_NOBODY = {"none", "none identified", "n/a"}


class Falsifying(Step[Falsification]):
    name = "falsification"
    form = Falsification
    instruction = (
        "Try to show that the leader is the wrong choice; do not aim for balance. Go back to the "
        "evidence for each high score. All four sections are required."
    )

    def needed(self, case: Case) -> bool:
        leader = case.leader
        attack = case.dossier.attack_on(leader.name)
        return attack is None or any(leader.marks[d] > attack.left_at(d) for d in _high(case))

    def facts(self, case: Case) -> Facts:
        dossier, matrix = case.dossier, case.dossier.matrix()
        claims = [
            f"{dimension} {score.score} ({owner}): {score.note} [{score.evidence}] "
            f"Would be a 2 if: {score.would_be_2_if}"
            for dimension in _high(case)
            for owner in matrix.owners(case.leader.name, dimension)
            for score in [dossier.scores[owner][dimension]]
        ]
        return {
            "Constraints": constraint_lines(dossier),
            "Scores": score_lines(matrix),
            "Leader and runner-up": [f"{case.leader.name}, then {matrix.ranking[1].name}"],
            "The leader's high scores": claims,
            "What would flip it": sensitivity.describe(matrix),
        }

    def start(self, case: Case) -> dict[str, Any]:
        return {"challenged_scores": {dimension: {} for dimension in _high(case)}}

    def faults(self, case: Case, answer: Falsification) -> list[Fault]:
        faults: list[Fault] = []
        field = f"{self.name}.challenged_scores"
        answer.challenged_scores = by_name(
            answer.challenged_scores, case.leader.marks, field, faults
        )
        for dimension, mark in case.leader.marks.items():
            challenge = answer.challenged_scores.get(dimension)
            if challenge is None and mark in HIGH_MARKS:
                faults.append(
                    Fault(f"{field}.{dimension}", f"a score of {mark} must be challenged")
                )
            elif challenge and (challenge.new_score or 0) >= mark:
                faults.append(Fault(f"{field}.{dimension}.new_score", f"must be lower than {mark}"))
        missing = answer.missing_candidates
        missing.names = [n for n in missing.names if n.casefold().rstrip(".") not in _NOBODY]
        return faults

    def apply(self, case: Case, answer: Falsification) -> None:
        dossier, matrix, leader = case.dossier, case.dossier.matrix(), case.leader
        dossier.attacks.append(
            Attack(leader.name, matrix.ranking[1].name, dict(leader.marks), answer)
        )
        weakened = []
        for dimension in leader.marks:
            challenge = answer.challenged_scores.get(dimension)
            if challenge and challenge.new_score:
                weakened.append(f"{dimension} {leader.marks[dimension]} to {challenge.new_score}")
                for owner in matrix.owners(leader.name, dimension):
                    score = dossier.scores[owner][dimension]
                    score.score = min(score.score, challenge.new_score)
                    score.note += f" Weakened by falsification: {challenge.evidence_against}"
        # From here on, a changed score or weight does not reopen the earlier offers.
        dossier.waived = sorted(
            {*dossier.waived, "composites", "thin-coverage"} - {"missing-candidates"}
        )
        after = dossier.matrix().leader
        outcome = "It still leads."
        if after is None or after.name != leader.name:
            dossier.mark = "REVISED"
            outcome = f"{after.name} now leads." if after else "No candidate is left."
        summary = (
            f"{leader.name} was challenged. Weakened: {', '.join(weakened) or 'nothing'}. {outcome}"
        )
        case.log("falsified", summary)
        case.notes.append(summary)


def _high(case: Case) -> list[Dimension]:
    return [dimension for dimension, mark in case.leader.marks.items() if mark in HIGH_MARKS]
