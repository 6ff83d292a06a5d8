"""Keeps secrets out of records. An edit or a command must stay exact, so it is left as it is."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat
from typing import TYPE_CHECKING, Any, cast

from byway.core import items
from byway.core.secrets import REDACTED, holding_known, redact_known
from byway.core.text import shorten

if TYPE_CHECKING:
    from byway.core.record import Suggestion

_EXACT = (*items.CHANGE_FIELDS, "file_path")
_SECRET_FIELDS = ("password", "secret", "api_key", "apikey", "_token")
_LONGEST = {"title": 100, "description": 1000, "snooze_key": 480}
_HOLDERS = (dict, list)
_UNGUESSABLE = 16  # the digest of a shorter secret would give it away


def redacted(value: Any, found: list[str] | None = None, name: str = "") -> Any:
    """Any JSON value, with the secrets taken out of its text."""
    if isinstance(value, str):
        if _names_a_secret(name):  # as in a field of the author's own
            assignment = f'{name}: "{value}"'
            if redact_known(assignment, found) == f"{name}: {REDACTED}":
                return REDACTED
        return redact_known(value, found)
    if isinstance(value, dict):
        return {key: redacted(inner, found, str(key)) for key, inner in value.items()}
    return [redacted(inner, found) for inner in value] if isinstance(value, list) else value


def redacted_name(name: str) -> str:
    """Names that differ only in a secret stay different."""
    found: list[str] = []
    clean = redact_known(name, found)
    return f"{clean}#{_digest(found)}" if found else name


def secrets_in(value: Any) -> set[str]:
    found: list[str] = []
    redacted(value, found)
    return set(found)


def secrets_in_change(record: Suggestion) -> set[str]:
    change = list(filter(None, map(record["action"].get, items.CHANGE_FIELDS)))
    return secrets_in(change) if change else set()


def redact_records(records: Sequence[Suggestion]) -> None:
    """Few hold a secret, and looking is much cheaper for many at once."""
    if tainted := holding_known(_texts(list(records), set())):
        for fields in cast(Sequence[dict[str, Any]], records):
            if not tainted.isdisjoint(_texts(fields, set())):
                _redact_record(fields)


def _redact_record(fields: dict[str, Any]) -> None:
    wording: list[str] = []
    for name, value in fields.items():
        found: list[str] = []
        if name == "action":
            clean = value | redacted({k: v for k, v in value.items() if k not in _EXACT}, found)
        else:
            clean = redacted(value, found, name)
        if not found:
            continue
        if isinstance(value, dict):
            value.update(clean)  # a caller may hold this part
        else:
            fields[name] = shorten(clean, _LONGEST[name]) if name in _LONGEST else clean
        if name == "snooze_key":
            fields[name] += f"#{_digest(found)}"
        elif name in ("title", "description", "action"):
            wording += found
    if wording:
        # Two filings that differ only in their secret are two findings.
        fields["metadata"]["redacted"] = _digest(wording)


def _texts(holder: dict[str, Any] | list[Any], texts: set[str]) -> set[str]:
    """Adds all that `redacted` would look at."""
    for name, value in holder.items() if isinstance(holder, dict) else zip(repeat(""), holder):
        if isinstance(value, str):
            texts.add(value)
            if _names_a_secret(name):
                texts.add(f'{name}: "{value}"')
        elif value and isinstance(value, _HOLDERS):
            _texts(value, texts)
    return texts


@lru_cache(maxsize=256)
def _names_a_secret(name: object) -> bool:
    return str(name).lower().endswith(_SECRET_FIELDS)


def _digest(secrets: list[str]) -> str:
    from byway.core.fingerprint import key_digest

    return key_digest(" ".join(sorted({it for it in secrets if len(it) >= _UNGUESSABLE})))[:8]
