"""Framing the problem: dependencies, scope, constraints and the hunt for missing constraints."""

import re
from typing import Any

import msgspec

from byway.core.errors import Fault
from byway.core.shapes import Shape, shape_of
from byway.core.text import plural
from byway.decisions.answers import (
    COVERS,
    DIMENSIONS,
    ConstraintCheck,
    DependencyChoice,
    Profile,
    ScopeChoice,
)
from byway.decisions.case import Case
from byway.decisions.evidence import project_path
from byway.decisions.files.templating import CONSTRAINT_HEADINGS
from byway.decisions.opening import begin, discard
from byway.decisions.steps.step import Facts, Step
from byway.documents.decision_files import FOLDER
from byway.documents.decision_records import unresolved
from byway.documents.outline import Outline, plain

_NO_REASON = re.compile(r"(?i)\W*(?:irrelevant|not (?:relevant|applicable)|n/?a|none|)\W*")


class Dependencies(Step[DependencyChoice]):
    name = "dependencies"
    form = DependencyChoice
    instruction = "This rests on decisions that are still open, and could clash with them later."

    def needed(self, case: Case) -> bool:
        dossier = case.dossier
        return not (dossier.profile or self.name in dossier.waived) and bool(self._open(case))

    def facts(self, case: Case) -> Facts:
        return {"Still open": self._open(case)}

    def apply(self, case: Case, answer: DependencyChoice) -> None:
        waiting = self._open(case)
        if answer.choice == "proceed":
            case.dossier.waived.append(self.name)
            case.log("dependency-waived", f"Evaluated ahead of {', '.join(waiting)}.")
            return
        discard(case)
        case.notes.append(f"Left {case.dossier.slug} as it was.")
        if answer.choice == "switch":
            known = {each.slug: each for each in case.survey.decisions}.get(waiting[0])
            case.become(begin(case.folder, waiting[0], "revision" if known else None))

    def _open(self, case: Case) -> list[str]:
        record = case.record
        return unresolved(record, case.survey.decisions) if record and record.depends_on else []


class Scope(Step[ScopeChoice]):
    name = "scope"
    form = ScopeChoice
    instruction = "These specs and decisions touch the same concepts. Do they belong in the scope?"

    def needed(self, case: Case) -> bool:
        return not (case.dossier.scope or case.dossier.profile) and bool(case.survey.references)

    def facts(self, case: Case) -> Facts:
        return {
            "Keywords": [", ".join(case.dossier.keywords)],
            "Cross-references": [str(each) for each in case.survey.references],
        }

    def apply(self, case: Case, answer: ScopeChoice) -> None:
        found = {"Cross-references": ", ".join(each.path for each in case.survey.references)}
        if answer.choice == "widen":
            case.log("scope-widened", f"Added to the problem: {answer.addition}", found)
        else:
            case.log("scope-narrowed", f"Kept narrow on purpose: {answer.reason}", found)
        case.dossier.scope = answer
        case.look_again()


class Constraints(Step[Profile]):
    name = "constraints"
    form = Profile
    amendable = True
    instruction = (
        "State each constraint and weigh it. The weights are the priorities of whoever "
        "decides, so they have no default. "
        "An unknown constraint is allowed, and lowers the confidence. "
        "For a dimension that is irrelevant, say why and give it the weight 0."
    )

    def shape(self, case: Case) -> Shape:
        return shape_of(self.form)

    def needed(self, case: Case) -> bool:
        return case.dossier.profile is None

    def facts(self, case: Case) -> Facts:
        return {"Dimensions": [f"{name}: {covers}" for name, covers in COVERS.items()]}

    def start(self, case: Case) -> dict[str, Any]:
        if case.dossier.profile:
            return dict(msgspec.to_builtins(case.dossier.profile))
        version = case.record.version if case.record else 1
        names = (f"constraints-v{version}.md", "constraints.md")
        texts = (case.tree.read(f"{FOLDER}/{case.dossier.slug}/{name}") for name in names)
        before = Outline(next(filter(None, texts), ""))
        stated = {d: {"text": plain(before.text(CONSTRAINT_HEADINGS[d], d))} for d in DIMENSIONS}
        return {"dimensions": stated}

    def faults(self, case: Case, answer: Profile) -> list[Fault]:
        if not any(each.known and each.weight for each in answer.dimensions.values()):
            return [Fault("constraints.dimensions", "at least one constraint has to be known")]
        faults = []
        for name, each in answer.dimensions.items():
            if not each.weight and (not each.known or _NO_REASON.fullmatch(each.text)):
                faults.append(
                    Fault(f"constraints.dimensions.{name}.text", "say why it is irrelevant")
                )
            if not each.weight and name in answer.binding:
                faults.append(Fault("constraints.binding", f"{name} is irrelevant, so cannot bind"))
        return faults

    def apply(self, case: Case, answer: Profile) -> None:
        dossier = case.dossier
        event = "constraints-amended" if dossier.profile else "created"
        before, dossier.profile = dossier.constraints, answer
        for row in dossier.scores.values():
            for name in dossier.irrelevant:
                row.pop(name, None)
        if dossier.constraints.keys() != before.keys():  # the work would be divided differently
            dossier.composites = []
            dossier.waived = [name for name in dossier.waived if name != "composites"]
        weights = ", ".join(f"{name} {each.weight}" for name, each in answer.dimensions.items())
        fields = {"Weights": weights, "Unknown": ", ".join(case.dossier.unknowns) or "none"}
        case.log(event, f"Constraints recorded. Binding: {', '.join(answer.binding)}.", fields)
        case.look_again()


