"""A checker's rule that agents break, fix and break again."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from byway.detectors.finding import Finding
from byway.detectors.mining import guidance
from byway.detectors.mining.evidence import Evidence, Tally, by_cost, commonest, tokens_of
from byway.detectors.mining.known import Known
from byway.detectors.mining.naming import code, name_of
from byway.detectors.observations import Observations
from byway.transcripts.events import Event, Trail

_LONGEST_LOOP = 30  # calls; after that the session has moved on
_CALLS_IN_A_LOOP = 3  # at least: the failure, the edit and the rerun
_SHORTEST_PART = 3
_PARTICULAR = re.compile(r"`[^`]*`|\"[^\"]*\"|'[^']*'|(?<![A-Z\d])\d+")
# A compiler's complaints come of half-written code. A line of context prevents none of them.
_COMPILER = re.compile(r"(?:TS|CS)(?!6133|6196)\d+")
_CODE = re.compile(r"[A-Z]+\d+: ")


@dataclass
class Loops:
    tally: Tally = field(default_factory=Tally)
    complaints: Counter[str] = field(default_factory=Counter)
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
                found[rule].samples.update(samples)
                found[rule].complaints.update(set(map(_in_general, samples)))
                found[rule].checkers.update({name_of(step) for step in event.steps})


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


def _in_general(complaint: str) -> str:
    """The complaint without the names in it."""
    lead = found[0] if (found := _CODE.match(complaint)) else ""
    text = complaint.removeprefix(lead)
    head = text.partition(": ")[0]
    return lead + _PARTICULAR.sub("…", head if " " in head else text)[:90]


def sightings(seen: Observations, subject: str) -> Tally:
    return seen.load(loops).get(subject, Loops()).tally


def detect(seen: Observations) -> Iterator[Finding]:
    evidence, found = seen.load(Evidence), seen.load(loops)
    habits = evidence.habits({rule: it.tally for rule, it in found.items()})
    habits = [it for it in habits if evidence.is_worth_a_line(len(it[1].sessions))]
    known = seen.load(Known)
    unwritten = (it for it, _ in habits if not (_COMPILER.fullmatch(it) or _is_covered(known, it)))
    return evidence.best(_finding(seen, rule, found[rule]) for rule in unwritten)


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


def _finding(seen: Observations, rule: str, found: Loops) -> Finding:
    evidence, tally = seen.load(Evidence), found.tally
    checker = max(found.checkers, key=lambda name: (found.checkers[name], "lint" in name))
    usual = [text for text, count in found.complaints.most_common(2) if count * 4 >= tally.count]
    if found.samples[sample := commonest(found.samples)] * 2 > tally.count:
        usual = [sample[:120]]  # its particulars are the same each time, so they are the lesson
    examples = " or ".join(map(code, filter(None, usual or [commonest(found.complaints)])))
    line = f"- Avoid {code(rule)} failures{examples and ': '}{examples}."
    return Finding(
        kind="REPEATED_RULE",
        subject=rule,
        title=f"Warn agents about {code(rule)}, which they keep breaking",
        message=f"{code(checker)} failed on {code(rule)}, was fixed and passed "
        f"{tally.counted()}. No context file mentions it.",
        evidence=[
            *(f"{count} × {text}" for text, count in found.complaints.most_common(3)),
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
