"""A checker's rule that agents break, fix and break again."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from byway.detectors.finding import Finding
from byway.detectors.mining import complaints, guidance
from byway.detectors.mining.evidence import Evidence, Tally, by_cost, commonest, tokens_of
from byway.detectors.mining.known import Known
from byway.detectors.mining.naming import code, name_of
from byway.detectors.observations import Observations
from byway.transcripts.events import Event, Trail

_LONGEST_LOOP = 30  # calls; after that the session has moved on
_CALLS_IN_A_LOOP = 3  # at least: the failure, the edit and the rerun
_SHORTEST_PART = 3
# Type errors and leftovers come of half-written code, and layout is for a formatter to mend.
# A line of context prevents none of them.
_NO_LESSON = re.compile(
    r"(?i)^(?:TS|CS)\d|^report|^(?:F401|F841|F541|I001|W[23]\d\d|E[23]\d\d|gci|gofumpt|goimports)$"
    r"|unused|never (?:used|read)|prettier|fmt$|formatted|sort|organize"
    r"|^(?:(?:arg|return|call|union|var|import)-[a-z-]+|assignment|operator|index|misc)$"
)


@dataclass
class Loops:
    tally: Tally = field(default_factory=Tally)
    samples: Counter[str] = field(default_factory=Counter)
    checkers: Counter[str] = field(default_factory=Counter)


def loops(seen: Observations) -> dict[str, Loops]:
    found: dict[str, Loops] = defaultdict(Loops)
    for trail in seen.load(Evidence).trails(shell_history=False):
        _find_loops(trail, found)
    return found


def _find_loops(trail: Trail, found: dict[str, Loops]) -> None:
    events = trail.main_thread
    open_until: dict[str, int] = {}
    for position, event in enumerate(events):
        for rule in dict.fromkeys(problem.key for problem in event.problems if problem.file):
            if open_until.get(rule, -1) > position:
                continue
            if loop := _loop(events[position : position + _LONGEST_LOOP], rule):
                open_until[rule] = position + len(loop)
                found[rule].tally.add(trail, event, sum(map(tokens_of, loop)))
                samples = {problem.sample for problem in event.problems if problem.key == rule}
                found[rule].samples.update(
                    {complaints.shape(it): it for it in sorted(samples)}.values()
                )
                if not event.steps[1:]:  # of several commands, any may have printed it
                    found[rule].checkers.update(map(name_of, event.steps))


def _loop(events: list[Event], rule: str) -> list[Event]:
    """The calls after a failure, if they edit the named file and end in a run without the rule."""
    failure, *rest = events
    files = {problem.file for problem in failure.problems if problem.key == rule}
    commands, edited = set(map(name_of, failure.steps)), False
    for length, event in enumerate(rest, 1):
        edited |= event.kind == "edit" and any(event.target.endswith(file) for file in files)
        rerun = edited and not commands.isdisjoint(map(name_of, event.steps))
        if rerun and all(problem.key != rule for problem in event.problems):
            return rest[:length]
    return []


def sightings(seen: Observations, subject: str) -> Tally:
    return seen.load(loops).get(subject, Loops()).tally


def detect(seen: Observations) -> Iterator[Finding]:
    evidence, found = seen.load(Evidence), seen.load(loops)
    habits = evidence.habits({rule: it.tally for rule, it in found.items()})
    known = seen.load(Known)
    apart: dict[frozenset[tuple[str, int]], str] = {}
    for rule, tally in habits:  # rules that always fail together are about one mistake
        if not (_NO_LESSON.search(rule) or _is_covered(known, rule)):
            apart.setdefault(frozenset(tally.sightings), rule)
    return evidence.best(_finding(seen, rule, found[rule]) for rule in apart.values())


def _is_covered(known: Known, rule: str) -> bool:
    """By name, or by a sentence with the name's parts: "check all errors" covers `errcheck`."""
    if known.line_with(rule):
        return True
    name = re.split(r"[/:]", rule.lower())[-1]
    words = [word.removesuffix("s") for word in re.split(r"[-_]", name) if word != "no"]
    cuts = range(_SHORTEST_PART, len(name) - _SHORTEST_PART + 1)
    readings = [words] if len(words) > 1 else [[name[:cut], name[cut:]] for cut in cuts]
    sentences = (sentence for text in known.prose for sentence in text.split(". "))
    return any(all(_has(it, part) for part in parts) for it in sentences for parts in readings)


def _has(sentence: str, part: str) -> bool:
    """The part as a word, an inflection of it, or the word that it commonly abbreviates."""
    ending = r"(?:s|d|ed|ing|ors?|iables?|ants?|uments?)?"
    return part in sentence and bool(re.search(rf"\b(?:un)?{re.escape(part)}{ending}\b", sentence))


def _finding(seen: Observations, rule: str, found: Loops) -> Finding | None:
    evidence, tally = seen.load(Evidence), found.tally
    usual = [it for it in complaints.in_general(found.samples) if not _NO_LESSON.search(it)]
    if not usual and any(found.samples):
        return None  # a checker of many things, and another of them each time
    checker = code(commonest(found.checkers)) if found.checkers else "A check"
    reports = f" It reports {' or '.join(map(code, usual))}." if usual else ""
    line = f"- Keep to the lint rule {code(rule)} as you write.{reports}"
    return Finding(
        kind="REPEATED_RULE",
        subject=rule,
        title=f"Warn agents about {code(rule)}, which they keep breaking",
        message=f"{checker} failed on {code(rule)}, was fixed and passed "
        f"{tally.counted()}. No context file mentions it.",
        evidence=[
            *(f"{count} × {text}" for text, count in found.samples.most_common(3) if text),
            *tally.evidence(),
        ],
        related_files=[guidance.path(seen, tally)],
        action=guidance.add_line(seen, tally, line, guidance.STYLE),
        saving=evidence.saving(tally, "loop", line),
        cost=evidence.cost_of(line),
        category="optimization",
        confidence=by_cost(_CALLS_IN_A_LOOP * tally.count),
        private=True,
    )
