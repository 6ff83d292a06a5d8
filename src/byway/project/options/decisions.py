"""Settings for architecture decisions."""

from byway.project.option import Option

CHANGED_SHARE = Option(
    "decisions.changed_share",
    0.5,
    "The share of a constrained file's lines that must be rewritten before a scan reports it.",
    shared=True,
)
