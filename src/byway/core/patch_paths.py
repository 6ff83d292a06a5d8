"""The paths in a patch's headers, read without parsing the patch."""

import codecs
import re
from collections.abc import Iterator

_HEADER = r"(?m)^--- ([^\t\r\n]+)(?:[\t\r].*)?\n\+\+\+ ([^\t\r\n]+)"
_RENAME = r"(?m)^rename from ([^\r\n]+)\r?\nrename to ([^\r\n]+)"
_CODEX = r"(?m)^\*\*\* (?:Add File|Update File|Delete File|Move to):(.+)"
# With diff.mnemonicPrefix, git marks the commit, index, object or worktree instead of a and b.
_PREFIXES = r"""(?m)^diff --git "?([abciow]/).* "?(?!\1)([abciow]/)"""
_USUAL = ("a/", "b/")


def unquoted(name: str) -> str:
    """Git quotes an unusual name, with its bytes in octal. Raises UnicodeError."""
    if len(name) < 2 or not name[0] == name[-1] == '"':
        return name
    return codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1").decode()


def named_in(patch: str) -> Iterator[str]:
    marked = re.search(_PREFIXES, patch)
    for header in re.findall(_HEADER, patch):
        names = [_readable(name.strip()) for name in header]
        yield from _without(marked.groups() if marked else _USUAL, names)
    if "rename from " in patch:
        yield from (_readable(name) for pair in re.findall(_RENAME, patch) for name in pair)
    yield from (name.strip() for name in re.findall(_CODEX, patch))


def _without(prefixes: tuple[str, ...], names: list[str]) -> list[str]:
    sides = zip(names, prefixes, strict=True)
    return [name.removeprefix(prefix) for name, prefix in sides if name != "/dev/null"]


def _readable(name: str) -> str:
    try:
        return unquoted(name)
    except UnicodeError:
        return name.strip('"')
