"""Byway: one local inbox for what coding agents notice by the way.

The names in `__all__` are public. They load on first use, since the hook imports this package
on every tool call.
"""

__version__ = "0.2.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from byway.api import AsyncInbox, Inbox
    from byway.core.errors import (
        BywayError,
        ContentChanged,
        InvalidInput,
        NeedsConfirmation,
        NotFound,
        NotPermitted,
        Refused,
        StoreUnavailable,
    )
    from byway.core.record import Draft, Filed, Suggestion

__all__ = [
    "AsyncInbox",
    "BywayError",
    "ContentChanged",
    "Draft",
    "Filed",
    "Inbox",
    "InvalidInput",
    "NeedsConfirmation",
    "NotFound",
    "NotPermitted",
    "Refused",
    "StoreUnavailable",
    "Suggestion",
    "__version__",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'byway' has no attribute {name!r}")
    from importlib import import_module

    module = "api" if name.endswith("Inbox") else "core.errors"
    if name in ("Draft", "Filed", "Suggestion"):
        module = "core.record"
    return getattr(import_module(f"byway.{module}"), name)
