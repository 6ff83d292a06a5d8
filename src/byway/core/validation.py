"""Checks data against a record type, forgiving its spelling and naming every fault."""

import contextlib
import math
import re
from functools import cache
from typing import Any

import msgspec
from msgspec import inspect as types

from byway.core import jsontext
from byway.core.errors import Fault
from byway.core.text import shorten
from byway.core.vocabulary import choice

_FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True)
_FLAGS |= dict.fromkeys(("false", "no", "off", "0"), False)
_type_info = cache(types.type_info)


def conform(data: Any, shape: type) -> tuple[Any, list[Fault]]:
    """The data in the shape's own spelling, with unknown fields kept, and its faults."""
    faults: list[Fault] = []
    return _conform(data, _type_info(shape), "", faults), faults


def _conform(value: Any, expected: types.Type, path: str, faults: list[Fault]) -> Any:
    try:
        match expected:
            case types.Metadata():
                return _conform(value, expected.type, path, faults)
            case types.TypedDictType():
                return _fields(_object(value), expected, path, faults)
            case types.ListType():
                entries = value if isinstance(value, list) else [value]
                return [
                    _conform(entry, expected.item_type, f"{path}[{index}]", faults)
                    for index, entry in enumerate(entries)
                ]
        return _scalar(value, expected)
    except ValueError as error:
        faults.append(Fault(path, str(error)))
        return value


def _fields(
    given: dict[str, Any], expected: types.TypedDictType, path: str, faults: list[Fault]
) -> dict[str, Any]:
    result = dict(given)
    for field in expected.fields:
        field_path = f"{path}.{field.name}" if path else field.name
        if given.get(field.name) is not None:
            result[field.name] = _conform(given[field.name], field.type, field_path, faults)
        elif field.required:
            faults.append(Fault(field_path, "is required"))
        else:
            result.pop(field.name, None)
    return result


def _scalar(value: Any, expected: types.Type) -> Any:
    match expected:
        case types.LiteralType():
            return choice(value, tuple(map(str, expected.values)))
        case types.StrType():
            return _text(value, expected)
        case types.IntType() | types.FloatType():
            return _number(value, expected)
        case types.BoolType():
            if str(value).strip().lower() not in _FLAGS:
                raise ValueError(f"must be true or false, not {_quoted(value)}")
            return _FLAGS[str(value).strip().lower()]
        case types.DictType():
            return _object(value)
    return value


def _object(value: Any) -> dict[str, Any]:
    if isinstance(value, str) and value.lstrip().startswith("{"):
        # Models often send a nested object as a string of JSON.
        with contextlib.suppress(msgspec.DecodeError, RecursionError):
            value = msgspec.json.decode(value)
        if jsontext.too_deep(value):
            raise ValueError(f"is nested more than {jsontext.MAX_DEPTH} levels deep")
    if not isinstance(value, dict):
        raise ValueError(f"must be an object, not {_quoted(value)}")
    return value


def _text(value: Any, expected: types.StrType) -> str:
    if not isinstance(value, str):
        raise ValueError(f"must be text, not {_quoted(value)}")
    shortest, longest = expected.min_length or 0, expected.max_length or math.inf
    if not shortest <= len(value) <= longest:
        raise ValueError(f"must be {shortest} to {longest} characters long, not {len(value)}")
    if expected.pattern and not re.search(expected.pattern, value):
        raise ValueError(f"must match {expected.pattern}")
    return value


def _number(value: Any, expected: types.IntType | types.FloatType) -> float:
    whole = isinstance(expected, types.IntType)
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number) or (whole and number % 1):
        raise ValueError(f"must be a {'whole ' if whole else ''}number, not {_quoted(value)}")
    least, most = expected.ge, expected.le
    if (least is not None and number < least) or (most is not None and number > most):
        bounds = f"at least {least}" if most is None else f"between {least} and {most}"
        raise ValueError(f"must be {bounds}, not {number:g}")
    return int(number) if whole else number


def _quoted(value: Any) -> str:
    return shorten(msgspec.json.encode(value).decode(), 60)
