"""Flags that a command always needs."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from byway.core.secrets import REDACTED
from byway.detectors.finding import Finding
from byway.detectors.mining import guidance, runners
from byway.detectors.mining.evidence import PLAINLY, Evidence, Tally, by_cost, commonest, good_runs
from byway.detectors.mining.known import Known
from byway.detectors.mining.naming import (
    code,
    is_git,
    is_plumbing,
    is_reckless,
    is_runnable,
    name_of,
    spelled,
)
from byway.detectors.mining.recoveries import Recovery, added_flags, recoveries
from byway.detectors.observations import Observations
from byway.transcripts.events import Step
from byway.transcripts.shell import OMITTED
from byway.transcripts.sources import SHELL_HISTORY

_BETWEEN = " + "
_NO_VALUE = re.compile(r"^-|/|\.\w+$")  # another flag, or a path
_ALWAYS = 0.9
_STEADY = 0.15  # runs for each session
_LEAST_TYPED = 6
_SHORTEST_DEFAULT = 8  # characters; `-d` is quicker to type than an alias is to learn


def _retries(seen: Observations) -> dict[str, list[Recovery]]:
    found = defaultdict(list)
    for it in seen.load(recoveries):
        if it.how == "flag":
            flag = added_flags(it.failed, it.working).split()[0].partition("=")[0]
            found[f"{name_of(it.failed)}{_BETWEEN}{flag}"].append(it)
    return found


def sightings(seen: Observations, subject: str) -> Tally:
    tally = Tally()
    for it in seen.load(_retries).get(subject, ()):
        tally.add(it.trail, it.failure, it.tokens)
    return tally


def detect(seen: Observations) -> Iterator[Finding]:
    evidence, retries = seen.load(Evidence), seen.load(_retries)
    tallies = {subject: sightings(seen, subject) for subject in retries}
    habits = evidence.habits(tallies, also=lambda it: len(tallies[it].sessions) > 1)
    needed = list(evidence.best(_needed(seen, key, retries[key], tally) for key, tally in habits))
    yield from needed
    yield from evidence.best(_always_typed(seen, {it.subject.split(_BETWEEN)[0] for it in needed}))


def _needed(
    seen: Observations, subject: str, group: list[Recovery], tally: Tally
) -> Finding | None:
    """Retried with the flag again and again, and hardly ever successful without it."""
    name, _, flag = subject.partition(_BETWEEN)
    target = _shared_target([it.failed for it in group])
    with_flag, without = _successes(seen, name, target, flag)
    good = with_flag + max(without - tally.typed, 0)  # history cannot tell that those failed
    if with_flag < _ALWAYS * good:
        return None
    evidence = seen.load(Evidence)
    if not evidence.is_habit(tally) and with_flag < 2 * evidence.min_sessions:
        return None  # few failures will do only if the flag is in steady use
    example = commonest(Counter(it.working for it in group))
    flags = commonest(Counter(_of_flag(it, flag) for it in group))
    if seen.load(Known).line_with(name, flag) or (not target and _is_in_a_task(seen, name, flag)):
        return None
    where = f" on {code(target)}" if target else ""
    instance = f", as in {code(spelled(example))}" if is_runnable(example) else ""
    line = f"- {code(name)}{where} needs {code(flags)}{instance}."
    if OMITTED in flags or is_reckless(f"{name} {flags}{instance}"):
        return None
    error = group[-1].problem.sample
    is_steady = with_flag >= _STEADY * len(evidence.session_ends)
    usual = is_steady and tally.tokens < PLAINLY * evidence.cost_of(line)
    return Finding(
        kind="NEEDED_FLAG",
        subject=subject,
        title=f"Tell agents that {code(name)} needs {code(flags)}",
        message=f"{code(name)}{where} had to be run again with {code(flags)} {tally.counted()}. "
        f"{with_flag} of its {good} good runs have it.",
        evidence=[f"Without it: {error}", *tally.evidence()] if error else tally.evidence(),
        related_files=[guidance.path(seen, tally)],
        action=guidance.add_line(seen, tally, line, guidance.COMMANDS),
        # A failed call costs a turn and few tokens, so for a usual command the counts decide.
        saving=None if tally.typed or usual else evidence.saving(tally, "failed call", line),
        cost=evidence.cost_of(line),
        category="optimization",
        confidence=by_cost(tally.count),
        private=True,
    )


def _of_flag(retry: Recovery, flag: str) -> str:
    added = added_flags(retry.failed, retry.working)
    return spelled(Step((), (added,))) if not flag.startswith("-") and " " not in added else added


def _shared_target(steps: list[Step]) -> str:
    """The folder or file that all of them name, if any."""
    paths = [next((word for word in step.words[1:] if "/" in word), "") for step in steps]
    if not all(paths) or any(path.startswith("/") for path in paths):
        return ""
    return posixpath.commonpath([path.removesuffix("/...") for path in paths])


def _successes(seen: Observations, name: str, target: str, flag: str) -> tuple[int, int]:
    has_flag: Counter[bool] = Counter()
    for step, count in seen.load(good_runs).items():
        if name_of(step) == name and any(target in word for word in step.words):
            given = (word.partition("=")[0] for word in (*step.variables, *step.words))
            has_flag[flag in given] += count
    return has_flag[True], has_flag[False]


def _is_in_a_task(seen: Observations, name: str, flag: str) -> bool:
    return any(name in task.body and flag in task.body for task in seen.load(runners.tasks))


def _always_typed(seen: Observations, reported: set[str]) -> Iterator[Finding]:
    """Long flags that a person types every time. For an agent that costs nothing."""
    evidence = seen.load(Evidence)
    tallies: dict[str, Tally] = defaultdict(Tally)
    forms: dict[str, Counter[Step]] = defaultdict(Counter)
    for trail in evidence.trails():
        for event in trail.events if trail.host == SHELL_HISTORY else ():
            for step in event.steps:
                if not (is_plumbing(step) or is_git(name := name_of(step)) or name in reported):
                    tallies[name].add(trail, event)
                    forms[name][step] += 1
    for name, tally in evidence.habits(tallies):
        flags = _constant_flags(forms[name])
        if tally.count < _LEAST_TYPED or len(flags) < _SHORTEST_DEFAULT or is_reckless(flags):
            continue
        first = flags.split()[0].partition("=")[0]
        if seen.load(Known).line_with(name, first) or _is_in_a_task(seen, name, first):
            continue
        command = spelled(Step((name, flags)))
        arithmetic = f"{tally.count} runs × {len(flags)} characters"
        yield Finding(
            kind="USUAL_FLAGS",
            subject=name,
            title=f"Make {code(flags)} the default for {code(name)}",
            message=f"{code(name)} was typed {tally.counted()}, nearly always with {code(flags)}. "
            f"Accepting tells agents so. For your own shell, make {code(command)} an alias.",
            evidence=tally.evidence(),
            related_files=[guidance.path(seen, tally)],
            action=guidance.add_line(
                seen, tally, f"- Run {code(name)} as {code(command)}.", guidance.COMMANDS
            ),
            saving={
                "amount": tally.count * len(flags),
                "unit": "keystrokes",
                "arithmetic": arithmetic,
            },
            cost=len(command),
            category="optimization",
            confidence=by_cost(tally.count),
            private=True,
        )


def _constant_flags(forms: Counter[Step]) -> str:
    """The flags in nearly every run. One whose value varies is no default."""
    counts: Counter[str] = Counter()
    for step, runs in forms.items():
        for word, following in zip(step.words, (*step.words[1:], "-"), strict=True):
            if word.startswith("-"):
                counts[word] += runs
                if "=" not in word and not _NO_VALUE.search(following):
                    counts[f"{word} {following}"] += runs
    usual = [flag for flag, count in counts.items() if count >= _ALWAYS * forms.total()]
    valued = {flag.partition(" ")[0] for flag in counts if " " in flag}
    kept = [flag for flag in usual if " " in flag or flag not in valued]
    kept = [flag for flag in kept if not any(it.startswith(f"{flag} ") for it in kept)]
    return " ".join(flag for flag in kept if OMITTED not in flag and REDACTED not in flag)
