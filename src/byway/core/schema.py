"""JSON Schemas, generated from the record.

After a change to the record, `python -m byway.core.schema` renews the copy that filing reads.
"""

import json
from pathlib import Path
from typing import Any

import msgspec

from byway.core.record import Draft, Suggestion
from byway.core.validation import RECORD_SCHEMA


def json_schema(*, draft: bool = False) -> dict[str, Any]:
    """The schema of a stored record, or of what an author files."""
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **msgspec.json.schema(Draft if draft else Suggestion),
    }


def definitions(*shapes: type) -> dict[str, Any]:
    """The schema of each shape and of its parts, by name."""
    return msgspec.json.schema_components(shapes)[1]


if __name__ == "__main__":
    text = json.dumps(definitions(Draft, Suggestion), indent=1) + "\n"
    Path(RECORD_SCHEMA).write_text(text, "ascii", newline="\n")
