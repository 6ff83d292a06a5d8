"""YAML (or JSON) frontmatter, read without ever raising."""

import io
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from byway.documents import yamltext

if TYPE_CHECKING:
    from ruamel.yaml import YAML


_BLOCK = re.compile(r"\A\s*?^---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S | re.M)


class Frontmatter(NamedTuple):
    """A file's header and body. `data` is empty when the header is absent or has an `error`."""

    data: dict[str, Any]
    body: str
    body_line: int
    raw: str | None = None
    error: str | None = None
    error_line: int | None = None


def split(text: str) -> tuple[str | None, str, int]:
    """The unparsed header (None without one), the body, and the body's first line number."""
    block = _BLOCK.match(text)
    if block is None:
        return None, text, 1
    return block[1], text[block.end() :], text.count("\n", 0, block.end()) + 1


def read(text: str) -> Frontmatter:
    """Parse the header of decoded text. Unquoted dates load as `datetime.date`."""
    raw, body, body_line = split(text)
    if raw is None:
        return Frontmatter({}, body, body_line)
    try:
        data = _load(raw)
    except yamltext.InvalidYaml as fault:
        opening_line = body_line - raw.count("\n") - 2
        return Frontmatter({}, body, body_line, raw, fault.problem, opening_line + fault.line)
    return Frontmatter(data, body, body_line, raw)


def render(data: Mapping[str, Any], body: str) -> str:
    """A file with this header, its keys in the given order."""
    return _dump(dict(data), body)


def revise(raw: str, fields: Mapping[str, Any], body: str) -> str:
    """A file with these fields of a valid header set (None removes one). Its comments stay."""
    data = _round_trip().load(raw)
    spelled = {str(key).casefold(): key for key in data}
    for name, value in fields.items():
        key = spelled.get(name, name)
        if value is None:
            data.pop(key, None)
        elif key not in data or data[key] != value:
            data[key] = value
    return _dump(data, body)


def _dump(data: Mapping[str, Any], body: str) -> str:
    header = io.StringIO()
    _round_trip().dump(data, header)
    return f"---\n{header.getvalue()}---\n{body}"


def _round_trip() -> "YAML":
    from ruamel.yaml import YAML

    yaml = YAML()
    yaml.width = 4096
    yaml.preserve_quotes = yaml.allow_duplicate_keys = True
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def _load(raw: str) -> dict[str, Any]:
    data = yamltext.load(raw)
    if data is not None and not isinstance(data, dict):
        raise yamltext.InvalidYaml("it is not a set of `key: value` lines")
    return {str(key): value for key, value in (data or {}).items()}
