"""Whether a session that the hook has seen is still there. The hook loads this."""

import os

WORKING, IDLE, ENDED = "working", "idle", "ended"
# After this long, a live process with the session's number may well be another one.
_LONGEST_SILENCE = 7 * 24 * 3600


def has_ended(agents: list[tuple[str, str, int, float]], now: float, minutes: float) -> bool:
    """`agents` are its rows in the outbox. Without a process, `minutes` of silence end it."""
    if any(row[:2] == ("", ENDED) for row in agents):
        return True
    _, _, process, seen = max(agents, key=lambda row: row[3])
    if process and os.name == "posix":  # On Windows, signal 0 is Ctrl-C.
        return not _is_running(process) or now - seen > _LONGEST_SILENCE
    return now - seen > minutes * 60


def _is_running(process: int) -> bool:
    try:
        os.kill(process, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True
