"""Lets callers in by token, as often as one token may call one replica."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterator

from byway.core.errors import NotPermitted, StoreUnavailable
from byway.inbox.admin import tokens
from byway.project.options.teams import REQUESTS_PER_MINUTE
from byway.project.project import Project
from byway.web.problems import HttpError
from byway.web.site import Caller


class RateLimit:
    """A bucket for each token, which holds a minute's requests and refills evenly."""

    def __init__(self, per_minute: int, now: Callable[[], float] = time.monotonic) -> None:
        self._size = per_minute
        self._now = now
        self._buckets: dict[str, tuple[float, float]] = {}
        self._lock = threading.Lock()

    def spend(self, name: str) -> None:
        if not self._size:
            return
        with self._lock:
            now, per_second = self._now(), self._size / 60
            left, then = self._buckets.get(name, (self._size, now))
            left = min(self._size, left + (now - then) * per_second)
            self._buckets[name] = (left - 1 if left >= 1 else left, now)
        if left < 1:
            wait = math.ceil((1 - left) / per_second)
            raise HttpError(
                429,
                "too_many_requests",
                f"The token {name} is over its limit of {self._size:,} requests a minute.",
                f"Try again in {wait} s. The server's setting is {REQUESTS_PER_MINUTE.name}.",
                {"Retry-After": str(wait)},
            )


class TokenAccess:
    """Sessions are in the store, so any replica can check one. They end with their token."""

    hint = "Use a token from `byway token create`. Whoever runs this server can make you one."

    def __init__(self, project: Project, limit: RateLimit) -> None:
        self._project = project
        self._limit = limit

    def bearer(self, token: str, acting_as: str | None) -> Caller | None:
        with _discreetly():
            caller = self._admitted(tokens.holder_of(self._project, token))
        if caller and acting_as not in (None, caller.actor.name):
            raise NotPermitted(
                "A token acts only under its own name.", "Leave out the Byway-Actor header."
            )
        return caller

    def sign_in(self, secret: str, cookie: str) -> bool:
        if self.bearer(secret, None) is None:
            return False
        with _discreetly():
            tokens.begin_session(self._project, secret, cookie, time.time())
        return True

    def sign_out(self, cookie: str) -> None:
        with _discreetly():
            tokens.end_session(self._project, cookie)

    def session(self, cookie: str) -> Caller | None:
        with _discreetly():
            return self._admitted(tokens.holder_of_session(self._project, cookie, time.time()))

    def _admitted(self, holder: tokens.Holder | None) -> Caller | None:
        if holder is None:
            return None
        caller = Caller(*holder)
        self._limit.spend(caller.actor.token)
        return caller


@contextlib.contextmanager
def _discreetly() -> Iterator[None]:
    """An outage's reason names the database's hosts, and this caller may be anyone."""
    try:
        yield
    except StoreUnavailable:
        raise StoreUnavailable(
            "The server cannot reach its store.",
            "Try again shortly. On the server, `byway doctor` gives the cause.",
        ) from None
