"""Reads a step's `suggestion_checkpoint` from a workflow file."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypedDict

from byway.core.errors import InvalidInput
from byway.core.text import one_line, shorten
from byway.core.validation import conform
from byway.core.vocabulary import Priority
from byway.documents import yamltext
from byway.project.files import MEGABYTE, read_text

_BLOCK = "suggestion_checkpoint"
_NAMES = ("name", "id", "step")


class Checkpoint(TypedDict, total=False):
    enabled: bool
    auto_surface_priority: list[Priority]
    review_before_next_step: bool


def read_checkpoint(path: Path, step: str) -> Checkpoint:
    """With every field filled in. A step with no block has a checkpoint that is off."""
    steps = list(_steps(_load(path)))
    found = [entry for entry in steps if _plain(step) in (_plain(n) for n in _names(entry))]
    if not found:
        known = ", ".join(names[0] for names in map(_names, steps) if names)
        raise InvalidInput(
            f"{path} has no step named {step!r}.",
            f"Its steps are: {shorten(known, 500)}." if known else "It has no list of steps.",
        )
    block = next((entry[_BLOCK] for entry in found if entry.get(_BLOCK) is not None), False)
    if isinstance(block, bool):
        block = {"enabled": block}
    if isinstance(block, dict):
        block = {str(key).lower(): value for key, value in block.items()}
    given, faults = conform(block, Checkpoint)
    if faults:
        raise InvalidInput(
            f"The {_BLOCK} of {step!r} in {path} is not valid.", "Correct it.", faults
        )
    return {
        "enabled": given.get("enabled", True),
        "auto_surface_priority": given.get("auto_surface_priority", ["P0", "P1"]),
        "review_before_next_step": given.get("review_before_next_step", False),
    }


def _load(path: Path) -> list[Any]:
    text = read_text(path, MEGABYTE)
    try:
        return yamltext.load_all(text)
    except yamltext.InvalidYaml as fault:
        line = shorten(one_line("".join(text.split("\n")[fault.line - 1 : fault.line])), 100)
        raise InvalidInput(
            f"{path} is not valid YAML: {fault.problem}.", f"Correct line {fault.line}: {line}"
        ) from None


def _steps(node: Any) -> Iterator[dict[Any, Any]]:
    """Steps at any depth, since workflows group them in phases and jobs."""
    if not isinstance(node, dict | list):
        return
    listed = node.get("steps") if isinstance(node, dict) else None
    if isinstance(listed, list):
        yield from (step for step in listed if isinstance(step, dict))
    elif isinstance(listed, dict):
        yield from ({"id": key, **step} for key, step in listed.items() if isinstance(step, dict))
    for child in node.values() if isinstance(node, dict) else node:
        yield from _steps(child)


def _names(step: dict[Any, Any]) -> list[str]:
    return [str(step[key]) for key in _NAMES if isinstance(step.get(key), str | int | float)]


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
