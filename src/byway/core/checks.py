"""One line of `byway doctor`'s report."""

from typing import NamedTuple


class Check(NamedTuple):
    name: str
    ok: bool
    detail: str
    remedy: str = ""
