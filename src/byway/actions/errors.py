"""The ways in which a change can fail to fit the files."""

from byway.core.errors import Refused


class NoMatch(Refused):
    """The text to replace is in the file no times, or more than once."""


class Ambiguous(NoMatch):
    """It is there more than once."""


class MissingFile(Refused):
    """The file to change does not exist."""


class AlreadyApplied(Refused):
    """The files already hold what the change would write."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy or "Nothing is left to do: close the item.")
