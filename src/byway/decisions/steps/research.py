"""The four moments at which research is offered, and the wait for its results."""

from abc import abstractmethod
from typing import Any

from byway.core.errors import Fault, InvalidInput
from byway.decisions import knowledge_base, stubs
from byway.decisions.answers import ResearchChoice, ResearchReport
from byway.decisions.case import Case
from byway.decisions.dossier import RESEARCH_ROUNDS, Dossier, Request, Round
from byway.decisions.steps.step import Facts, Step, one_of


class Offer(Step[ResearchChoice]):
    """Research, go on or defer. After three rounds in all it is no longer offered."""

    form = ResearchChoice

    @abstractmethod
    def gaps(self, case: Case) -> list[str]:
        """Why research might help; nothing if it is not called for."""

    def needed(self, case: Case) -> bool:
        dossier = case.dossier
        return dossier.may_research and self.name not in dossier.waived and bool(self.gaps(case))

    def facts(self, case: Case) -> Facts:
        used = f"{len(case.dossier.rounds)} of {RESEARCH_ROUNDS} used"
        said = ["Research such gaps, without asking."] if case.dossier.on_gaps == "research" else []
        return {"Gaps": self.gaps(case), "Research rounds": [used], "The person has said": said}

    def standing_answer(self, case: Case) -> ResearchChoice | None:
        return ResearchChoice("continue") if case.dossier.on_gaps == "continue" else None

    def faults(self, case: Case, answer: ResearchChoice) -> list[Fault]:
        faults = []
        for number, subject in enumerate(answer.subjects, 1):
            try:
                knowledge_base.entry_path(case.tree.root, subject.place, subject.name)
            except InvalidInput as error:
                faults.append(Fault(f"{self.name}.subjects.{number}.place", error.cause))
        return faults

    def apply(self, case: Case, answer: ResearchChoice) -> None:
        dossier, gaps = case.dossier, " ".join(self.gaps(case))
        if answer.choice == "continue":
            dossier.waived.append(self.name)
            case.log("research-declined", f"Went on without research ({self.name}). {gaps}")
        elif answer.choice == "defer":
            self._park(case, answer.until, gaps)
        else:
            root = case.tree.root
            wanted = {knowledge_base.entry_path(root, e.place, e.name): e for e in answer.subjects}
            requests = [Request(subject, path) for path, subject in wanted.items()]
            dossier.rounds.append(Round(case.folder.today, requests))
            names = ", ".join(each.name for each in wanted.values())
            summary = f"Round {len(dossier.rounds)} of {RESEARCH_ROUNDS}: {names}."
            case.log("research-commissioned", summary, {"Because": gaps})

    def _park(self, case: Case, until: str, gaps: str) -> None:
        dossier, record = case.dossier, case.record
        until = stubs.resume_condition(until, case.folder.desk.now())
        if record and (record.is_settled or record.in_team_folder):
            case.log("revision-deferred", f"The record stands for now. Resume when: {until}")
        elif record and record.standing == "deferred" and record.in_own_folder:
            stubs.update_deferral(case.folder, record, until, f"Research is missing. {gaps}")
        else:
            reason = "Research has to come first."
            stub = stubs.Stub(dossier.slug, dossier.statement, "deferred", reason, until, gaps)
            stubs.write(case.folder, stub)
        case.notes.append(f"Deferred. `byway decide {dossier.slug}` takes it up at this step.")
        case.folder.save(dossier)
        case.ended = True


class Coverage(Offer):
    name = "coverage"
    instruction = (
        "Nothing in the knowledge base is about this problem itself. Research pays most for "
        "choices that are hard to undo. Going on marks scores as general knowledge."
    )

    def gaps(self, case: Case) -> list[str]:
        if case.dossier.candidates or any(lead.direct for lead in case.survey.leads):
            return []
        if not case.survey.categories:
            return ["The knowledge base is empty."]
        return [f"No entry is about {', '.join(case.dossier.keywords)}."]

    def facts(self, case: Case) -> Facts:
        nearby = [str(lead) for lead in case.survey.leads]
        return {**super().facts(case), "Entries that only touch on it": nearby}


class NamedOffer(Offer):
    """An offer to research approaches that have a name, and were not asked for before."""

    lack: str

    @abstractmethod
    def approaches(self, dossier: Dossier) -> list[str]: ...

    def gaps(self, case: Case) -> list[str]:
        return [f"{each['name']} {self.lack}." for each in self.start(case)["subjects"]]

    def start(self, case: Case) -> dict[str, Any]:
        requested = {each.subject.name.casefold() for each in case.dossier.requests}
        names = self.approaches(case.dossier)
        return {"subjects": [{"name": n} for n in names if n.casefold() not in requested]}


class Unresearched(NamedOffer):
    name = "unresearched"
    instruction = "Some candidates have no entry. Going on scores them from general knowledge."
    lack = "is not in the knowledge base"

    def approaches(self, dossier: Dossier) -> list[str]:
        bare = [each.name for each in dossier.candidates if not each.source]
        return [] if "coverage" in dossier.waived else [n for n in bare if n not in dossier.scores]


class Overlooked(NamedOffer):
    name = "missing-candidates"
    instruction = "The falsification named approaches that nobody has scored."
    lack = "was not considered"

    def approaches(self, dossier: Dossier) -> list[str]:
        listed = {each.name for each in dossier.candidates}
        return [name for name in dossier.unscored() if name not in listed]


class ThinCoverage(Offer):
    name = "thin-coverage"
    instruction = "The scores suggest that a better approach may be missing."

    def gaps(self, case: Case) -> list[str]:
        return case.dossier.matrix().thin_signals()


class Research(Step[ResearchReport]):
    name = "research"
    form = ResearchReport
    instruction = (
        "Research each subject in the brief and file it with the command shown. "
        "Then answer this step, and the knowledge base is surveyed again."
    )

    def needed(self, case: Case) -> bool:
        return any(not each.received for each in case.dossier.rounds)

    def facts(self, case: Case) -> Facts:
        slug = case.dossier.slug
        commands = [
            f"{each.subject.name} ({each.subject.why}): "
            + ("filed" if self._is_filed(case, each) else f"byway kb add {each.location} FILE")
            for each in case.dossier.rounds[-1].requests
        ]
        return {
            "Brief": [f".decisions/{slug}/{case.paper('research-brief')}"],
            "Subjects": commands,
        }

    def faults(self, case: Case, answer: ResearchReport) -> list[Fault]:
        faults: list[Fault] = []
        requests, field = case.dossier.rounds[-1].requests, f"{self.name}.abandoned"
        names = [each.subject.name for each in requests]
        answer.abandoned = [one_of(name, names, field, faults) for name in answer.abandoned]
        for each in requests:
            if not self._is_filed(case, each) and each.subject.name not in answer.abandoned:
                message = (
                    f"{each.path} is not there yet; file it, or list {each.subject.name!r} here"
                )
                faults.append(Fault(field, message))
        return faults

    def apply(self, case: Case, answer: ResearchReport) -> None:
        latest = case.dossier.rounds[-1]
        for each in latest.requests:
            each.outcome = "filed" if self._is_filed(case, each) else "abandoned"
        for round_ in case.dossier.rounds:
            round_.received = True
        outcomes = (f"{each.path} {each.outcome}" for each in latest.requests)
        case.log("research-received", f"Round {len(case.dossier.rounds)}: {'; '.join(outcomes)}.")
        case.look_again()

    def _is_filed(self, case: Case, request: Request) -> bool:
        return bool((case.tree.read(request.path) or "").strip())
