"""What earlier evaluations say about the same entries. It orders reading and is never evidence."""

from collections.abc import Sequence
from functools import cached_property

from byway.core.text import plural
from byway.decisions.files.evaluations import Evaluation
from byway.decisions.files.knowledge import researched_on
from byway.decisions.survey import Survey, place_of
from byway.documents.decision_files import FOLDER
from byway.documents.decision_records import Decision
from byway.project.files import names_in

FIRST, UNRANKED, LAST = range(3)


class EarlierEvaluations:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.dossier = survey.dossier

    def load_order(self) -> dict[str, str]:
        """Each name, and why: proven on this problem's priorities first, repeatedly poor last."""
        scores = {each.slug: paper.scores_by_source() for each, paper in self._related}
        priorities = self.dossier.matrix().priorities
        placed = {}
        for candidate in self.dossier.candidates:
            marks = [
                (mark, dimension, slug)
                for slug, by_source in scores.items()
                for dimension, mark in by_source.get(candidate.source, {}).items()
                if dimension in priorities
            ]
            placed[candidate.name] = _tier(marks)
        order = sorted(placed, key=lambda name: (placed[name][0], name.casefold()))
        return {name: placed[name][1] for name in order}

    def outdated(self) -> list[str]:
        """Decisions confirmed before entries in their category were written."""
        notes = []
        for decision, paper in self._related:
            seen = paper.sources()
            places = {place_of(path) for path in seen} & self._places
            newer = [
                f"{subject.name} ({written})"
                for category in self.survey.categories
                if category.place in places
                for subject in category.subjects
                if subject.path not in seen
                and (written := researched_on(self.survey.tree, subject)) > decision.date
            ]
            if newer and decision.date:
                count = plural(len(newer), "newer entry", "newer entries")
                notes.append(
                    f"{decision.slug} ({decision.date}) predates {count}: {', '.join(newer[:4])}. "
                    f"See `byway decisions revisit {decision.slug}`."
                )
        return notes

    @cached_property
    def _places(self) -> set[str]:
        return {place_of(each.source) for each in self.dossier.candidates if each.source}

    @cached_property
    def _related(self) -> list[tuple[Decision, Evaluation]]:
        found = []
        for decision in self.survey.decisions if self._places else ():
            if decision.standing != "confirmed" or decision.slug == self.dossier.slug:
                continue
            folder = f"{FOLDER}/{decision.papers or decision.slug}"
            names = [
                n for n in names_in(self.survey.tree.root / folder) if n.startswith("evaluation")
            ]
            latest = max(names, key=lambda name: (len(name), name), default="")
            text = (self.survey.tree.read(f"{folder}/{latest}") if latest else None) or ""
            if any(f".kb/{place}/" in text for place in self._places):
                found.append((decision, Evaluation(text)))
        return found


def _tier(marks: Sequence[tuple[int, str, str]]) -> tuple[int, str]:
    if not marks:
        return UNRANKED, "not scored before"
    poor = {slug for mark, _, slug in marks if mark <= 2}
    if len(poor) > 1:
        tier, (mark, dimension, slug) = LAST, min(marks)
    else:
        mark, dimension, slug = max(marks)
        tier = FIRST if mark >= 4 else UNRANKED
    return tier, f"{mark} on {dimension} in {slug}"
