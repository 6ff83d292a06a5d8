"""Renders the Markdown templates. Every value is escaped unless a filter has vouched for it."""

import json
from functools import cache
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from byway.decisions.answers import DIMENSIONS, GENERAL_KNOWLEDGE
from byway.documents.outline import as_block, as_line

CONSTRAINT_HEADINGS = {
    "scale": "Scale",
    "resources": "Resources",
    "complexity": "Complexity Budget",
    "accuracy": "Accuracy / Correctness",
    "operational": "Operational Requirements",
    "fit": "Fit",
}


class Markdown(str):
    """Text that is already Markdown."""


def render(template: str, **values: Any) -> str:
    return _environment().get_template(f"{template}.md.jinja").render(values)


def link(path: str, label: str = "", start: str = ".decisions/any") -> Markdown:
    """A link from the folder `start` to a file of the project; just the label without one."""
    if not path or path == GENERAL_KNOWLEDGE:
        return Markdown(as_line(label or GENERAL_KNOWLEDGE))
    text = as_line(label or f"`{path}`").replace("]", "\\]")
    up = "../" * len([part for part in start.split("/") if part])
    return Markdown(f"[{text}]({up}{quote(path, safe='/#')})")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("byway.decisions"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: value if isinstance(value, Markdown) else as_line(value),
    )
    environment.filters.update(
        block=lambda text: Markdown(as_block(text)),
        quoted=lambda value: Markdown(json.dumps(value, ensure_ascii=False)),
        link=link,
        markdown=Markdown,
    )
    environment.globals.update(dimensions=DIMENSIONS, headings=CONSTRAINT_HEADINGS)
    return environment
