"""What the project already knows about a problem: specs, decisions, research and planned work."""

import posixpath
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from byway.core.keywords import GENERIC, keywords, topic_words
from byway.core.text import plural, shorten
from byway.decisions.dossier import Dossier
from byway.decisions.files import planned_work
from byway.decisions.files.knowledge import Category, Subject, read_categories, unread_indexes
from byway.documents.decision_records import Decision, read_decisions
from byway.documents.outline import plain
from byway.documents.tree import FileTree

MOST_REFERENCES = 5
MOST_CATEGORIES = 2
MOST_KEYWORD_MATCHES = 12


@dataclass(frozen=True)
class Reference:
    """A file that bears on the problem, and the words in it that do."""

    path: str
    text: str

    def __str__(self) -> str:
        return f"{self.path}: {shorten(self.text, 160)}"


@dataclass(frozen=True)
class Lead:
    """An entry that the survey found. `keyword` is empty if its category's index led to it."""

    subject: Subject
    direct: bool
    keyword: str = ""

    def __str__(self) -> str:
        route = f'keyword "{self.keyword}"' if self.keyword else "by index"
        return f"{self.subject.path}: {self.subject.title} ({route})"


class Survey:
    """Reads indexes only. Subjects are opened when they are scored."""

    def __init__(self, tree: FileTree, dossier: Dossier) -> None:
        self.tree = tree
        self.dossier = dossier
        widened = topic_words(dossier.scope.addition, 3) if dossier.scope else []
        self.words = keywords(" ".join([*dossier.keywords, *widened]))

    @cached_property
    def decisions(self) -> list[Decision]:
        return read_decisions(self.tree.root)

    @cached_property
    def categories(self) -> list[Category]:
        return read_categories(self.tree.root)

    @cached_property
    def references(self) -> list[Reference]:
        """The specs and other decisions that share the most keywords with the problem."""
        specs = [Reference(path, text) for path, text in planned_work.requirements(self.tree)]
        decisions = [
            Reference(each.path, f"{each.title} ({each.status}). {each.outcome}")
            for each in self.decisions
            if each.slug != self.dossier.slug
            and each.standing in ("confirmed", "deferred", "closed")
        ]
        return [*self._closest(specs), *self._closest(decisions)]

    @cached_property
    def relevant_categories(self) -> list[Category]:
        """Top down: a category's name counts for more than its description."""

        def fit(category: Category) -> int:
            titles = " ".join(subject.title for subject in category.subjects)
            name = category.place.partition("/")[2]
            texts = (name, name, category.description, titles)
            return sum(len(self._hits(text) - GENERIC) for text in texts)

        fits = {each.place: fit(each) for each in self.categories}
        bar = max(self._enough + 1, 0.7 * max(fits.values(), default=0))
        fitting = [each for each in self.categories if fits[each.place] >= bar]
        return sorted(fitting, key=lambda each: -fits[each.place])[:MOST_CATEGORIES]

    @cached_property
    def leads(self) -> list[Lead]:
        """Entries by index, then by keyword across topics; in path order, so none is favoured."""
        filed = {each.path for each in self.dossier.requests if each.outcome == "filed"}
        found = {s.path: "" for category in self.relevant_categories for s in category.subjects}
        found |= dict.fromkeys(filed, "")
        subjects = {s.path: s for category in self.categories for s in category.subjects}
        words = {**self._constraint_words(), **self.words}
        hits = {
            path: [word for root, word in words.items() if root in own and root not in GENERIC]
            for path, subject in subjects.items()
            if path not in found and (own := keywords(_described(subject)))
        }
        best = sorted(filter(hits.get, hits), key=lambda path: len(hits[path]), reverse=True)
        found |= {path: hits[path][-1] for path in best[:MOST_KEYWORD_MATCHES]}
        return [
            Lead(subjects[path], path in filed or self._is_about(subjects[path]), found[path])
            for path in sorted(found)
            if path in subjects
        ]

    def unread(self) -> list[str]:
        """Files that the survey should have searched, and could not."""
        return [*planned_work.unread(self.tree), *unread_indexes(self.tree)]

    def work_context(self) -> list[str]:
        """Planned work that this decision would constrain, wait for or unblock."""
        slug = self.dossier.slug
        planned = list(planned_work.open_work(self.tree))
        record = next((each for each in self.decisions if each.slug == slug), None)
        needs = set(record.depends_on if record else ())
        notes = []
        for work in planned:
            if self._hits(" ".join(work.domains)):
                notes.append(f"{work.name} ({work.title}) is planned in the same domain.")
            for missing in sorted(needs.intersection(work.produces)):
                notes.append(f"This depends on {missing}, which {work.name} has yet to produce.")
        if users := [work.name for work in planned if slug in work.needs]:
            count = plural(len(users), "work definition")
            notes.append(f"{count} will build on this decision: {', '.join(users)}.")
        return notes

    @property
    def _enough(self) -> int:
        """One shared word is a coincidence, unless the problem has only one."""
        return 2 if len(self.words) > 1 else 1

    def _hits(self, text: str) -> set[str]:
        return keywords(text).keys() & self.words.keys()

    def _is_about(self, subject: Subject) -> bool:
        hits = self._hits(f"{subject.name} {subject.title}")
        return len(hits) >= self._enough and bool(hits - GENERIC or len(hits) == len(self.words))

    def _constraint_words(self) -> dict[str, str]:
        profile = self.dossier.profile
        binding = (profile.dimensions[name] for name in profile.binding) if profile else ()
        return keywords(
            " ".join(w for each in binding if each.known for w in topic_words(each.text, 1))
        )

    def _closest(self, references: list[Reference]) -> list[Reference]:
        by_file: defaultdict[str, list[tuple[int, Reference]]] = defaultdict(list)
        for each in references:
            hits = self._hits(each.text)
            if len(hits) >= self._enough and hits - GENERIC:
                by_file[each.path].append((len(hits), each))
        best = [(*max(found, key=lambda pair: pair[0]), len(found)) for found in by_file.values()]
        best.sort(key=lambda entry: (entry[0], entry[2]), reverse=True)
        return [Reference(each.path, plain(each.text)) for _, each, _ in best[:MOST_REFERENCES]]


def place_of(path: str) -> str:
    """`topic/category` for an entry's path."""
    return posixpath.dirname(path).partition("/")[2]


def _described(subject: Subject) -> str:
    return f"{subject.name} {subject.title} {subject.description}"
