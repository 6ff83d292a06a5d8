"""Finds detectors, built in or not, through the `byway.detectors` entry-point group."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, cast

from byway.core.items import DRIFT_PREFIX
from byway.detectors.finding import Finding

GROUP = "byway.detectors"

Detector = Callable[[Any], Iterable[Finding]]  # it takes the `Observations`


def names() -> list[str]:
    """Every installed detector, those that `byway check` runs first."""
    return sorted(_entry_points(), key=lambda name: (not name.startswith(DRIFT_PREFIX), name))


def load(name: str) -> Detector:
    """Import one detector."""
    return cast(Detector, _entry_points()[name].load())


@cache
def _entry_points() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=GROUP)}