class ConstraintFalsification(Step[ConstraintCheck]):
    name = "constraint-check"
    form = ConstraintCheck
    instruction = (
        "Assume that a constraint is missing. Read the sources, then account for each relevant "
        "dimension: name what a source implies, or list the dimension as complete."
    )

    def shape(self, case: Case) -> Shape:
        return shape_of(self.form)

    def needed(self, case: Case) -> bool:
        return case.dossier.check is None

    def facts(self, case: Case) -> Facts:
        stated = [f"{name}: {each.text}" for name, each in case.dossier.constraints.items()]
        stated += [f"{name} (irrelevant): {why}" for name, why in case.dossier.irrelevant.items()]
        sources = self._sources(case) or ["None found; check the code that the decision touches."]
        return {
            "Stated so far": stated,
            "Sources (any unique part of a path will do)": sources,
            "Not searched: unreadable or over 2 MB": case.survey.unread(),
        }

    def faults(self, case: Case, answer: ConstraintCheck) -> list[Fault]:
        faults: list[Fault] = []
        offered = self._sources(case)
        field = f"{self.name}.checked"
        answer.checked = [_source(case, each, offered, field, faults) for each in answer.checked]
        if offered and not answer.checked:
            faults.append(Fault(field, f"read and list at least one of the {len(offered)} sources"))
        for number, implied in enumerate(answer.implied, 1):
            field = f"{self.name}.implied.{number}.source"
            implied.source = _source(case, implied.source, answer.checked, field, faults)
            if implied.source not in answer.checked:
                faults.append(Fault(field, "must be one of the files under `checked`"))
            if implied.outcome == "added" and implied.dimension in case.dossier.irrelevant:
                problem = "was called irrelevant; give it a weight first, with --amend"
                faults.append(Fault(f"{self.name}.implied.{number}.dimension", problem))
        covered = {*answer.complete, *(each.dimension for each in answer.implied)}
        if left := [name for name in case.dossier.constraints if name not in covered]:
            faults.append(
                Fault(f"{self.name}.complete", f"nothing is said about {', '.join(left)}")
            )
        return faults

    def apply(self, case: Case, answer: ConstraintCheck) -> None:
        case.dossier.check = answer
        case.dossier.checked_on = case.folder.today
        added = sum(each.outcome == "added" for each in answer.implied)
        case.log(
            "constraints-falsified",
            f"Checked {plural(len(answer.checked), 'source')}. Implied constraints: {added} added, "
            f"{len(answer.implied) - added} declined.",
        )

    def _sources(self, case: Case) -> list[str]:
        indexes = [each.index for each in case.survey.relevant_categories]
        paths = [*(each.path for each in case.survey.references), *indexes]
        return [path for path in paths if case.tree.exists(path)]


def _source(case: Case, given: str, offered: list[str], field: str, faults: list[Fault]) -> str:
    try:
        path = project_path(case.tree, given.partition("#")[0])
    except ValueError as error:
        faults.append(Fault(field, str(error)))
        return given
    if case.tree.read(path) is not None:
        return path
    matches = [each for each in offered if path in each]
    if len(matches) != 1:
        faults.append(Fault(field, f"there is no readable file {given}"))
    return matches[0] if matches else given
