"""Numbers, times and prose as the pages show them."""

import re
from datetime import date

from markupsafe import Markup, escape

from byway.core.clock import DAY, HOUR, MINUTE
from byway.core.text import printable

_NOTHING = "–"


def prose(text: object) -> Markup:
    """Plain text, in which only `backticks` mean anything."""
    escaped = str(escape(printable(str(text))))
    return Markup(re.sub(r"(?<!`)`([^`\n]+)`(?!`)", r"<code>\1</code>", escaped))


def percent(share: float | None) -> str:
    return _NOTHING if share is None else f"{share:.0%}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return _NOTHING
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    size, unit = next(
        pair for pair in ((DAY, "d"), (HOUR, "h"), (MINUTE, "min"), (1, "s")) if seconds >= pair[0]
    )
    count = seconds / size
    return f"{round(count, 1 if count < 10 else 0):g} {unit}"


def amount(number: float) -> str:
    for size, suffix in ((1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{round(number / size, 1):g}{suffix}"
    return f"{round(number, 1):g}"


def label(word: str) -> str:
    """`MISSING_PATH` and `quick-win` as `Missing path` and `Quick win`."""
    return word.replace("_", " ").replace("-", " ").capitalize()


def status_word(status: object) -> str:
    return "Snoozed" if status == "deferred" else label(str(status))


def terminal_text(output: str) -> str:
    """A command's output without its colour codes."""
    plain = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", output)
    return printable(plain.replace("\r\n", "\n").replace("\r", "\n"))


def day(iso_date: str) -> str:
    parsed = date.fromisoformat(iso_date)
    return f"{parsed.day} {parsed:%b}"
