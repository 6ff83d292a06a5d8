"""A command's output without its secrets, even while it is still coming in pieces."""

import re

from byway.core.secrets import redact
from byway.core.text import without_colour

# The one secret that spans lines.
_OPEN_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:(?!-----)[^(){}]){0,20000}\Z")
_LINE_END = re.compile(r"[\r\n]")
_LONGEST_HELD = 200_000
_TOO_LONG = "[... a very long line left out ...]"


def safe(text: str) -> str:
    """Colour goes first, as it may stand in the middle of a secret."""
    return redact(without_colour(text))


def split_unfinished(text: str) -> tuple[str, str]:
    """What can be judged now, and the end, which more text could turn into a secret."""
    end = max(text.rfind("\n"), text.rfind("\r")) + 1
    lines = without_colour(text[:end])
    cut = key.start() if (key := _OPEN_KEY.search(lines)) else len(lines)
    return lines[:cut], lines[cut:] + text[end:]


class SafeStream:
    """Takes output in any pieces, and gives it back redacted, in whole lines."""

    def __init__(self) -> None:
        self._held = ""
        self._skipping = False

    def take(self, text: str) -> str:
        if self._skipping:
            end = _LINE_END.search(text)
            text, self._skipping = text[end.start() :] if end else "", not end
        ready, self._held = split_unfinished(self._held + text)
        if len(self._held) > _LONGEST_HELD:
            ready, self._held, self._skipping = ready + _TOO_LONG, "", True
        return safe(ready)

    def rest(self) -> str:
        return safe(self._held)
