"""What every step of the procedure provides."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from typing import Any, Generic, TypeVar

from byway.core.errors import Fault
from byway.core.shapes import Shape, shape_of
from byway.core.text import did_you_mean
from byway.decisions.answers import DIMENSIONS
from byway.decisions.case import Case

Answer = TypeVar("Answer")
Facts = dict[str, list[str]]


class Step(ABC, Generic[Answer]):
    """`form` is the type of its answer. An `amendable` step can be answered again later."""

    name: str
    form: Any
    instruction: str
    amendable = False

    def shape(self, case: Case) -> Shape:
        """The form, without the dimensions that are irrelevant."""
        return _without(shape_of(self.form), case.dossier.irrelevant)

    @abstractmethod
    def needed(self, case: Case) -> bool:
        """Whether it is still open, given that every step before it is not."""

    @abstractmethod
    def facts(self, case: Case) -> Facts:
        """What whoever answers has to see, under headings."""

    def start(self, case: Case) -> Any:
        """The part of the answer that is known already. It never includes a judgement."""
        return None

    def standing_answer(self, case: Case) -> Answer | None:
        """The answer that the person gave in advance, if they did."""
        return None

    def faults(self, case: Case, answer: Answer) -> Iterable[Fault]:
        """What is wrong with a well-formed answer. It may also spell names out in full."""
        return ()

    @abstractmethod
    def apply(self, case: Case, answer: Answer) -> None:
        """Record an answer that has no faults."""


def _without(shape: Shape, dimensions: Collection[str]) -> Shape:
    if shape.choices == DIMENSIONS:
        return shape._replace(choices=tuple(d for d in DIMENSIONS if d not in dimensions))
    return shape._replace(
        item=shape.item and _without(shape.item, dimensions),
        fields=tuple((n, _without(f, dimensions)) for n, f in shape.fields if n not in dimensions),
    )


def one_of(given: str, names: Iterable[str], field: str, faults: list[Fault]) -> str:
    """The name that `given` means, in any case. Adds a fault if there is none."""
    known = {name.casefold(): name for name in names}
    if given.casefold() not in known:
        hint = did_you_mean(given, list(known.values()))
        faults.append(Fault(field, f"{given!r} is not one of: {', '.join(known.values())}.{hint}"))
    return known.get(given.casefold(), given)


def by_name(
    table: dict[str, Any], names: Collection[str], field: str, faults: list[Fault]
) -> dict[str, Any]:
    """The table with `one_of` applied to each key."""
    return {one_of(key, names, f"{field}.{key}", faults): value for key, value in table.items()}
