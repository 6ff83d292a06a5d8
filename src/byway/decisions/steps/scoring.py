"""Scoring each candidate against evidence, and combining candidates that complement each other."""

from typing import Any

import msgspec

from byway.core.errors import Fault
from byway.decisions import evidence
from byway.decisions.answers import BOTH, GENERAL_KNOWLEDGE, Composites, Scores
from byway.decisions.case import Case
from byway.decisions.steps.step import Facts, Step, one_of
from byway.decisions.summary import constraint_lines, score_lines

MOST_PAIRS = 10


class Scoring(Step[Scores]):
    name = "scores"
    form = Scores
    amendable = True
    instruction = (
        "Score each candidate on each relevant dimension, from its entry if it has one. Name no "
        "winner: Byway does the sums. Each candidate is saved as it is answered."
    )

    def needed(self, case: Case) -> bool:
        return bool(self._waiting(case))

    def facts(self, case: Case) -> Facts:
        sources = []
        for name in self._waiting(case) or case.dossier.scores:
            if source := case.dossier.source_of(name):
                anchors = evidence.anchors(case.tree.read(source) or "")
                sources.append(f"{name}: {source} has {' '.join(f'#{each}' for each in anchors)}")
            else:
                sources.append(f"{name}: no entry; cite a project file or '{GENERAL_KNOWLEDGE}'")
        return {
            "Constraints": constraint_lines(case.dossier),
            "Evidence (#heading alone means the candidate's entry)": sources,
            "Decisions that predate newer entries": case.earlier.outdated(),
        }

    def start(self, case: Case) -> dict[str, Any]:
        given = dict(msgspec.to_builtins(case.dossier.scores))
        return {name: given.get(name, {}) for name in self._waiting(case)} or given

    def faults(self, case: Case, answer: Scores) -> list[Fault]:
        faults = [] if answer else [Fault(self.name, "no candidate is scored")]
        for given in list(answer):
            field = f"{self.name}.{given}"
            name = one_of(given, case.dossier.loaded, field, faults)
            answer[name] = answer.pop(given)
            for dimension, score in answer[name].items():
                faults += case.check_evidence(name, score, f"{field}.{dimension}")
        return faults

    def apply(self, case: Case, answer: Scores) -> None:
        if again := [name for name in answer if name in case.dossier.scores]:
            case.log("scores-amended", f"Scored again: {', '.join(again)}.")
        case.dossier.scores.update(answer)

    def _waiting(self, case: Case) -> list[str]:
        scored = case.dossier.matrix().singles
        return sorted((n for n in case.dossier.loaded if n not in scored), key=str.casefold)


class Combining(Step[Composites]):
    name = "composites"
    form = Composites
    instruction = (
        "No single candidate is strong on every top priority. Include a pair only if a clear "
        "rule divides the work; it takes each score from the component that handles it."
    )

    def needed(self, case: Case) -> bool:
        dossier = case.dossier
        return self.name not in dossier.waived and bool(dossier.matrix().complementary_pairs())

    def facts(self, case: Case) -> Facts:
        pairs = case.dossier.matrix().complementary_pairs()[:MOST_PAIRS]
        return {
            "Scores": sorted(score_lines(case.dossier.matrix())),
            "Pairs with different strengths": [" + ".join(pair) for pair in pairs],
        }

    def faults(self, case: Case, answer: Composites) -> list[Fault]:
        faults: list[Fault] = []
        taken = {each.name for each in case.dossier.candidates}
        for number, each in enumerate(answer, 1):
            field = f"{self.name}.{number}"
            scored = case.dossier.scores
            each.components = [
                one_of(n, scored, f"{field}.components", faults) for n in each.components
            ]
            handlers = [*each.components, BOTH]
            each.handled_by = {
                dimension: one_of(name, handlers, f"{field}.handled_by.{dimension}", faults)
                for dimension, name in each.handled_by.items()
            }
            used = set(each.handled_by.values())
            if len(set(each.components)) < 2 or (len(used) < 2 and BOTH not in used):
                faults.append(Fault(f"{field}.handled_by", "two components must share the work"))
            if each.name in taken:
                faults.append(Fault(f"{field}.components", f"{each.name} is listed already"))
            taken.add(each.name)
        return faults

    def apply(self, case: Case, answer: Composites) -> None:
        dossier = case.dossier
        fresh = {each.name for each in answer}
        dossier.composites = [c for c in dossier.composites if c.name not in fresh] + answer
        dossier.waived.append(self.name)
