"""Reading text as people save it, and showing it so that it cannot disguise itself."""

import json
import re

from byway.core.errors import InvalidInput

# Controls, direction marks, surrogates, and whatever is drawn as nothing or as a blank.
_HIDDEN = (
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180e\u200b\u200e\u200f"
    "\u2028-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufeff\uffa0\ufff0-\ufffb"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# Emoji and some scripts need joiners and variation selectors, but not after ASCII or in a row.
_DECEPTIVE = (
    f"{_HIDDEN}|(?<![^\x00-\x7f\u200c\u200d])[\u200c\u200d]"
    "|(?<![^\x00-\x7f\u200c\u200d\ufe00-\ufe0f])[\ufe00-\ufe0f](?!\u20e3)"
)
# Prose may have these. In code, a space that only looks like one changes the meaning.
_DECEPTIVE_IN_CODE = f"{_DECEPTIVE}|[\xa0\u1680\u180b-\u180f\u2000-\u200d\u202f\u205f\u2800\u3000]"


def decode_exactly(data: bytes, name: object) -> str:
    """Text from UTF-8, UTF-16 or UTF-32, with every line ending as a newline."""
    try:
        return decode(data, errors="strict")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise not_unicode(name, line) from None


def not_unicode(name: object, line: int) -> InvalidInput:
    return InvalidInput(f"{name} is not Unicode text (line {line}).", "Save it as UTF-8.")


def decode(data: bytes, errors: str = "replace") -> str:
    """The same for text that is only searched or shown, where a stray byte becomes U+FFFD."""
    text = data.decode(json.detect_encoding(data), errors)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def printable(text: str, *, code: bool = False) -> str:
    """The text with terminal escapes and invisible marks spelled out. Tabs and newlines stay.

    `code` is for a command, a path or a diff, where unusual spaces are spelled out too.
    """
    if text.isascii() and text.isprintable():
        return text
    return re.sub(
        _DECEPTIVE_IN_CODE if code else _DECEPTIVE, lambda match: ascii(match[0])[1:-1], text
    )


def printable_json(text: str) -> str:
    """The same JSON, with those marks as JSON escapes."""
    if text.isascii() and "\x7f" not in text:
        return text
    return re.sub(_DECEPTIVE, lambda match: json.dumps(match[0])[1:-1], text)


def without_colour(output: str) -> str:
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", output)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: max(limit - 1, 0)].rstrip() + "…"


def plural(count: int, word: str, many: str = "") -> str:
    return f"{count:,} {word if count == 1 else many or word + 's'}"


def in_a_row(names: list[str], last_word: str = "and") -> str:
    """As `a, b and c`."""
    return f" {last_word} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def first_few(names: list[str], limit: int = 5) -> str:
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def did_you_mean(word: str, choices: list[str]) -> str:
    """A hint to append to an error, or nothing."""
    from difflib import get_close_matches

    close = get_close_matches(word, choices, n=1)
    return f" Did you mean {close[0]}?" if close else ""
