"""Say whether each accepted fix stopped the waste that it was for."""

from collections.abc import Callable, Iterator

from byway.core.clock import DAY, parse_time
from byway.core.record import Suggestion
from byway.core.text import plural
from byway.detectors.finding import Finding
from byway.detectors.mining import (
    dead_paths,
    failures,
    flags,
    lookups,
    requests,
    rules,
    skipped,
    unused,
)
from byway.detectors.mining.chains import SEPARATOR, Runs
from byway.detectors.mining.evidence import Evidence, Tally, day_text
from byway.detectors.mining.logs import log_index
from byway.detectors.observations import NotRun, Observations

_ENOUGH_SESSIONS = 3
_FOLLOWED_FOR = 90 * DAY
_CONVINCING = 2  # sessions that would have shown it by now, at the old rate
_DETECTORS = (
    "drift-paths logs-chains logs-dead-paths logs-failures logs-flags logs-lookups logs-routines "
    "logs-orders logs-requests logs-rules logs-skipped logs-tasks"
).split()


def _chain_sightings(seen: Observations, subject: str) -> Tally:
    return seen.load(Runs).chains.get(tuple(subject.split(SEPARATOR)), Tally())


_WASTE: dict[str, Callable[[Observations, str], Tally]] = {
    "MISSING_PATH": dead_paths.sightings,
    "BROKEN_LINK": dead_paths.sightings,
    "STALE_LINE": dead_paths.sightings,
    "WRONG_GUESS": dead_paths.sightings,
    "REPEATED_RULE": rules.sightings,
    "REPEATED_ERROR": failures.sightings,
    "COMMAND_CORRECTION": failures.sightings,
    "NEEDED_FLAG": flags.sightings,
    "REPEATED_LOOKUP": lookups.sightings,
    "SKIPPED_CHECKS": skipped.sightings,
    "REPEATED_REQUEST": requests.sightings,
    "IGNORED_RULE": requests.sightings,
    "COMMAND_CHAIN": _chain_sightings,
}
_KEYED_BY_FILE = ("MISSING_PATH", "BROKEN_LINK", "STALE_LINE")
# A skill does not stop its steps from being run. It has worked if it is loaded.
_MEANT_TO_BE_LOADED = (
    "COMMAND_CHAIN",
    "COMMAND_ORDER",
    "REPEATED_TASK",
    "API_ROUTINE",
    "REPEATED_ROUTINE",
)


def detect(seen: Observations) -> Iterator[Finding]:
    cards = [card for detector in _DETECTORS for card in seen.cards(detector)]
    fixes = [it for it in cards if it["status"] == "completed" and it["metadata"].get("private")]
    if (fixes or not seen.load(log_index).stamps()) and not seen.load(Evidence).session_ends:
        raise NotRun("no agent logs of this project were found")
    for card in fixes:
        yield from _follow(seen, card)


def _follow(seen: Observations, card: Suggestion) -> Iterator[Finding]:
    evidence, kind = seen.load(Evidence), card["metadata"].get("kind", "")
    fixed = parse_time(card.get("execution", {}).get("completed_at") or card["updated_at"])
    later = evidence.sessions_since(fixed).count
    if not later or fixed < seen.now - _FOLLOWED_FOR:
        return
    name = f'{card["suggestion_id"]} "{card["title"]}", accepted {day_text(fixed)}'
    path = card["action"].get("file_path", "")
    if kind in _MEANT_TO_BE_LOADED and path.endswith(".md"):
        uses = _split(seen.load(unused.loads).get(path, Tally()), fixed)[1]
        sessions = plural(later, "session")
        seen.remarks.append(f"{name}: loaded in {len(uses.sessions)} of the {sessions} since.")
        return
    if kind not in _WASTE:
        return
    keys = card["metadata"].get("finding_keys", [])
    subjects = (key.split(":", 2 if kind in _KEYED_BY_FILE else 1)[-1] for key in keys)
    before, since = _split(Tally.sum_of(_WASTE[kind](seen, it) for it in subjects), fixed)
    earlier = max(len(evidence.session_ends) - later, 1)
    counts = (
        f"{plural(before.count, 'time')} in {len(before.sessions)} of {plural(earlier, 'session')} "
        f"before, {since.count} in {len(since.sessions)} of {later} since"
    )
    verdict = _verdict(len(before.sessions) / earlier * later, len(since.sessions), later)
    seen.remarks.append(f"{name}: {verdict} ({counts}).")
    if verdict == "has not stopped the waste" and evidence.is_habit(since):
        yield Finding(
            kind="FIX_NOT_WORKING",
            subject=card["suggestion_id"],
            title=f"An accepted fix has not helped: {card['title']}",
            message=f"{name}, {verdict}: {counts}. The rule exists but is not followed.",
            evidence=since.evidence(),
            related_files=[path] if path else [],
            brief="Reword or move what that suggestion added so that it is followed, or enforce it "
            f"with a hook. `byway undo {card['suggestion_id']}` takes it out.",
            category="learning",
            private=True,
        )


def _split(tally: Tally, moment: float) -> tuple[Tally, Tally]:
    before = Tally(it for it in tally.sightings if it[1] <= moment)
    return before, Tally(it for it in tally.sightings if it[1] > moment)


def _verdict(expected: float, found: int, later: int) -> str:
    if later < _ENOUGH_SESSIONS or (expected < _CONVINCING and found < _CONVINCING):
        return "too early to tell"
    if not found:
        return "stopped the waste"
    return "reduced the waste" if found <= expected / 2 else "has not stopped the waste"
