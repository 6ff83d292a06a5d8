"""Numbers, times and prose as the pages show them."""

import re
from datetime import date

from markupsafe import Markup, escape

from byway.core.analytics import duration_text
from byway.core.text import printable, without_colour

_NOTHING = "–"
_CODE = re.compile(r"(?<!`)`([^`\n]+)`(?!`)")
_FENCE = re.compile(r"\n{0,2}^```[a-z]{0,12}$\n{0,2}", re.MULTILINE)


def prose(text: object) -> Markup:
    """Plain text, in which only `backticks` and fenced blocks mean anything."""
    parts = _FENCE.split(str(escape(printable(str(text)))))
    return Markup(
        "".join(
            f'<code class="block">{part}</code>' if n % 2 else _CODE.sub(r"<code>\1</code>", part)
            for n, part in enumerate(parts)
        )
    )


def percent(share: float | None) -> str:
    return _NOTHING if share is None else f"{share:.0%}"


def duration(seconds: float | None) -> str:
    return _NOTHING if seconds is None else duration_text(seconds)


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
    return printable(without_colour(output).replace("\r\n", "\n").replace("\r", "\n"))


def day(iso_date: str) -> str:
    parsed = date.fromisoformat(iso_date)
    return f"{parsed.day} {parsed:%b}"
