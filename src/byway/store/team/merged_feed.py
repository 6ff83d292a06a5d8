"""Numbers a team's changes and this machine's private ones as one feed.

When private changes are first read, they are pinned behind the team's newest change, which no
reader here can have passed. A change's number is then its own plus the count of the other kind
before it, so the numbers have no gaps and never move.
"""

import bisect

from byway.store.store import Change, Store

KIND = "merged-feed"
_NAME = "pins"
# The team's newest change at the time, and the last private change that follows it.
Pin = tuple[int, int]


def last_change(team: Store, private: Store) -> int:
    head, pins = _settled(team, private)
    return head + (pins[-1][1] if pins else 0)


def changes(team: Store, private: Store, after: int, limit: int) -> list[Change]:
    head, pins = _settled(team, private)
    pinned = pins[-1][1] if pins else 0

    def of_team(seq: int) -> int:
        earlier = bisect.bisect_left(pins, seq, key=lambda pin: pin[0])
        return seq + (pins[earlier - 1][1] if earlier else 0)

    def of_private(seq: int) -> int:
        return seq + pins[bisect.bisect_left(pins, seq, key=lambda pin: pin[1])][0]

    merged = []
    for store, last, number in ((team, head, of_team), (private, pinned, of_private)):
        seen = bisect.bisect_right(range(1, last + 1), after, key=number)
        page = store.changes(seen, limit) if seen < last else []
        merged += [change._replace(seq=number(change.seq)) for change in page if change.seq <= last]
    return sorted(merged, key=lambda change: change.seq)[:limit]


def _settled(team: Store, private: Store) -> tuple[int, list[Pin]]:
    head = team.last_change()  # first, so that whatever is pinned later lies behind it
    pins = _pins(private)
    if (pins[-1][1] if pins else 0) == private.last_change() and not _outruns(pins, head):
        return head, pins
    with private._driver.transaction():
        head, last = team.last_change(), private.last_change()
        # After a restore, the team's feed is shorter than it was.
        pins = [pin for pin in _pins(private) if pin[0] < head]
        pins += [(head, last)] if last else []
        private.set_state(KIND, _NAME, pins)
    return head, pins


def _outruns(pins: list[Pin], head: int) -> bool:
    return bool(pins) and pins[-1][0] > head


def _pins(private: Store) -> list[Pin]:
    return [(head, last) for head, last in private.state(KIND, _NAME) or ()]
