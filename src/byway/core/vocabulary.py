"""The fixed sets of words in a record, apart from the record so that they load quickly."""

from functools import lru_cache
from typing import Literal, TypeVar, get_args

from byway.core.text import shorten

Word = TypeVar("Word", bound=str)

Category = Literal[
    "next-step",
    "quick-win",
    "critical-fix",
    "optimization",
    "refactor",
    "documentation",
    "testing",
    "security",
    "performance",
    "accessibility",
    "dependency-update",
    "architecture",
    "cleanup",
    "feature",
    "learning",
]
Priority = Literal["P0", "P1", "P2", "P3"]
Status = Literal[
    "pending",
    "deferred",
    "accepted",
    "in-progress",
    "completed",
    "failed",
    "rejected",
    "expired",
    "withdrawn",
    "resolved",
    "undone",
]
ActionType = Literal[
    "run-command",
    "edit-file",
    "create-file",
    "delete-file",
    "spawn-agent",
    "run-workflow",
    "ask-question",
    "review",
    "manual",
    "approve",
    "defer",
]
Trigger = Literal[
    "analysis",
    "user-action",
    "time-based",
    "dependency-change",
    "error-detected",
    "pattern-match",
    "workflow-step",
    "track-completion",
    "manual",
]
Area = Literal[
    "code-quality",
    "performance",
    "security",
    "maintainability",
    "testing",
    "documentation",
    "developer-experience",
    "user-experience",
    "architecture",
    "dependencies",
]
Risk = Literal["low", "medium", "high", "critical"]
Complexity = Literal["trivial", "simple", "moderate", "complex", "very-complex"]
Outcome = Literal["created", "revised", "repeat", "suppressed", "spooled"]

CATEGORIES: tuple[Category, ...] = get_args(Category)
PRIORITIES: tuple[Priority, ...] = get_args(Priority)
STATUSES: tuple[Status, ...] = get_args(Status)

_TRUE, _FALSE = ("true", "yes", "on", "1"), ("false", "no", "off", "0")


@lru_cache(maxsize=256)
def spelling(word: str) -> str:
    """The form in which words are compared: `Quick_Win` and `quickWin` are `quickwin`."""
    return word.lower().replace("-", "").replace("_", "").replace(" ", "")


def choice(value: object, options: tuple[Word, ...]) -> Word:
    """The option that `value` spells. Raises ValueError."""
    for option in options:
        if isinstance(value, str) and spelling(value.strip()) == spelling(option):
            return option
    raise ValueError(f"{shorten(repr(value), 60)} is not one of {', '.join(options)}")


def flag(value: object) -> bool:
    """Yes or no, in any usual word. Raises ValueError."""
    word = str(value).strip().lower()
    if word not in _TRUE + _FALSE:
        raise ValueError(f"must be true or false, not {shorten(repr(value), 60)}")
    return word in _TRUE
