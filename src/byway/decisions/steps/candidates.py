"""Listing the candidates after a survey, and choosing which to read when there are many."""

from typing import Any

import msgspec

from byway.core.errors import Fault
from byway.core.text import did_you_mean, one_line
from byway.decisions.answers import BOTH, Candidates, LoadChoice
from byway.decisions.case import Case
from byway.decisions.steps.step import Facts, Step

BATCH = 8


class Listing(Step[Candidates]):
    name = "candidates"
    form = Candidates
    amendable = True
    instruction = (
        "List every approach worth scoring, without saying which you expect to win. "
        "One entry can be the source of several; leave the source empty where there is none."
    )

    def needed(self, case: Case) -> bool:
        return not case.dossier.candidates or case.dossier.surveyed_after < len(case.dossier.rounds)

    def facts(self, case: Case) -> Facts:
        return {
            "Knowledge base, in path order": [str(lead) for lead in case.survey.leads],
            "Planned work": case.survey.work_context(),
        }

    def start(self, case: Case) -> list[Any]:
        """Those listed so far, joined by what research has filed since."""
        dossier = case.dossier
        listed = {each.name.casefold(): msgspec.to_builtins(each) for each in dossier.candidates}
        for round_ in dossier.rounds[dossier.surveyed_after :]:
            for each in (request for request in round_.requests if request.outcome == "filed"):
                name = each.subject.name
                listed.setdefault(name.casefold(), {"name": name})["source"] = each.path
        return list(listed.values())

    def faults(self, case: Case, answer: Candidates) -> list[Fault]:
        faults = []
        paths = [s.path for category in case.survey.categories for s in category.subjects]
        seen = set()
        for number, each in enumerate(answer, 1):
            field = f"{self.name}.{number}"
            each.name = one_line(each.name)
            if each.name.casefold() in seen:
                faults.append(Fault(f"{field}.name", f"{each.name!r} is listed twice"))
            if each.name.casefold() == BOTH:
                faults.append(Fault(f"{field}.name", f"{BOTH!r} is reserved for composites"))
            seen.add(each.name.casefold())
            if not each.source:
                continue
            given = each.source.replace("\\", "/").removeprefix("./").removesuffix(".md") + ".md"
            matches = [path for path in paths if f"/{path}".endswith(f"/{given}")]
            if len(matches) == 1:
                each.source = matches[0]
            else:
                hint = did_you_mean(given, matches or paths)
                faults.append(Fault(f"{field}.source", f"{given} is not one entry of .kb/.{hint}"))
        return faults

    def apply(self, case: Case, answer: Candidates) -> None:
        dossier = case.dossier
        before, now = dossier.candidates, answer
        kept = {each.name for each in now if each in before}
        dossier.candidates = now
        dossier.surveyed_after = len(dossier.rounds)
        case.look_again()
        if len(kept) == len(before) == len(now):
            return
        dossier.scores = {name: row for name, row in dossier.scores.items() if name in kept}
        dossier.composites = [c for c in dossier.composites if kept.issuperset(c.components)]
        # With other candidates, the falsification and the declined offers no longer apply.
        dossier.attacks = []
        dossier.waived = [name for name in dossier.waived if name in ("dependencies", "coverage")]
        if before:
            dossier.loaded = [e.name for e in now if e.name not in kept or e.name in dossier.loaded]
        elif len(now) > BATCH:
            dossier.loaded = list(case.earlier.load_order())[:BATCH]
        else:
            dossier.loaded = [each.name for each in now]
        case.log("candidates-listed", f"{', '.join(each.name for each in now)}.")


class AllDisqualified(Listing):
    amendable = False
    instruction = (
        "Every candidate scores 1 somewhere, so none can be recommended. Add another, "
        "amend a score or a constraint, or set the problem aside with `byway decisions defer`."
    )

    def needed(self, case: Case) -> bool:
        return case.dossier.matrix().leader is None or len(case.dossier.scores) < 2


class LoadOrder(Step[LoadChoice]):
    name = "load-order"
    form = LoadChoice
    instruction = (
        f"With more than {BATCH} candidates, earlier decisions set the reading order. "
        "Their scores are not evidence: each candidate is scored afresh."
    )

    def needed(self, case: Case) -> bool:
        dossier = case.dossier
        return self.name not in dossier.waived and len(dossier.loaded) < len(dossier.candidates)

    def facts(self, case: Case) -> Facts:
        order, loaded = case.earlier.load_order().items(), case.dossier.loaded
        return {
            "Loaded": [f"{name}: {why}" for name, why in order if name in loaded],
            "Waiting": [f"{name}: {why}" for name, why in order if name not in loaded],
        }

    def apply(self, case: Case, answer: LoadChoice) -> None:
        dossier = case.dossier
        waiting = [name for name in case.earlier.load_order() if name not in dossier.loaded]
        if answer.choice == "more":
            dossier.loaded += waiting[:BATCH]
        else:
            dossier.waived.append(self.name)
            case.log("candidates-left-out", f"Not scored: {', '.join(waiting)}.")
