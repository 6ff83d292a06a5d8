"""Settings for what the inbox remembers and learns."""

from byway.project.option import Option

SNOOZES = Option("memory.snoozes", 3, "How many snoozes mute a key. 0 is never.", shared=True)
MIN_DECISIONS = Option(
    "memory.min_decisions", 10, "Decisions needed before a source can go quiet.", shared=True
)
QUIET_BELOW = Option(
    "memory.quiet_below",
    0.15,
    "The smoothed acceptance rate under which a source stops notifying. 0 is never.",
    shared=True,
)
SEMANTIC = Option("memory.semantic", True, "Match by meaning, once the model is downloaded.")
MODEL_FOLDER = Option(
    "memory.model_folder", "", "Where the sentence model is kept, if not in ~/.cache/byway."
)
