"""JSON in and out, with errors that say where."""

import json
import re
from typing import Any

from byway.core.errors import InvalidInput

MAX_DEPTH = 32
_SURROGATE = "[\ud800-\udfff]"
_COMPACT = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
#: NaN and Infinity are not JSON. As text, they fail as numbers and survive anywhere else.
decode = json.JSONDecoder(parse_constant=str).decode
_NESTING = (dict, list, tuple)


def dumps(value: Any, indent: int | None = None) -> str:
    """JSON that can always be written as UTF-8."""
    text = json.dumps(value, ensure_ascii=False, indent=indent) if indent else _COMPACT(value)
    try:
        text.encode("utf-8")
    except UnicodeEncodeError:
        # Half of an emoji, as left by a model that cut a string.
        return re.sub(_SURROGATE, "\ufffd", text)
    return text


def loads(text: str, source: str = "The input") -> Any:
    values = load_all(text, source)
    if len(values) != 1:
        raise InvalidInput(f"{source} holds {len(values)} JSON values.", "Give exactly one.")
    return values[0]


def load_all(text: str, source: str = "The input") -> list[Any]:
    """Every value in a document, whether it is one value, JSON Lines or several in a row."""
    if (fenced := text.strip()).startswith("```") and fenced.endswith("```"):
        text = "\n" + fenced[:-3].partition("\n")[2]  # as a model sends it
    decoder = json.JSONDecoder(strict=False)
    blank = re.compile(r"[\s\ufeff]*")
    values = []
    position = 0
    try:
        while (gap := blank.match(text, position)) and gap.end() < len(text):
            value, position = decoder.raw_decode(text, gap.end())
            values.append(value)
    except json.JSONDecodeError as error:
        raise invalid(source, error.lineno, error.colno, error.msg) from None
    except RecursionError:
        raise nested_too_deeply(source) from None
    except ValueError:
        raise number_too_long(source) from None
    return values


def invalid(source: str, line: int, column: int, message: str) -> InvalidInput:
    return InvalidInput(
        f"{source} is not valid JSON at line {line}, column {column}: {message}.",
        "Correct it and send it again.",
    )


def number_too_long(source: str) -> InvalidInput:
    return InvalidInput(f"{source} holds a number that is too long.", "Quote it.")


def nested_too_deeply(source: str) -> InvalidInput:
    return InvalidInput(f"{source} is nested more than {MAX_DEPTH} levels deep.", "Flatten it.")


def require_shallow(value: Any, source: str) -> None:
    if too_deep(value):
        raise nested_too_deeply(source)


def too_deep(value: Any, levels: int = MAX_DEPTH) -> bool:
    if not isinstance(value, _NESTING):
        return False
    for child in value.values() if isinstance(value, dict) else value:
        if levels and isinstance(child, _NESTING) and too_deep(child, levels - 1):
            return True
    return levels == 0
