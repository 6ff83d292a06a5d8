"""`byway schema`."""

import click

from byway.cli.context import emit_json, json_option
from byway.core.schema import json_schema


@click.command()
@click.option("--draft", is_flag=True, help="Describe what `byway add` takes instead.")
@json_option
def command(draft: bool, as_json: bool) -> None:
    """Print the JSON Schema of an item."""
    emit_json(json_schema(draft=draft))
