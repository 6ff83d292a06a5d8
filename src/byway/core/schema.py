"""JSON Schemas, generated from the record."""

from typing import Any

import msgspec

from byway.core.record import Draft, Suggestion


def json_schema(*, draft: bool = False) -> dict[str, Any]:
    """The schema of a stored record, or of what an author files."""
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **msgspec.json.schema(Draft if draft else Suggestion),
    }
