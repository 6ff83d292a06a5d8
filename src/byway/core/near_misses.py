"""Moves what models often put in the wrong place, or under another tool's name, where it counts.

Unknown fields are kept, so without this an exact edit would quietly be filed as a mere note.
"""

import contextlib
from collections.abc import Container
from typing import Any

from byway.core import change_forms
from byway.core.errors import Fault
from byway.core.record import Context, Draft, Effort, Impact
from byway.core.validation import decoded
from byway.core.vocabulary import CATEGORIES, choice

Fields = dict[str, Any]

_SCORE_INPUTS = {"confidence": "impact", "risk_level": "impact", "complexity": "effort"}
_OPTIONAL: dict[str, Container[str]] = {
    "": Draft.__annotations__.keys() - {"title", "description"},
    "context": Context.__annotations__,
    "impact": Impact.__annotations__,
    "effort": Effort.__annotations__,
    "metadata": ("agent", "what_changed"),
}


def put_right(body: Fields) -> list[Fault]:
    """The faults are those of a change that cannot be read."""
    for section in ("action", "context", "impact", "effort"):
        if isinstance(body[section], str):
            with contextlib.suppress(ValueError):  # Validation reports it.
                body[section] = decoded(body[section])
    faults = change_forms.gather(body) if isinstance(body["action"], dict) else []
    _drop_blanks(body)
    for field, section in _SCORE_INPUTS.items():
        if body.get(field) not in (None, "") and isinstance(body[section], dict):
            body[section].setdefault(field, body[field])
    if body.get("type") is None:
        with contextlib.suppress(ValueError):
            body["type"] = choice(body.get("category"), CATEGORIES)
    if isinstance(body["context"], dict):
        _gather_files(body, body["context"])
    return faults


def _drop_blanks(body: Fields) -> None:
    """Some clients fill in every field that they do not use."""
    for section, names in _OPTIONAL.items():
        fields = body.get(section) if section else body
        if fields and isinstance(fields, dict):
            for name in [name for name in fields if name in names and fields[name] in ("", [""])]:
                del fields[name]


def _gather_files(body: Fields, context: Fields) -> None:
    for name in ("related_files", "files", "file_path", "file"):
        paths = [body[name]] if isinstance(body.get(name), str) else body.get(name)
        named = paths and isinstance(paths, list) and all(isinstance(path, str) for path in paths)
        if named and not context.get("related_files"):
            context["related_files"] = body[name]
