"""What makes two filings the same: their text and files, but for case, spacing and line numbers."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from typing import TYPE_CHECKING

from byway.core import items

if TYPE_CHECKING:
    from byway.core.record import Suggestion

# "app.py:12", "app.py#L12" and "lines 12-14", but not the port in "localhost:8080".
_AFTER_FILE = r"(\w\.[a-z]\w{0,5}|file)(?::\d+(?:[:-]\d+)*|#l\d+(?:-l?\d+)?)\b"
_NAMED_LINE = r"\blines? ?\d+(?: ?(?:-|–|to|and|,) ?\d+)*\b"


def fingerprint(record: Suggestion) -> str:
    parts = [_plain(record["title"]), _plain(record["description"]), *sorted(items.files(record))]
    if items.is_question(record):
        parts.append(_plain(record["action"].get("question", "")))
    return hashlib.blake2b("\0".join(parts).encode(), digest_size=12).hexdigest()


def _plain(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    if any(map(str.isdigit, text)):
        text = re.sub(_NAMED_LINE, "line", re.sub(_AFTER_FILE, r"\1", text))
    return text
