"""Tells whether data is already as `validation.conform` would leave it, in a tenth of the time.

An export is, nearly always. Filing does without this, as msgspec is slow to import.
"""

from functools import cache
from typing import Annotated, Any, Literal

import msgspec

from byway.core.shapes import Shape, shape_of

_LARGEST = 2**53  # a bound also keeps out NaN and infinity


def is_exact(data: Any, form: Any) -> bool:
    try:
        msgspec.convert(data, _type_of_form(form))
    except (msgspec.ValidationError, UnicodeError):
        return False
    return True


@cache
def _type_of_form(form: Any) -> Any:
    return _type(shape_of(form))


def _type(shape: Shape) -> Any:
    low, high = shape.low, shape.high
    match shape.kind:
        case "group":
            fields = [(n, _type(p)) if p.required else (n, _type(p), None) for n, p in shape.fields]
            closed = shape.closed
            return msgspec.defstruct("Group", fields, kw_only=True, forbid_unknown_fields=closed)
        case "table":
            return dict[str, _type(shape.each)]  # type: ignore[misc]
        case "list":
            listed = list[_type(shape.each)]  # type: ignore[misc,valid-type]
            return Annotated[listed, msgspec.Meta(min_length=low, max_length=high)]
        case "text":
            pattern = rf"\A(?:{shape.pattern})\Z" if shape.pattern else None
            return Annotated[str, msgspec.Meta(min_length=low, max_length=high, pattern=pattern)]
        case "number":
            low, high = -_LARGEST if low is None else low, _LARGEST if high is None else high
            return Annotated[int if shape.whole else float, msgspec.Meta(ge=low, le=high)]
        case "choice":
            return Literal[shape.choices]
    return bool if shape.kind == "flag" else Any
