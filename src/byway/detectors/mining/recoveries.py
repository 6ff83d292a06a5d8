"""How each failed command was put right: by a flag, another command, a remedy or an edit."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from byway.detectors.mining.evidence import Evidence, tokens_of
from byway.detectors.mining.naming import is_plumbing, name_of
from byway.detectors.observations import Observations
from byway.hosts.logs.events import Event, Problem, Step, Trail

_LOOK_AHEAD = 14
_MOST_TRIES = 4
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
            if event.steps and event.outcome != "ok" and not any(it.file for it in event.problems):
                # History has no exit codes. A retry at once with one more flag is all it shows.
                reach = 1 if event.outcome == "unknown" else _LOOK_AHEAD
                if recovery := _recovery(bare, event, events[position + 1 : position + 1 + reach]):
                    found.append(recovery)
    return found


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
            added += [word] * (takes_value and not is_flag and word not in failed.words)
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
        if step != failed:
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
        return None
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
