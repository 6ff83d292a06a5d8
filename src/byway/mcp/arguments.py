"""Checks a tool's arguments, and says what is wrong in terms that a model can act on."""

from typing import Any, TypeVar

import msgspec

from byway.core.errors import InvalidInput
from byway.core.validation import conform

T = TypeVar("T", bound=msgspec.Struct)
Words = tuple[str, ...]
# What replies, the command line and the HTTP API call the same things.
_OTHER_NAMES = {
    "suggestion_id": "id",
    "answer": "text",
    "reason": "text",
    "notes": "text",
    "defer_until": "until",
    "assume": "assumption",
}


class Strict(msgspec.Struct, forbid_unknown_fields=True):
    """A misspelt argument would otherwise be lost without a word."""


def read(shape: type[T], arguments: dict[str, Any]) -> T:
    given = {name: value for name, value in arguments.items() if value is not None}
    fields = shape.__struct_fields__
    for other, own in _OTHER_NAMES.items():
        if other in given and own in fields and own not in given:
            given[own] = given.pop(other)
    given, faults = conform(given, shape)
    if faults:
        remedy = f"Correct it and call again. It takes: {', '.join(fields)}."
        raise InvalidInput("The arguments are not valid:", remedy, faults)
    return msgspec.convert(given, shape)
