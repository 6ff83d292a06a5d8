"""Byway's entry in VS Code's `mcp.json`, which may have comments and trailing commas."""

import json
import re
from dataclasses import replace
from pathlib import Path

from byway.hosts.install import user_files
from byway.hosts.install.target import Json, Rewrite, Target, find, read_json

_STRING = r'("(?:[^"\\\n]|\\.)*")'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*[}}\]])")
_MARK = "/* byway init */"
_OWN_TEXT = re.compile(rf"\n *{re.escape(_MARK)}.*?{re.escape(_MARK)}")


def target(path: Path, entry: Json) -> Target:
    """Plain JSON is rewritten as usual. Other text only gains a line, so its comments stay."""
    plain = user_files.server(path, "servers", entry)

    def remove_line(text: str) -> str:
        return _OWN_TEXT.sub("", text)

    def add_line(text: str) -> str:
        bare = _bare(text := remove_line(text))
        if find(read_json(bare), "servers", "byway"):
            return text  # The person's own, or from before they added a comment.
        added = f'"byway": {json.dumps(entry)},'
        if table := re.search(r'"servers"\s*:\s*\{', bare):
            position = table.end()
        else:
            position, added = bare.index("{") + 1, f'"servers": {{{added}}},'
        return f"{text[:position]}\n    {_MARK} {added} {_MARK}{text[position:]}"

    def either(for_plain: Rewrite, for_other: Rewrite) -> Rewrite:
        return lambda text: for_plain(text) if _bare(text) == text else for_other(text)

    return replace(plain, add=either(plain.add, add_line), remove=either(plain.remove, remove_line))


def _bare(text: str) -> str:
    """As plain JSON, with everything in the same position."""
    for extra in (_COMMENT, _TRAILING_COMMA):
        text = extra.sub(lambda found: found[1] or re.sub(r".", " ", found[0]), text)
    return text
