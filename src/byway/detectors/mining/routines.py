"""Routines that show whatever was asked: calls to one API, and files edited in pairs."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from byway.detectors.finding import Finding
from byway.detectors.git_history import GitHistory, literal
from byway.detectors.mining import guidance
from byway.detectors.mining.evidence import Evidence, Tally, by_cost, commonest
from byway.detectors.mining.known import Known
from byway.detectors.mining.naming import code, is_test_file, is_web_call, name_of, spelled
from byway.detectors.observations import Observations
from byway.transcripts.events import Event, Step

_LEGEND = 'These forms worked. Before you run one, put an id for `N` and your own text for `"…"`.'
_WORKS = 0.8
_TOGETHER = 0.8
_OTHERWISE = 0.3  # the second file must not be one that most sessions edit anyway
_LEAST_PAIRED_SESSIONS = 5
_LEAST_PAIRED_DAYS = 3  # fewer are one piece of work
_COMMITS_COMPARED = 100
_MOST_FILES = 40  # a session that edits more is a sweep, and pairs everything
_NOT_CODE = re.compile(r"\.(?:md|txt|lock|sum)$|-lock\.")


def detect(seen: Observations) -> Iterator[Finding]:
    evidence = seen.load(Evidence)
    yield from evidence.best(_api_routines(seen))
    yield from evidence.best(_paired_edits(seen))


def _family(name: str) -> str:
    """The client, with the address up to the word after its first number."""
    found = re.fullmatch(r"(.*?/(?<!repos/)(?<!repos/N/)N/[a-z_-]+)(?:/.*)?", name)
    return found[1] if found else name


def _api_routines(seen: Observations) -> Iterator[Finding]:
    evidence, known = seen.load(Evidence), seen.load(Known)
    tallies: dict[str, Tally] = defaultdict(Tally)
    working: dict[str, Counter[Step]] = defaultdict(Counter)
    failures: dict[str, Tally] = defaultdict(Tally)
    runs: Counter[str] = Counter()
    for trail in evidence.trails(shell_history=False):
        for event in trail.main_thread:
            for step in event.steps:
                if is_web_call(name := name_of(step)) and "/N/" in name:
                    tallies[_family(name)].add(trail, event)
                    runs[name] += 1
                    if event.outcome == "ok":
                        working[name][step] += 1
                    else:
                        failures[_family(name)].add(trail, event)
    for family, tally in evidence.habits(failures):
        nouns = [part for part in family.split("/") if part != "N"][-2:]
        label = f"{' '.join(nouns)} api"
        good = [
            it
            for it, count in runs.most_common()
            if _family(it) == family and count > 2 and working[it].total() >= _WORKS * count
        ]
        if len(good) < 2 or known.line_with(family.split()[0], *nouns):
            continue
        calls = [
            re.sub(r"(?<=/)\d+\b", "N", spelled(commonest(working[name]))) for name in good[:5]
        ]
        body = f"# {label}\n\n## Steps\n\n{_LEGEND}\n\n"
        action = guidance.add_skill(
            seen,
            tally,
            label,
            f"Use to work with {' '.join(nouns)} through {family.rpartition(' ')[0]}.",
            body + "\n".join(f"- {code(call)}" for call in calls),
        )
        if action is None:
            continue
        yield Finding(
            kind="API_ROUTINE",
            subject=family,
            title=f"Add a skill for {code(family)}",
            message=f"Sessions made {tallies[family].counted('call')} to {code(family)} and "
            f"below, with {tally.counted('failure')}. Nothing in the repository says how. The "
            "skill lists the forms that worked.",
            evidence=tally.evidence(),
            related_files=[action["file_path"]],
            action=action,
            category="optimization",
            confidence=by_cost(tally.count),
            private=True,
        )


class Edited(NamedTuple):
    time: int
    setbacks: int  # how many the session had had by then


def _is_a_setback(event: Event) -> bool:
    return event.kind == "prompt" or (event.kind == "shell" and event.outcome == "failed")


def _edited_files(seen: Observations) -> Iterator[tuple[str, dict[str, Edited]]]:
    """Each session, with its first edit of each source file."""
    for trail in seen.load(Evidence).trails(shell_history=False):
        edits: dict[str, Edited] = {}
        setbacks = 0
        for event in trail.events:
            setbacks += _is_a_setback(event)
            if event.kind == "edit" and event.outcome == "ok":
                edits.setdefault(event.target, Edited(event.time, setbacks))
        files = {it: edits[it] for it in edits if not (_NOT_CODE.search(it) or is_test_file(it))}
        if 0 < len(files) <= _MOST_FILES:
            yield trail.session, files


def _paired_edits(seen: Observations) -> Iterator[Finding]:
    known, sessions = seen.load(Known), dict(_edited_files(seen))
    edits = Counter(path for files in sessions.values() for path in files)
    pairs = Counter(pair for files in sessions.values() for pair in permutations(files, 2))
    taken: set[str] = set()
    for (first, second), together in pairs.most_common():
        others = len(sessions) - edits[first]
        usual = together >= max(_TOGETHER * edits[first], _LEAST_PAIRED_SESSIONS)
        special = others >= 3 and edits[second] - together <= _OTHERWISE * others
        is_mutual = together * 2 > edits[second]  # else the second is a hub, and goes with anything
        if not (usual and special and _are_siblings(first, second, is_mutual)) or first in taken:
            continue
        tally = Tally(
            (name, files[first].time)
            for name, files in sessions.items()
            if first in files
            and second in files
            and files[first].setbacks != files[second].setbacks
        )
        if len(tally.days) < _LEAST_PAIRED_DAYS or not seen.load(Evidence).is_habit(tally):
            continue
        taken.update((first, second))
        names = posixpath.basename(first), posixpath.basename(second)
        if known.line_with(*names) or not all(map(seen.tree.exists, (first, second))):
            continue
        if _mostly_committed_apart(seen, first, second):
            continue
        line = f"- A change to {code(first)} usually needs one in {code(second)} too."
        yield Finding(
            kind="PAIRED_EDITS",
            subject=f"{first} {second}",
            title=f"Note that {code(names[0])} changes with {code(names[1])}",
            message=f"Of {edits[first]} sessions that edited {code(first)}, {together} also edited "
            f"{code(second)}. In {tally.count} of them, one of the two was edited only after a "
            "failed command or another prompt. No context file says that they go together.",
            evidence=tally.evidence(),
            related_files=[guidance.path(seen, tally), first, second],
            action=guidance.add_line(seen, tally, line, guidance.PLACES),
            category="optimization",
            confidence=by_cost(tally.count),
            private=True,
        )


def _mostly_committed_apart(seen: Observations, first: str, second: str) -> bool:
    """A long session edits many files for many reasons. A commit is one change."""
    log = seen.load(GitHistory).log(f"-{_COMMITS_COMPARED}", "--full-diff", "--", literal(first))
    together = [second in paths for _, paths in log]
    return bool(together) and sum(together) * 2 <= len(together)


def _are_siblings(first: str, second: str, is_mutual: bool) -> bool:
    """Twins that differ in one word, or files of two languages. A compiler finds the rest."""
    one, other = (re.split(r"[/_.-]", path) for path in (first, second))
    differences = sum(a != b for a, b in zip(one, other, strict=False))
    named_alike = (
        len(one) == len(other)
        and differences == 1
        and len(re.split("[_-]", posixpath.basename(first))) > 2
    )
    same_name = posixpath.basename(first) == posixpath.basename(second)
    return named_alike or same_name or (is_mutual and one[-1].rstrip("x") != other[-1].rstrip("x"))
