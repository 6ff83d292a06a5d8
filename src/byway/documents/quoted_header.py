"""A short cut for frontmatter whose values are all JSON, as tools write it in decision records.

It takes a third off the time to list a folder of them. Anything else goes to the YAML parser.
"""

import json
import re
from typing import Any

from byway.documents import frontmatter

_LINE = re.compile(r"(?:([a-z_]+):|  -)(?: +(\S.*))?")


def read(text: str) -> frontmatter.Frontmatter:
    """The same as `frontmatter.read`."""
    raw, body, body_line = frontmatter.split(text)
    try:
        return frontmatter.Frontmatter(_values(raw or ""), body, body_line, raw)
    except (ValueError, RecursionError):
        return frontmatter.read(text)


def _values(raw: str) -> dict[str, Any]:
    data: dict[str, Any] = {}
    open_list = ""
    for line in raw.split("\n")[:-1]:
        found = _LINE.fullmatch(line)
        if found is None or not (found[1] or open_list) or found[1] in data:
            raise ValueError(line)
        value = json.loads(found[2]) if found[2] else None
        if found[1]:
            data[found[1]] = value
            open_list = "" if found[2] else found[1]
        else:
            data[open_list] = data[open_list] or []
            data[open_list].append(value)
    return data
