"""Describe a reply's shape to a model, and hold the reply to it."""

import json
import re
from typing import Any, TypeVar

import msgspec

from byway.core import jsontext
from byway.llm.model import BadReply

T = TypeVar("T")

BOUNDS = "x-bounds"
TRY_AGAIN = "Try again, or use a stronger model."

_FENCED = re.compile(r"^```(?:json)?[ \t]*\n(.*?)^```", re.DOTALL | re.MULTILINE | re.IGNORECASE)
_OPENING = re.compile(r"^[\[{]", re.MULTILINE)


def schema_of(shape: type) -> dict[str, Any]:
    """A JSON Schema that strict providers accept: no references, optional or extra keys."""
    (root,), definitions = msgspec.json.schema_components([shape], ref_template="{name}")
    return _strict(root, definitions)


def _strict(node: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    if "$ref" in node:
        return _strict(definitions[node["$ref"]], definitions)
    node = {key: value for key, value in node.items() if key not in ("title", "default")}
    if "enum" in node:
        node["type"] = "string"
    if "items" in node:
        node["items"] = _strict(node["items"], definitions)
    if "properties" in node:
        fields = {name: _strict(field, definitions) for name, field in node["properties"].items()}
        node |= {"properties": fields, "required": list(fields), "additionalProperties": False}
    return node


def for_decoding(schema: Any, *, constrained: bool) -> Any:
    """Apply a schema's `BOUNDS`, or drop them.

    Where decoding is constrained, they keep a small model from rambling. Where a client checks
    afterwards, one long line would cost the whole call again, though Byway can just cut it.
    """
    if not isinstance(schema, dict):
        return schema
    bounds = schema.get(BOUNDS, {}) if constrained else {}
    kept = {key: value for key, value in schema.items() if key != BOUNDS}
    return {
        key: for_decoding(value, constrained=constrained) for key, value in kept.items()
    } | bounds


def decode(content: Any) -> Any:
    """The JSON value in a reply. A model that is not held to a schema may add a fence or prose."""
    if not isinstance(content, str):
        content = json.dumps(content)
    # A draft in a model's reasoning is not its answer.
    answer = content.rpartition("</think>")[2].replace("\r\n", "\n")
    for text in (content, answer, *_FENCED.findall(answer), _amid_prose(answer)):
        if (value := json_or_none(text)) is not None:
            return json.loads(jsontext.dumps(value))  # Mends half an emoji.
    raise BadReply("The reply holds no structured output.", TRY_AGAIN)


def json_or_none(text: str) -> Any:
    """None for what is not JSON, or is nested too deeply."""
    try:
        value = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None
    return None if jsontext.too_deep(value) else value


def _amid_prose(text: str) -> str:
    opening = _OPENING.search(text)
    return text[opening.start() : max(map(text.rfind, "]}")) + 1] if opening else ""


def convert(value: Any, shape: type[T]) -> T:
    """Read a decoded value as `shape`. Nulls, and keys that were not asked for, are discarded."""
    if isinstance(value, dict):
        value = {key: entry for key, entry in value.items() if entry is not None}
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise BadReply(f"The reply does not fit its schema: {error}.", TRY_AGAIN) from None
