"""Calls that failed on a missing path, as evidence against the context line that caused them."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from byway.detectors.finding import Finding
from byway.detectors.mining import guidance
from byway.detectors.mining.evidence import Evidence, Tally, by_cost, commonest, tokens_of
from byway.detectors.mining.known import Known, Mention, whole
from byway.detectors.mining.naming import code, name_of
from byway.detectors.observations import Observations
from byway.hosts.context import is_read_by
from byway.transcripts.events import Event

_LOOK_AHEAD = 4
_MAY_BE_ABSENT = re.compile(r"(?i)\b(?:if|optional|creates?|writes?|saves?|output)\b|2>|\|\|")


class Misses:
    """Failed calls by the path that they tried, and the file of that name that was read next."""

    def __init__(self, seen: Observations) -> None:
        self.paths: dict[str, Tally] = defaultdict(Tally)
        self.in_subagents: dict[str, Tally] = defaultdict(Tally)
        self.found_at: dict[str, Counter[str]] = defaultdict(Counter)
        for trail in seen.load(Evidence).trails(shell_history=False):
            for position, event in enumerate(trail.events):
                if event.outcome == "missing" and (path := _tried(event)):
                    tallies = self.in_subagents if event.agent else self.paths
                    tallies[path].add(trail, event, tokens_of(event))
                    later = trail.events[position + 1 : position + 1 + _LOOK_AHEAD]
                    self.found_at[path].update(_namesakes(path, later)[:1])


def _caused_by(place: str, places: Iterable[str], tallies: dict[str, Tally]) -> Tally:
    """A call counts once, against the nearest of the places above its path."""

    def nearest(path: str) -> str:
        return max((it for it in places if f"{path}/".startswith(f"{it}/")), key=len, default="")

    return Tally.sum_of(it for path, it in tallies.items() if nearest(path) == place)


def _tried(event: Event) -> str:
    return event.target if event.kind in ("read", "edit") else event.scope


def _namesakes(path: str, later: list[Event]) -> list[str]:
    read = (event.target for event in later if event.kind == "read" and event.outcome == "ok")
    return [other for other in read if _stem(other) == _stem(path) and other != path]


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def sightings(seen: Observations, subject: str) -> Tally:
    """A context file may give only the end of a path."""
    part = f"/{subject.removeprefix('./').strip('/')}/"
    return Tally.sum_of(it for path, it in seen.load(Misses).paths.items() if part in f"/{path}/")


def detect(seen: Observations) -> Iterator[Finding]:
    evidence, misses = seen.load(Evidence), seen.load(Misses)
    stale = seen.findings("drift-paths")
    places = [place for finding in stale for place in finding.related_files[:1]]
    blamed: dict[str, Finding] = {}
    for finding in stale:
        if finding.related_files and _is_to_blame(seen, finding, stale):
            blamed.setdefault(finding.related_files[0].rstrip("/"), finding)
    for place, finding in blamed.items():
        main, sub = (_caused_by(place, blamed, it) for it in (misses.paths, misses.in_subagents))
        yield from _back(evidence, finding, main, sub)
    for finding, tally in _dead_commands(seen):
        yield from _back(evidence, finding, tally, Tally())
    yield from evidence.best(
        _unexplained(seen, path, tally)
        for path, tally in evidence.habits(misses.paths)
        if not any(f"{path}/".startswith(f"{place}/") for place in places)
    )


def _is_to_blame(seen: Observations, finding: Finding, stale: list[Finding]) -> bool:
    """Another host's file did not cause it, if one that these sessions load says the same."""
    hosts = {"", *seen.load(Evidence).hosts}
    loaded = {file.path for file in seen.context_files if is_read_by(file, hosts)}
    same = {other.file for other in stale if other.subject == finding.subject}
    return finding.file in loaded or loaded.isdisjoint(same)


def _back(evidence: Evidence, finding: Finding, main: Tally, sub: Tally) -> Iterator[Finding]:
    tally = main if main.count else sub
    if tally.count:
        more = f", and {sub.count} more in subagents" if main.count and sub.count else ""
        said = f"{code(finding.subject)} caused {tally.counted('failed call')}{more}."
        yield finding.backed_by(said, *tally.evidence(), saving=evidence.saving(tally, "call"))


def _dead_commands(seen: Observations) -> Iterator[tuple[Finding, Tally]]:
    """Only failures that say that the task is unknown count: it may have existed until lately."""
    dead = [it for it in seen.findings("drift-commands") if it.kind == "DEAD_COMMAND"]
    for finding in {it.subject: it for it in dead[::-1] if _is_to_blame(seen, it, dead)}.values():
        tally, command, task = Tally(), whole(finding.subject), finding.subject.split()[-1]
        for trail in seen.load(Evidence).trails(shell_history=False):
            for event in (event for event in trail.events if event.problems):
                named = any(task in problem.sample for problem in event.problems)
                if named and any(command.search(name_of(step)) for step in event.steps):
                    tally.add(trail, event, tokens_of(event))
        yield finding, tally


def _unexplained(seen: Observations, path: str, tally: Tally) -> Finding | None:
    if seen.tree.exists(path) or seen.tree.is_ignored(path):
        return None
    evidence, known = seen.load(Evidence), seen.load(Known)
    guesses = seen.load(Misses).found_at[path]
    real = commonest(guesses) if guesses and seen.tree.exists(commonest(guesses)) else None
    if real and known.line_with(path, real):
        return None
    if mention := known.line_with(path):
        return None if _MAY_BE_ABSENT.search(mention.text) else _stale_line(path, tally, mention)
    if real is None or known.line_with(real):
        return None
    line = f"- There is no {code(path)}; the file is {code(real)}."
    return Finding(
        kind="WRONG_GUESS",
        subject=path,
        title=f"Tell agents that {code(posixpath.basename(path))} is at {code(real)}",
        message=f"Agents tried {code(path)} {tally.counted()}, and then read {code(real)}.",
        evidence=tally.evidence(),
        related_files=[guidance.path(seen, tally), real],
        action=guidance.add_line(seen, tally, line, guidance.PLACES),
        saving=evidence.saving(tally, "call", line),
        cost=evidence.cost_of(line),
        category="optimization",
        confidence=by_cost(tally.count),
        private=True,
    )


def _stale_line(path: str, tally: Tally, mention: Mention) -> Finding:
    """The drift rules were not sure of this one, or do not read this file. The logs are."""
    return Finding(
        kind="STALE_LINE",
        subject=path,
        severity="warning",
        title=f"{mention.path} sends agents to {code(path)}, which is missing",
        message=f"{code(path)} does not exist, and caused {tally.counted('failed call')}.",
        file=mention.path,
        line=mention.line,
        evidence=tally.evidence(),
        brief="Correct or remove this line, so that agents stop looking for the path.",
        category="optimization",
        confidence=by_cost(tally.count),
        private=True,
    )
