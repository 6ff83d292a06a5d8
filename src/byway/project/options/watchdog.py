"""Settings for the context watchdog."""

from byway.project.option import Option

ENABLED = Option(
    "watchdog.enabled", True, "Watch how full each session's context is. Hand-offs work either way."
)
PERCENT = Option(
    "watchdog.percent",
    55.0,
    "Warn at this share of the window. 0 turns a threshold off.",
    shared=True,
)
TOKENS = Option(
    "watchdog.tokens",
    200_000,
    "Give the first warning at this many tokens, if sooner.",
    shared=True,
)
CRITICAL_PERCENT = Option(
    "watchdog.critical_percent", 75.0, "Warn once more at this share.", shared=True
)
CRITICAL_TOKENS = Option(
    "watchdog.critical_tokens",
    300_000,
    "Give the second warning at this many tokens, if sooner.",
    shared=True,
)
BRIEF = Option("watchdog.brief", True, "Hand over the brief at and after a compaction.")
POINTERS = Option("watchdog.pointers", True, "Point an agent at context that answers its search.")
