"""Times as seconds since the epoch, and as the ISO 8601 text that records hold."""

import re
from datetime import UTC, datetime

from byway.core.errors import InvalidInput

MINUTE = 60.0
HOUR = 60 * MINUTE
DAY = 24 * HOUR
_UNITS = {"s": 1.0, "m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}
_SPAN = r"\+?(\d+(?:\.\d+)?) ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|w|weeks?)"
_LAST_MOMENT = 253370764800.0  # the start of year 9999, which every time zone can still print


def stamp(moment: float) -> str:
    text = datetime.fromtimestamp(moment, UTC).isoformat(timespec="microseconds")
    return text.replace("+00:00", "Z")


def parse_time(text: str) -> float:
    """An ISO date or time. Without a zone it is UTC. Raises ValueError."""
    moment = datetime.fromisoformat(text.strip().upper())
    seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    if not 0 <= seconds <= _LAST_MOMENT:
        raise ValueError(f"{text} is out of range")
    return seconds


def parse_when(text: str, now: float) -> float:
    """A time as a person types it: `3d`, `tomorrow`, or a date in the local zone."""
    try:
        if (span := _span(text)) is not None:
            moment = now + span
        else:
            moment = datetime.fromisoformat(text.strip().upper()).timestamp()
    except (ValueError, OverflowError, OSError):
        moment = -1
    if not 0 <= moment <= _LAST_MOMENT:
        raise InvalidInput(
            f"Cannot read {text!r} as a time.",
            "Give a date such as 2031-01-20, or a span such as 30m, 4h, 3d or 2w.",
        )
    return moment


def parse_future(text: str, now: float) -> float:
    """The same, for a time at which something is to come back."""
    moment = parse_when(text, now)
    if moment < now:
        raise InvalidInput(
            f"{text.strip()} is in the past: it is now {local_text(now)}.",
            "Give a later date, or a span such as 4h or 3d.",
        )
    return moment


def is_span(text: str) -> bool:
    """Whether it says how long to wait, rather than naming a date."""
    return _span(text) is not None


def _span(text: str) -> float | None:
    spoken = text.strip().lower()
    found = re.fullmatch(_SPAN, "1d" if spoken == "tomorrow" else spoken)
    return float(found[1]) * _UNITS[found[2][0]] if found else None


def span_text(seconds: float) -> str:
    """A rough length of time, such as `3d`."""
    for unit in "dhm":
        if seconds >= _UNITS[unit]:
            return f"{int(seconds // _UNITS[unit])}{unit}"
    return f"{max(int(seconds), 0)}s"


def local_text(moment: float) -> str:
    return datetime.fromtimestamp(moment).strftime("%Y-%m-%d %H:%M")
