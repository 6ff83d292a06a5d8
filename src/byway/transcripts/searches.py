"""What a search is looking for, and the watchdog's record of searches. The hook loads this."""

import json
import os
import re
from functools import lru_cache

FILE = os.path.join("watchdog", "lookups.jsonl")
_LARGEST_FILE = 512 * 1024
_DECLARING = (
    "type|func|def|class|fn|function|interface|struct|enum|trait|const|var|let|export|async|pub"
)
_TOO_COMMON = "import return error errors todo fixme test tests main string package true false none"


@lru_cache(maxsize=4096)
def subject_of(pattern: str) -> str:
    """The name or phrase behind a search pattern: `^func Load\\(` gives `Load`. Else empty."""
    text = re.sub(r"\\s[+*]?|\.\*|\\b|\\?\(|[$^{]", " ", pattern[:200]).strip(" :=")
    text = re.sub(rf"^(?:(?:{_DECLARING}) +)+| +(?:struct|interface)$", "", text)
    if not re.fullmatch(r"[^\W\d][\w-]{3,59}(?: +[^\W\d_]+){0,2}", text):
        return ""
    return "" if text.lower() in _TOO_COMMON.split() else text


def record(home: str, session: str, time: int, subject: str, held_by: str) -> None:
    """`held_by` is the context file that already has the answer, if one does."""
    path = os.path.join(home, FILE)
    with open(path, "ab") as file:
        file.write(json.dumps([session, time, subject, held_by]).encode() + b"\n")
        size = file.tell()
    if size > _LARGEST_FILE:
        os.replace(path, path + ".1")


def recorded(home: str) -> list[tuple[str, int, str, str]]:
    found = []
    for path in (os.path.join(home, FILE + ".1"), os.path.join(home, FILE)):
        if not os.path.isfile(path):
            continue
        with open(path, "rb") as file:
            for line in file:
                try:
                    session, time, subject, held_by = json.loads(line)
                    found.append((str(session), int(time), str(subject), str(held_by)))
                except (ValueError, TypeError, OverflowError, RecursionError):
                    continue
    return found
