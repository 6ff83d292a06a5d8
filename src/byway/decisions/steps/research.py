"""The four moments at which research is offered, and the wait for its results."""

from abc import abstractmethod
from typing import Any

from byway.core.errors import Fault, InvalidInput
from byway.decisions import library, stubs
from byway.decisions.answers import ResearchChoice, ResearchReport
from byway.decisions.case import Case
from byway.decisions.steps.step import Facts, Step, one_of
from byway.decisions.unfinished import RESEARCH_ROUNDS, Request, Round, Session


class Offer(Step[ResearchChoice]):
    """Research, go on or defer. After three rounds in all it is no longer offered."""

    form = ResearchChoice

    @abstractmethod
    def gaps(self, case: Case) -> list[str]:
        """Why research might help; nothing if it is not called for."""

    def needed(self, case: Case) -> bool:
        session = case.session
        return session.may_research and self.name not in session.waived and bool(self.gaps(case))

    def facts(self, case: Case) -> Facts:
        used = f"{len(case.session.rounds)} of {RESEARCH_ROUNDS} used"
        return {"Gaps": self.gaps(case), "Research rounds": [used]}

    def faults(self, case: Case, answer: ResearchChoice) -> list[Fault]:
        faults = []
        for number, subject in enumerate(answer.subjects, 1):
            try:
                library.entry_path(case.tree.root, subject.place, subject.name)
            except InvalidInput as error:
                faults.append(Fault(f"{self.name}.subjects.{number}.place", error.cause))
        return faults

    def apply(self, case: Case, answer: ResearchChoice) -> None:
        session, gaps = case.session, " ".join(self.gaps(case))
        if answer.choice == "continue":
            session.waived.append(self.name)
            case.log("research-declined", f"Went on without research ({self.name}). {gaps}")
        elif answer.choice == "defer":
            self._park(case, answer.until, gaps)
        else:
            root = case.tree.root
            wanted = {library.entry_path(root, e.place, e.name): e for e in answer.subjects}
            requests = [Request(subject, path) for path, subject in wanted.items()]
            session.rounds.append(Round(case.ledger.today, requests))
            names = ", ".join(each.name for each in wanted.values())
            summary = f"Round {len(session.rounds)} of {RESEARCH_ROUNDS}: {names}."
            case.log("research-commissioned", summary, {"Because": gaps})

    def _park(self, case: Case, until: str, gaps: str) -> None:
        session, record = case.session, case.record
        until = stubs.resume_condition(until, case.ledger.desk.now())
        if record and record.is_settled:
            case.log("revision-deferred", f"The record stands for now. Resume when: {until}")
        elif record and record.standing == "deferred" and record.in_own_folder:
            stubs.update_deferral(case.ledger, record, until, f"Research is missing. {gaps}")
        else:
            reason = "Research has to come first."
            stub = stubs.Stub(session.slug, session.statement, "deferred", reason, until, gaps)
            stubs.write(case.ledger, stub)
        case.notes.append(f"Deferred. `byway decide {session.slug}` takes it up at this step.")
        case.ledger.save(session)
        case.ended = True


class Coverage(Offer):
    name = "coverage"
    instruction = (
        "Nothing in the knowledge base is about this problem itself. Research pays most for "
        "choices that are hard to undo. Going on marks scores as general knowledge."
    )

    def gaps(self, case: Case) -> list[str]:
        if case.session.candidates or any(lead.direct for lead in case.survey.leads):
            return []
        if not case.survey.categories:
            return ["The knowledge base is empty."]
        return [f"No entry is about {', '.join(case.session.keywords)}."]

    def facts(self, case: Case) -> Facts:
        nearby = [str(lead) for lead in case.survey.leads]
        return {**super().facts(case), "Entries that only touch on it": nearby}


class NamedOffer(Offer):
    """An offer to research approaches that have a name, and were not asked for before."""

    lack: str

    @abstractmethod
    def approaches(self, session: Session) -> list[str]: ...

    def gaps(self, case: Case) -> list[str]:
        return [f"{each['name']} {self.lack}." for each in self.start(case)["subjects"]]

    def start(self, case: Case) -> dict[str, Any]:
        requested = {each.subject.name.casefold() for each in case.session.requests}
        names = self.approaches(case.session)
        return {"subjects": [{"name": n} for n in names if n.casefold() not in requested]}


class Unresearched(NamedOffer):
    name = "unresearched"
    instruction = "Some candidates have no entry. Going on scores them from general knowledge."
    lack = "is not in the knowledge base"

    def approaches(self, session: Session) -> list[str]:
        bare = [each.name for each in session.candidates if not each.source]
        return [] if "coverage" in session.waived else [n for n in bare if n not in session.scores]


class Overlooked(NamedOffer):
    name = "missing-candidates"
    instruction = "The falsification named approaches that nobody has scored."
    lack = "was not considered"

    def approaches(self, session: Session) -> list[str]:
        listed = {each.name for each in session.candidates}
        return [name for name in session.unscored() if name not in listed]


class ThinCoverage(Offer):
    name = "thin-coverage"
    instruction = "The scores suggest that a better approach may be missing."

    def gaps(self, case: Case) -> list[str]:
        return case.session.matrix().thin_signals()


class Research(Step[ResearchReport]):
    name = "research"
    form = ResearchReport
    instruction = (
        "Research each subject in the brief and file it with the command shown. "
        "Then answer this step, and the knowledge base is surveyed again."
    )

    def needed(self, case: Case) -> bool:
        return any(not each.received for each in case.session.rounds)

    def facts(self, case: Case) -> Facts:
        slug = case.session.slug
        commands = [
            f"{each.subject.name} ({each.subject.why}): "
            + ("filed" if self._is_filed(case, each) else f"byway kb add {each.location} FILE")
            for each in case.session.rounds[-1].requests
        ]
        return {
            "Brief": [f".decisions/{slug}/{case.paper('research-brief')}"],
            "Subjects": commands,
        }

    def faults(self, case: Case, answer: ResearchReport) -> list[Fault]:
        faults: list[Fault] = []
        requests, field = case.session.rounds[-1].requests, f"{self.name}.abandoned"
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
        latest = case.session.rounds[-1]
        for each in latest.requests:
            each.outcome = "filed" if self._is_filed(case, each) else "abandoned"
        for round_ in case.session.rounds:
            round_.received = True
        outcomes = (f"{each.path} {each.outcome}" for each in latest.requests)
        case.log("research-received", f"Round {len(case.session.rounds)}: {'; '.join(outcomes)}.")
        case.look_again()

    def _is_filed(self, case: Case, request: Request) -> bool:
        return bool((case.tree.read(request.path) or "").strip())
