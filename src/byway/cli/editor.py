"""Changes a suggestion in the person's editor."""

import tempfile
from typing import Any

import click

from byway.core import jsontext, shown
from byway.core.errors import BywayError, ContentChanged, InvalidInput
from byway.core.record import Suggestion
from byway.core.text import decode_exactly
from byway.inbox import binding
from byway.inbox.desk import Desk
from byway.inbox.review import listing, modify


def edit(desk: Desk, reference: str, expect: str | None = None) -> Suggestion:
    record = listing.get(desk, reference)
    binding.require(desk, record, expect)
    before = modify.editable(record)
    saved = click.edit((jsontext.dumps(before, indent=2) + "\n").encode(), extension=".json")
    if saved is None:
        return record
    try:
        after = jsontext.loads(decode_exactly(saved, "The edited text"), "The edited text")
        if not isinstance(after, dict):
            raise InvalidInput("The edited text is not a JSON object.")
        changes = _difference(before, after)
        if changes and "priority" in after:  # or a new type would move the level in the text
            changes["priority"] = after["priority"]
        return modify.modify(desk, record["suggestion_id"], changes, expect=shown.digest(record))
    except BywayError as error:
        with tempfile.NamedTemporaryFile(prefix="byway-", suffix=".json", delete=False) as kept:
            kept.write(saved)
        step = f"{error.remedy} Take that in" if isinstance(error, ContentChanged) else "Correct it"
        error.remedy = (
            f"Your text is in {kept.name}. {step}, then run "
            f"`byway modify {record['suggestion_id']} --from {kept.name}`."
        )
        raise


def _difference(before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    changes: dict[str, Any] = dict.fromkeys(before.keys() - after.keys())
    for name, value in after.items():
        if value != before.get(name):
            nested = isinstance(value, dict) and isinstance(before.get(name), dict)
            changes[name] = _difference(before[name], value) if nested else value
    return changes
