"""Reads a step's answer as a person or a model writes it, where every value may arrive as text."""

from typing import Any

import msgspec

from byway.core.errors import Fault, InvalidInput
from byway.core.shapes import Shape
from byway.core.validation import Validator

_BLANKS: tuple[object, ...] = (None, "", "null", "~", [], {})
_COMPUTED = {"total", "weighted", "weighted_total", "rank", "winner"}


def read(form: Any, shape: Shape, data: object, name: str) -> Any:
    """Turn loose data into an answer, or raise with all that is wrong with it."""
    validator = AnswerValidator()
    value = validator.value(data, shape, name)
    refuse(name, validator.faults)
    return msgspec.convert(value, form)


def refuse(step: str, faults: list[Fault]) -> None:
    """Raise if there are any faults."""
    if faults:
        remedy = "Correct it and answer again. Earlier steps are saved."
        raise InvalidInput(f"The answer to `{step}` was not taken:", remedy, faults)


def field_name(key: object) -> str:
    """`Challenged Scores` and `challenged-scores` both mean `challenged_scores`."""
    return "_".join(str(key).casefold().replace("-", " ").split())


class AnswerValidator(Validator):
    """What was left blank on a worksheet counts as left out, and entries are counted from 1."""

    def mapping(self, value: Any, shape: Shape) -> dict[str, Any]:
        given = {} if value in _BLANKS else value
        if not isinstance(given, dict):
            raise ValueError("must be a mapping of names to values")
        if shape.kind == "table":
            return {str(key).strip(): each for key, each in given.items() if not is_blank(each)}
        named = {field_name(key): each for key, each in given.items()}
        optional = {name for name, part in shape.fields if not part.required}
        return {k: None if k in optional and is_blank(v) else v for k, v in named.items()}

    def entries(self, value: Any, shape: Shape, path: str) -> dict[str, Any]:
        entries, seen = {}, set()
        for number, entry in enumerate(value if isinstance(value, list) else [value], 1):
            word = str(entry).strip()
            word = word.casefold() if shape.each.kind == "choice" else word
            if not is_blank(entry) and (shape.each.kind == "group" or word not in seen):
                entries[f"{path}.{number}"] = entry
            seen.add(word)
        return entries

    def scalar(self, value: Any, shape: Shape) -> Any:
        if isinstance(value, dict | list) and value:
            raise ValueError("must be one value; put text with a colon or brackets in quotes")
        text = "" if value in _BLANKS else str(value).strip()
        if not text:
            raise ValueError(f"is missing ({shape.hint})" if shape.hint else "is missing")
        # JSON can carry half a surrogate pair.
        return super().scalar(text.encode("utf-8", "replace").decode("utf-8"), shape)

    def absent(self, shape: Shape, path: str) -> Any:
        if shape.kind in ("group", "table"):
            return self.faults.append(Fault(path, "is missing"))
        return self.value(None, shape, path)

    def unknown(self, name: str) -> str:
        return "is computed, never supplied" if name in _COMPUTED else super().unknown(name)


def is_blank(value: object) -> bool:
    """True for a field, or a whole group, that nobody filled in."""
    if isinstance(value, dict):
        return all(map(is_blank, value.values()))
    return value in _BLANKS or (isinstance(value, list) and all(map(is_blank, value)))
