"""A step's answer as commented YAML to fill in, and the filled-in text back as data."""

import json
import re
from collections.abc import Iterator
from typing import Any

from byway.core.errors import InvalidInput
from byway.core.jsontext import require_shallow
from byway.core.shapes import Shape
from byway.documents import yamltext

SIZE_LIMIT = 256 * 1024
_FENCE = re.compile(r"(?m)^```\w*[ \t]*$")


def render(step: str, shape: Shape, start: Any) -> str:
    """Blank entries of a list are ignored when it comes back, so each list shows one."""
    return "\n".join(_Writer().lines(step, shape, start)) + "\n"


def parse(text: str, source: str) -> dict[str, Any]:
    """YAML or JSON. Every value stays text, so `no` and `1.10` arrive as they were typed."""
    # As pasted from a chat or a web page. No line moves, so errors still name the right one.
    text = _FENCE.sub("", text.replace("\xa0", " "))
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        data = _load_yaml(re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), text), source)
    if not isinstance(data, dict) or not data:
        raise InvalidInput(
            f"{source} holds no answers.",
            "It needs a step's name with the answer under it: see `byway decide next --worksheet`.",
        )
    require_shallow(data, source)
    return data


def _load_yaml(text: str, source: str) -> Any:
    try:
        return yamltext.load(text, literal=True)
    except yamltext.InvalidYaml as error:
        raise InvalidInput(
            f"{source} is not valid YAML at line {error.line}: {error.problem}.",
            "Indent with spaces, and put text that has a colon or a # in quotes.",
        ) from None


class _Writer:
    """Explains each field only where it first appears."""

    def __init__(self) -> None:
        self.explained: set[str] = set()

    def lines(self, key: str, shape: Shape, value: Any) -> Iterator[str]:
        label = key if key.replace("-", "_").isidentifier() else _quoted(key)
        comment = self._comment(shape)
        if shape.kind in ("group", "table"):
            inner = list(self._fields(shape, value or {}))
            yield f"{label}:{'' if inner else ' {}'}{comment}"
            yield from (f"  {line}" for line in inner)
        elif shape.kind != "list":
            yield f"{label}: {_quoted('' if value is None else value)}{comment}"
        elif shape.each.kind != "group":
            yield f"{label}: {_quoted(value or [])}{comment}"
        else:
            yield f"{label}:{comment}"
            items: list[dict[str, Any]] = value or []
            for item in items + [{}] * ((shape.low or 1) - len(items)):
                first, *rest = self._fields(shape.each, item)
                yield f"  - {first}"
                yield from (f"    {line}" for line in rest)

    def _fields(self, shape: Shape, value: dict[str, Any]) -> Iterator[str]:
        for key, part in shape.parts(value):
            yield from self.lines(key, part, value.get(key))

    def _comment(self, shape: Shape) -> str:
        text = shape.hint
        if shape.when:
            text = f"if {shape.when[0]} is {' or '.join(map(str, shape.when[1]))}: {text}"
        elif text and not shape.required:
            text = f"optional; {text}"
        if not text or text in self.explained:
            return ""
        self.explained.add(text)
        return f"  # {text}"


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
