"""How each failed command was put right: by a flag, another command, a remedy or an edit."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from byway.detectors.mining.evidence import Evidence, tokens_of
from byway.detectors.mining.naming import is_git, is_plumbing, name_of
from byway.detectors.observations import Observations
from byway.transcripts.events import Event, Problem, Step, Trail
from byway.transcripts.shell import OMITTED

_LOOK_AHEAD = 14
_MOST_TRIES = 4
_MOST_REMEDIES = 2
_ALIKE = 0.6
_FOR_DEBUGGING = frozenset("-v -vv -x -q -s -h --verbose --quiet --debug --help --version".split())


class Recovery(NamedTuple):
    """`flag` and `replacement` change the command. In a `repair` the same one passes later."""

    how: Literal["flag", "replacement", "repair"]
    trail: Trail  # without its events
    failure: Event
    failed: Step
    working: Step
    remedies: tuple[Step, ...]
    edited: tuple[str, ...]
    tokens: int

    @property
    def problem(self) -> Problem:
        return next(iter(self.failure.problems), Problem("", ""))


def recoveries(seen: Observations) -> list[Recovery]:
    found = []
    for trail in seen.load(Evidence).trails():
        events, bare = trail.main_thread, Trail(trail.session, trail.host, [])
        for position, event in enumerate(events):
            if not event.steps or event.outcome == "ok":
                continue
            later = events[position + 1 : position + 1 + _LOOK_AHEAD]
            if event.outcome == "unknown":
                # History has no exit codes. All it shows is a retry, with a flag or after a remedy.
                before = events[position - 1].steps if position else ()
                recovery = _recovery(bare, event, later[:1]) or _rerun(bare, before, event, later)
            else:
                recovery = _recovery(bare, event, later)
            # A checker's finding that an edit put right is a matter for the detector of rules.
            by_rule = any(problem.file for problem in event.problems)
            if recovery and (not by_rule or (recovery.remedies and not recovery.edited)):
                found.append(recovery)
    return found


def _rerun(
    trail: Trail, before: tuple[Step, ...], first: Event, later: list[Event]
) -> Recovery | None:
    """A command, one or two others, and the first again. Not commands that just take turns."""
    lines = [event.steps for event in later[: _MOST_REMEDIES + 2]]
    if first.steps[1:] or first.steps not in lines[1 : _MOST_REMEDIES + 1]:
        return None
    again = lines.index(first.steps)
    between, (step,) = lines[:again], first.steps
    if not between or before in between or lines[again + 1 : again + 2] == between[:1]:
        return None
    remedies = tuple(it for steps in between for it in steps if not is_git(name_of(it)))
    if not remedies or is_plumbing(step):
        return None
    return Recovery("repair", trail, first, step, step, remedies, (), 0)


def added_flags(failed: Step, working: Step) -> str:
    """The flags and variables that only the second has, each flag with its value."""
    added = [word for word in working.variables if word not in failed.variables]
    had = {word.partition("=")[0] for word in failed.words}
    takes_value = False
    for word in working.words:
        is_flag = word.startswith("-")
        if is_flag and word.partition("=")[0] not in had and word not in _FOR_DEBUGGING:
            added.append(word)
            takes_value = "=" not in word
        else:
            if takes_value and not is_flag and word not in failed.words:
                added.append(word)
            takes_value = False
    return " ".join(added)


def _recovery(trail: Trail, failure: Event, later: list[Event]) -> Recovery | None:
    failed = _culprit(failure)
    if is_plumbing(failed):
        return None
    remedies: list[Step] = []
    edited: list[str] = []
    tokens, replaced = tokens_of(failure), None
    for tries, event, step in _successes(later, edited):
        how = _compare(failure, failed, step, changed=bool(edited), helped=bool(remedies))
        if how == "repair":
            tokens += sum(map(tokens_of, later[: later.index(event)]))
            return Recovery(how, trail, failure, failed, step, (*remedies,), (*edited,), tokens)
        if how and tries < _MOST_TRIES and not replaced:
            replaced = Recovery(how, trail, failure, failed, step, (), (), tokens)
            # Under another name, it was a remedy after all if the first command passes later.
            if name_of(step) == name_of(failed):
                break
        if name_of(step) not in map(name_of, failure.steps):
            remedies.append(step)
    return replaced


def _successes(later: list[Event], edited: list[str]) -> Iterator[tuple[int, Event, Step]]:
    """Steps that did not fail, with the number of commands before each. Edits go to `edited`."""
    tries = 0
    for event in later:
        if event.kind == "edit" and event.outcome == "ok":
            edited.append(event.target)
        if event.outcome != "failed":
            yield from ((tries, event, step) for step in event.steps)
        tries += bool(event.steps)


def _compare(
    failure: Event, failed: Step, step: Step, changed: bool, helped: bool
) -> Literal["flag", "replacement", "repair"] | None:
    same = name_of(step) == name_of(failed)
    if same and not changed and added_flags(failed, step) and not _lost_flags(failed, step):
        return "flag"
    if not failure.problems:
        # With no error to go by, only the very same command counts, and no edit.
        is_same = step == failed and OMITTED not in step.words and failure.outcome == "failed"
        return "repair" if is_same and helped and not changed else None
    if same and (changed or helped):
        return "repair"
    if changed or step == failed:
        return None
    if same:
        return "replacement" if _lost_flags(failed, step) or step.folder != failed.folder else None
    return "replacement" if _are_alike(failed, step) else None


def _lost_flags(failed: Step, working: Step) -> bool:
    return any(word.startswith("-") for word in added_flags(working, failed).split())


def _are_alike(failed: Step, step: Step) -> bool:
    """The same words under another program or runner, or the same program a little changed."""
    old, new = name_of(failed).split(), name_of(step).split()
    if len(new) > len(old) and new[-len(old) :] == old:
        return True
    if old[0] != new[0]:
        return failed.words[1:] == step.words[1:] and bool(failed.words[1:])
    dropped = " ".join(word for word in old if word not in new)
    added = " ".join(word for word in new if word not in old)
    return SequenceMatcher(None, dropped, added).ratio() >= _ALIKE


def _culprit(failure: Event) -> Step:
    """Of several steps, the one whose program the error names, else the last."""
    error = " ".join(problem.sample for problem in failure.problems)
    return next((step for step in failure.steps if step.words[0] in error), failure.steps[-1])
