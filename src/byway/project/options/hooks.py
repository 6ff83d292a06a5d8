"""Settings for what the hook tells agents and people."""

from byway.project.option import Option

NOTICES = Option(
    "hooks.notices", True, "Tell you of new P0, P1 and P2 items in the agent's window."
)
FILE_NOTICES = Option(
    "hooks.file_notices", True, "Tell an agent of open and declined items on a file it opens."
)
WAKE = Option(
    "hooks.wake", False, "Wake an idle Claude Code or OpenCode session when a message needs action."
)
ABANDONED_AFTER = Option(
    "hooks.abandoned_after_minutes",
    60,
    "Count a silent session as ended after this long, where its process cannot be checked.",
)
SYNC_SECONDS = Option(
    "hooks.sync_seconds", 15, "With a team store, the least time between background syncs."
)
