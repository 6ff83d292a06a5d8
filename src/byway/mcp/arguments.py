"""Checks a tool's arguments, and says what is wrong in terms that a model can act on."""

from typing import Any, TypeVar

import msgspec

from byway.core.errors import InvalidInput

T = TypeVar("T")
Words = str | list[str]


class Strict(msgspec.Struct, forbid_unknown_fields=True):
    """A misspelt argument would otherwise be lost without a word."""


def read(shape: type[T], arguments: dict[str, Any]) -> T:
    given = {name: value for name, value in arguments.items() if value is not None}
    try:
        return msgspec.convert(given, shape, strict=False)
    except msgspec.ValidationError as error:
        known = ", ".join(field.name for field in msgspec.structs.fields(shape))  # type: ignore[arg-type]
        raise InvalidInput(f"{error}.", f"Correct it and call again. It takes: {known}.") from None
