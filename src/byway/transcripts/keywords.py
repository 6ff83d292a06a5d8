"""Reduce a prompt to checksums of its leading words: enough to see that two are alike."""

import re
import unicodedata
import zlib

from byway.core.secrets import REDACTED, redact

_OPENING = 240
_MOST = 8
_WORD = re.compile(r"[^\W\d_]{3,20}")
_FILLER = frozenset(
    "the and for with that this these those from into can could would should will you your "
    "our are was were have has had not but all any some please let lets now then also just "
    "yes okay like what why how when where which there here its they them about again need "
    "want make sure new look take see use does did get one more following implement plan "
    "continue ahead thanks great good think maybe too out another".split()
)


def content_words(text: str) -> list[str]:
    """Lower-case words that carry meaning, in order, each once."""
    words = _WORD.findall(unicodedata.normalize("NFC", text).lower())
    return [word for word in dict.fromkeys(words) if word not in _FILLER]


def checksum(word: str) -> int:
    """The same for a word and its plural."""
    return zlib.crc32(word.removesuffix("s").encode())


def keywords(prompt: str) -> tuple[int, ...]:
    opening = redact(prompt[:_OPENING]).replace(REDACTED, "")
    return tuple(map(checksum, content_words(opening)[:_MOST]))
