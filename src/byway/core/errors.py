"""Errors that a person or a model can act on. Every message names a cause and a remedy."""

from collections.abc import Iterable
from typing import NamedTuple

_FAULTS_SHOWN = 50


class Fault(NamedTuple):
    """One thing wrong with one field, such as `impact.confidence`."""

    field: str
    message: str

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message


class BywayError(Exception):
    """The base of every error that Byway raises on purpose."""

    exit_code = 1

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause}\n{self.remedy}" if self.remedy else self.cause


class InvalidInput(BywayError):
    """The request is malformed, and sending it again cannot help."""

    exit_code = 2

    def __init__(self, cause: str, remedy: str = "", faults: Iterable[Fault] = ()) -> None:
        self.faults = list(faults)[:_FAULTS_SHOWN]
        super().__init__("\n".join([cause, *(f"  {fault}" for fault in self.faults)]), remedy)


class NotFound(BywayError):
    """Nothing has that id or name."""


class Refused(BywayError):
    """The request is well formed, but the item or the files do not allow it now."""


class NotPermitted(Refused):
    """The actor's role does not allow it."""


class NeedsConfirmation(Refused):
    """A person has to see the action and confirm it first."""


class ContentChanged(Refused):
    """The item or its files differ from what was shown for approval."""


class StoreUnavailable(BywayError):
    """The store is locked, unwritable, full or out of reach."""


class StoreCorrupt(StoreUnavailable):
    """The store's file is damaged."""


class PartlySaved(StoreUnavailable):
    """A long write was cut off. The rest is kept on disk, for a later command to save."""


def from_system(error: OSError) -> BywayError:
    place = f": {error.filename}" if error.filename else ""
    return BywayError(
        f"{error.strerror or error}{place}.", "Check the path, permissions and free space."
    )


def missing_extra_remedy(extra: str) -> str:
    return (
        f"In a clone of Byway, run `pipx install --force '.[{extra}]'`, "
        f"or `pip install '.[{extra}]'` if you installed it with pip."
    )
