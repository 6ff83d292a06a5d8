"""Things that agents search for in session after session, where one line would tell them."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from byway.detectors.finding import Finding
from byway.detectors.git_history import GitHistory
from byway.detectors.mining import guidance
from byway.detectors.mining.evidence import CALL_TOKENS, Evidence, Tally, by_cost, tokens_of
from byway.detectors.mining.known import Known
from byway.detectors.mining.naming import code, is_test_file
from byway.detectors.observations import Observations
from byway.transcripts.events import Event, Trail
from byway.transcripts.searches import recorded, subject_of

_LOOK_AHEAD = 3
_OFTEN_EMPTY = 0.3
_MOST_WASTED_TOKENS = 300  # of one search; more than that is reading, not finding
_DECLARES = "(?:type|class|def|func|function|fn|interface|struct|enum|trait|const|var|let)"
_ALIAS = re.compile(r"type \w+ = ([\w.]+);?")


@dataclass
class Searches:
    """`locating` are the searches that led to a file which the session had not opened yet."""

    every: Tally = field(default_factory=Tally)
    empty: Tally = field(default_factory=Tally)
    locating: Tally = field(default_factory=Tally)
    answers: Counter[str] = field(default_factory=Counter)
    held_by: str = ""


class Answer(NamedTuple):
    path: str
    alias_of: str = ""


def searches(seen: Observations) -> dict[str, Searches]:
    found: dict[str, Searches] = defaultdict(Searches)
    evidence, live = seen.load(Evidence), recorded(str(seen.project.home))
    if evidence.session_ends or not live:
        for trail in evidence.trails(shell_history=False):
            _add_logged(trail, found)
    logged = {subject: it.every.sessions for subject, it in found.items()}
    for session, time, subject, held_by in live:
        it, trail, event = found[subject], Trail(session, "", []), Event("search", time)
        it.held_by = held_by
        if session not in logged.get(subject, ()):
            it.every.add(trail, event)
            it.locating.add(trail, event, CALL_TOKENS)
    return found


def _add_logged(trail: Trail, found: dict[str, Searches]) -> None:
    events, opened = trail.main_thread, set()
    for position, event in enumerate(events):
        if event.kind in ("read", "edit"):
            opened.add(event.target)
        elif event.kind in ("search", "list"):
            later = events[position + 1 : position + 1 + _LOOK_AHEAD]
            read = next((e.target for e in later if e.kind == "read" and e.outcome == "ok"), "")
            answer = "" if read in opened or read == event.scope else read
            if subject := _subject(event):
                _add(found[subject], trail, event, answer)


def _add(it: Searches, trail: Trail, event: Event, answer: str) -> None:
    it.every.add(trail, event)
    if event.outcome == "empty":
        it.empty.add(trail, event)
    elif answer:
        it.locating.add(trail, event, min(tokens_of(event), _MOST_WASTED_TOKENS))
        it.answers[answer] += 1


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def _subject(event: Event) -> str:
    if event.kind == "list":
        return subject_of(posixpath.basename(event.target).partition(".")[0].strip("*"))
    return subject_of(event.target)


def sightings(seen: Observations, subject: str) -> Tally:
    return seen.load(searches).get(subject, Searches()).every


def detect(seen: Observations) -> Iterator[Finding]:
    evidence, found = seen.load(Evidence), seen.load(searches)
    habits = evidence.habits({subject: it.every for subject, it in found.items()})
    return evidence.best(_finding(seen, subject, found[subject]) for subject, _ in habits)


def _finding(seen: Observations, subject: str, found: Searches) -> Finding | None:
    evidence = seen.load(Evidence)
    misleading = (
        evidence.is_habit(found.empty) and found.empty.count >= _OFTEN_EMPTY * found.every.count
    )
    shortest = f"- {code(subject)} is in `a/file`."
    if not misleading and not (
        evidence.is_habit(found.locating) and found.locating.tokens > evidence.cost_of(shortest)
    ):
        return None
    if (told := _line(seen, subject, found)) is None:
        return None
    line, path = told
    empty = f" {found.empty.count} of the searches found nothing." if found.empty.count else ""
    return Finding(
        kind="REPEATED_LOOKUP",
        subject=subject,
        title=f"Say where {code(subject)} is",
        message=f"Agents searched for {code(subject)} {found.every.counted()}.{empty} One line "
        f"answers it: {line[2:]}",
        evidence=found.every.evidence(),
        related_files=[guidance.path(seen, found.every), path],
        action=guidance.add_line(seen, found.every, line, guidance.PLACES),
        # An empty search costs a turn and few tokens, so there the counts have to decide.
        saving=None if misleading else evidence.saving(found.locating, "lookup", line),
        cost=evidence.cost_of(line),
        category="optimization",
        confidence=by_cost(found.empty.count + found.locating.count),
        private=True,
    )


def _line(seen: Observations, subject: str, found: Searches) -> tuple[str, str] | None:
    """The line to add and the file that it names, unless agents are told already."""
    known = seen.load(Known)
    loaded = {file.path for file in seen.context_files if file.always_loaded}
    if found.held_by and found.held_by not in loaded and seen.tree.exists(found.held_by):
        if (mention := known.line_with(subject)) and mention.path in loaded:
            return None
        return f"- For {code(subject)}, read {code(found.held_by)}.", found.held_by
    if (answer := _answer(seen, subject, found)) is None:
        return None
    if known.line_with(subject, answer.alias_of or posixpath.basename(answer.path)):
        return None
    if answer.alias_of:
        return (
            f"- {code(subject)} is an alias of {code(answer.alias_of)}, in {code(answer.path)}.",
            answer.path,
        )
    if _letters(subject) in _letters(answer.path):
        return None  # the file's name says it already
    return f"- {code(subject)} is in {code(answer.path)}.", answer.path


def _answer(seen: Observations, subject: str, found: Searches) -> Answer | None:
    """Its one definition as the code is now; else the file that most searches led to."""
    # git finds fixed text many times faster than it would the pattern.
    output = seen.load(GitHistory).ask(
        "grep", "-I", "-z", "-F", "-e", f" {subject}", "--", ":!*.md"
    )
    definition = rf"(?m)^([^\0\n]+)\0([ \t]*(?:[a-z]+ )*{_DECLARES} +{re.escape(subject)}(?!\w).*)"
    hits = re.findall(definition, output)
    hits = [hit for hit in hits if not is_test_file(hit[0])] or hits
    if len(hits) == 1:
        alias = _ALIAS.search(hits[0][1])
        return Answer(hits[0][0], alias[1] if alias else "")
    for path, count in found.answers.most_common(1):
        agreed = count > 1 and count * 2 > found.answers.total()
        if agreed and seen.tree.exists(path):
            return Answer(path)
    return None
