"""Measure a session's context from the freshest source, and grade it against the thresholds."""

import os
import time

from byway.hosts.events import Event, read_object
from byway.watchdog import windows
from byway.watchdog.state import Notes, safe_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Any

FRESH_SECONDS = 60
_FIRST_READ = 64 * 1024
_FURTHEST_BACK = 16 * 1024 * 1024  # single lines reach a megabyte
_LARGEST_WINDOW = 1_100_000


class Fill:
    """Either figure is 0 when it is unknown. `assumed` is the window, if no host stated it."""

    def __init__(self, tokens: int = 0, percent: float = 0, assumed: int = 0) -> None:
        self.assumed = assumed
        self.tokens = tokens
        self.percent = min(percent, 100)

    @property
    def is_known(self) -> bool:
        return bool(self.tokens or self.percent)

    def level(self, settings: "Mapping[str, Any]", margin: float = 1) -> int:
        """0, 1 or 2: the highest pair of thresholds of which one is reached. A 0 is off."""

        def reaches(percent: float, tokens: int) -> bool:
            return 0 < percent * margin <= self.percent or 0 < tokens * margin <= self.tokens

        if reaches(settings["watchdog.critical_percent"], settings["watchdog.critical_tokens"]):
            return 2
        return int(reaches(settings["watchdog.percent"], settings["watchdog.tokens"]))

    def describe(self, settings: "Mapping[str, Any]") -> str:
        """A low share is left out: it may be of a window that the host never fills."""
        if not self.tokens:
            return f"{self.percent:.0f}% of its window"
        if not Fill(0, self.percent).level(settings):
            return f"{self.tokens:,} tokens"
        doubt = f", if that is {self.assumed:,}" if self.assumed else ""
        return f"{self.tokens:,} tokens ({self.percent:.0f}% of its window{doubt})"

    def is_nearly_full(self, settings: "Mapping[str, Any]") -> bool:
        """Many tokens alone do not make it so, and neither does an assumption."""
        return not self.assumed and Fill(0, self.percent).level(settings) > 1


class Logged:
    """What a log's last response tells. A size is 0 when it is unknown."""

    def __init__(self, tokens: int = 0, window: int = 0, model: str = "", usual: int = 0) -> None:
        self.tokens, self.window, self.model, self.usual = tokens, window, model, usual


def measure(event: Event, notes: Notes, project: Notes) -> Fill:
    compaction = notes.read("compaction")
    since = max(number(compaction.get("time")), time.time() - FRESH_SECONDS)
    status = notes.read("status")
    if number(status.get("time")) > since:
        return Fill(int(number(status.get("tokens"))), number(status.get("percent")))
    logged = Logged(*event.stated_fill) if event.stated_fill[0] else last_fill(event, notes)
    tokens, window = logged.tokens, logged.window or _window(event, notes)
    bridged = _bridge_percent(event.session_id, since)
    if bridged is None:
        assumed = 0 if window else windows.likely(project, logged.model, logged.usual, tokens)
        return Fill(tokens, 100 * tokens / (window or assumed), assumed)
    # The bridge has no token count. The log's is used unless it cannot be of the same moment.
    return Fill(tokens if tokens * 100 <= bridged * _LARGEST_WINDOW else 0, bridged)


def last_fill(event: Event, notes: Notes) -> Logged:
    """Rows from before the last compaction are ignored: it is logged later than it is announced."""
    after = int(number(notes.read("compaction").get("offset")))
    try:
        for line in _lines_backwards(event.transcript_path, after):
            if fill := _fill_in(event, line):
                return fill
    except (OSError, ValueError):
        pass
    return Logged()


def _lines_backwards(path: str, after: int) -> "Iterator[bytes]":
    if not os.path.isfile(path):
        return
    with open(path, "rb") as file:
        end = file.seek(0, os.SEEK_END)
        floor = max(after if after <= end else 0, end - _FURTHEST_BACK, 0)
        length, unfinished = _FIRST_READ, b""
        while end > floor:
            start = file.seek(max(end - length, floor))
            unfinished, *lines = (file.read(end - start) + unfinished).split(b"\n")
            yield from reversed(lines)
            end, length = start, length * 2
        yield unfinished


def _fill_in(event: Event, line: bytes) -> Logged | None:
    if not any(marker in line for marker in event.fill_markers):
        return None
    try:
        fill = event.fill_in(row := read_object(line))
        return Logged(*fill, *event.model_in(row)) if fill else None
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        return None


def from_status_line(event: Event, notes: Notes) -> Fill:
    """`total_input_tokens` is not used: in older versions it is a running total."""
    context = _table(event.raw.get("context_window"))
    usage = _table(context.get("current_usage"))
    tokens = int(sum(number(count) for name, count in usage.items() if name.endswith("_tokens")))
    percent, window = number(context.get("used_percentage")), _window(event, notes)
    if window and (not percent or event.compaction_window):
        percent = 100 * tokens / window or percent
    return Fill(tokens, percent)


def _window(event: Event, notes: Notes) -> int:
    """Only some events state it, so it is remembered for the others."""
    stated = number(_table(event.raw.get("context_window")).get("context_window_size"))
    known = number(notes.read("window").get("size"))
    if stated and stated != known:
        notes.write("window", {"size": stated})
    return int(min(filter(None, [stated or known, event.compaction_window]), default=0))


def _bridge_percent(session_id: str, since: float) -> float | None:
    """GSD's status line writes this file, in place, so it may be half written."""
    if safe_name(session_id) != session_id:
        return None
    temporary = next(filter(None, map(os.environ.get, ("TMPDIR", "TMP", "TEMP"))), "/tmp")
    bridge = Notes(temporary).read(f"claude-ctx-{session_id}.json")
    remaining = bridge.get("remaining_percentage")
    if not since < number(bridge.get("timestamp")) < time.time() + FRESH_SECONDS:
        return None
    return 100 - remaining if isinstance(remaining, int | float) and 0 <= remaining <= 100 else None


def number(value: object) -> float:
    return value if isinstance(value, int | float) and 0 < value < 1e15 else 0


def _table(value: object) -> "dict[str, Any]":
    return value if isinstance(value, dict) else {}
