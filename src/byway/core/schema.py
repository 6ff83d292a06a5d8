"""JSON Schemas, generated from the record."""

from typing import Any, is_typeddict

import msgspec

from byway.core import record
from byway.core.shapes import Shape, shape_of

_BOUNDS = {"text": ("minLength", "maxLength"), "number": ("minimum", "maximum")}


def json_schema(*, draft: bool = False) -> dict[str, Any]:
    """The schema of a stored record, or of what an author files."""
    schema = msgspec.json.schema(record.Draft if draft else record.Suggestion)
    add_limits(schema["$defs"])
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def add_limits(definitions: dict[str, Any]) -> None:
    """Complete msgspec's definitions of the record's parts, since it does not know `Limits`."""
    for name, definition in definitions.items():
        if is_typeddict(form := getattr(record, name, None)):
            for field, shape in shape_of(form).fields:
                _limit(definition["properties"][field], shape)


def _limit(schema: dict[str, Any], shape: Shape) -> None:
    if shape.kind == "list":
        _limit(schema["items"], shape.each)
    elif shape.kind in _BOUNDS:
        keywords = (*_BOUNDS[shape.kind], "pattern", "format")
        values = (shape.low, shape.high, shape.pattern, shape.format)
        schema |= {k: v for k, v in zip(keywords, values, strict=True) if v not in (None, "")}
