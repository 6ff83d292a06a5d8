"""How often one token may call one replica."""

import math
import threading
import time
from collections.abc import Callable

from byway.project.options.teams import REQUESTS_PER_MINUTE
from byway.web.problems import HttpError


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
