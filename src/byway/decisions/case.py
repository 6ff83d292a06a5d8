"""One unfinished decision, with everything that its steps need to look at."""

from functools import cached_property

from byway.core.errors import ContentChanged, Fault, InvalidInput, NotFound
from byway.core.text import did_you_mean, shorten
from byway.decisions import evidence, sensitivity
from byway.decisions.answers import GENERAL_KNOWLEDGE, Score
from byway.decisions.dossier import RESEARCH_ROUNDS, Dossier
from byway.decisions.earlier_scores import EarlierEvaluations
from byway.decisions.files.folder import DecisionFolder
from byway.decisions.files.templating import render
from byway.decisions.matrix import Row
from byway.decisions.slugs import same_problem, slugify
from byway.decisions.survey import Survey
from byway.documents.decision_records import Decision, read_decision, read_decisions
from byway.documents.tree import FileTree

PAPERS = {
    "constraints": "The six constraints, and how they were checked",
    "research-brief": "Research that was asked for",
    "evaluation": "Scores, evidence and falsification",
}


class Case:
    """`notes` collects what the caller should be told about the last command."""

    def __init__(self, folder: DecisionFolder, dossier: Dossier) -> None:
        self.folder = folder
        self.dossier = dossier
        self.tree = FileTree(folder.root)
        self.notes: list[str] = []
        self.ended = False

    @classmethod
    def open(cls, folder: DecisionFolder, name: str) -> "Case":
        """By slug, or by the start of one."""
        slugs = folder.under_way()
        matches = [slug for slug in slugs if slug in (name, slugify(name))]
        done = None if matches else same_problem(read_decisions(folder.root), name)
        if done and done.slug in slugs:
            matches = [done.slug]
        elif done:
            raise NotFound(
                f"{done.slug} is {done.status}, and not under way.",
                f"`byway decisions show {done.slug}` prints it; `byway decide` lists the others.",
            )
        matches = matches or [slug for slug in slugs if slug.startswith(slugify(name))]
        if len(matches) > 1:
            raise InvalidInput(
                f"{name!r} could be {' or '.join(matches)}.", "Give more of the slug."
            )
        if not matches:
            raise NotFound(
                f"No decision {name!r} is under way.{did_you_mean(name, slugs)}",
                "`byway decide` lists those that are; `byway decide PROBLEM` starts one.",
            )
        return cls(folder, folder.load(matches[0]))

    @cached_property
    def survey(self) -> Survey:
        return Survey(self.tree, self.dossier)

    @cached_property
    def earlier(self) -> EarlierEvaluations:
        return EarlierEvaluations(self.survey)

    @cached_property
    def record(self) -> Decision | None:
        """The record that this decision would replace."""
        found = read_decision(self.folder.root, self.dossier.slug)
        return found if found and found.is_recorded else None

    @property
    def title(self) -> str:
        if self.record and not self.record.in_team_folder:
            return self.record.title
        return shorten(self.dossier.problem, 100)

    @property
    def leader(self) -> Row:
        leader = self.dossier.matrix().leader
        assert leader is not None, "steps after scoring are reached only with a leader"
        return leader

    def look_again(self) -> None:
        """Forget the survey, after the scope, constraints or knowledge base changed."""
        vars(self).pop("survey", None)
        vars(self).pop("earlier", None)

    def become(self, other: "Case") -> None:
        """Carry on with another decision."""
        self.dossier, self.ended = other.dossier, False
        vars(self).pop("record", None)
        self.look_again()

    def require_digest(self, expected: str) -> None:
        if expected and expected != self.dossier.digest():
            raise ContentChanged(
                f"{self.dossier.slug} has changed since it was shown.", "Read it again first."
            )

    def log(self, event: str, summary: str, fields: dict[str, str] | None = None) -> None:
        self.folder.log(self.dossier.slug, event, summary, fields)

    def paper(self, kind: str) -> str:
        return f"{kind}{self.dossier.suffix}.md"

    def check_evidence(self, candidate: str, score: Score, field: str) -> list[Fault]:
        """Verify a score's evidence, and rewrite it in full."""
        source, general = self.dossier.source_of(candidate), "coverage" in self.dossier.waived
        try:
            score.evidence = evidence.verified(self.tree, score, source, allow_general=general)
        except ValueError as error:
            return [Fault(f"{field}.evidence", str(error))]
        return []

    def confidence(self) -> tuple[str, list[str]]:
        """High with no doubts, Medium with one or two, otherwise Low."""
        dossier = self.dossier
        doubts = [f"The {name} constraint is unknown." for name in dossier.unknowns]
        scores = [score for row in dossier.scores.values() for score in row.values()]
        if general := sum(score.evidence == GENERAL_KNOWLEDGE for score in scores):
            doubts.append(f"{general} of {len(scores)} scores rest on general knowledge.")
        if signals := dossier.matrix().thin_signals():
            spent = "" if dossier.may_research else f" after {RESEARCH_ROUNDS} rounds of research"
            doubts.append(f"Coverage is thin{spent}. {' '.join(signals)}")
        if unscored := dossier.unscored():
            doubts.append(f"Not scored: {', '.join(unscored)}.")
        level = "Low" if len(doubts) > 2 else "Medium" if doubts else "High"
        return level, doubts or ["Every constraint is known and every score cites a file."]

    def write_papers(self) -> dict[str, str]:
        """Bring the working papers up to date. Returns each one's name and purpose."""
        dossier = self.dossier
        due = {
            "constraints": dossier.profile is not None,
            "research-brief": bool(dossier.rounds),
            "evaluation": bool(dossier.scores),
        }
        kinds = [kind for kind in PAPERS if due[kind]]
        for kind in kinds:
            text = render(kind, case=self, dossier=dossier, flips=sensitivity.describe)
            self.folder.write(dossier.slug, self.paper(kind), text)
        return {self.paper(kind): PAPERS[kind] for kind in kinds}
