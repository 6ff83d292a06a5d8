"""Commits long work in parts, so that other writers get the store in between."""

import contextlib
import math
from collections.abc import Iterable
from contextlib import AbstractContextManager
from time import monotonic, sleep

from byway.inbox.desk import Desk

_TURN_SECONDS = 1.0
_PAUSE_SECONDS = 0.11  # a writer that waits for SQLite tries again every 0.1 s


def take(
    desk: Desk, steps: Iterable[object], safeguard: AbstractContextManager[None] | None = None
) -> None:
    """Each step writes as it is drawn, and a turn may end after it.

    Work that must not stay half done gives a `safeguard`, which is entered before any part commits.
    The shared server has nowhere to keep one, so it takes a single turn.
    """
    is_single = desk.store.uncommitted is not None or (safeguard and not desk.has_checkout)
    rest = iter(steps)
    with contextlib.ExitStack() as entered:
        while True:
            with desk.transaction(), desk.store.saving_many():
                deadline = math.inf if is_single else monotonic() + _TURN_SECONDS
                for _ in rest:
                    if monotonic() > deadline:
                        break
                else:
                    return
                if safeguard:
                    entered.enter_context(safeguard)
                    safeguard = None
            sleep(_PAUSE_SECONDS)
