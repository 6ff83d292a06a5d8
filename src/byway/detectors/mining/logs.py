"""What was read from session logs and shell history, for the detectors that mine it."""

import shlex

from byway.detectors.observations import Observations
from byway.transcripts.log_index import LogIndex
from byway.transcripts.observe import observe

_LOOSE_ENDS = "byway suggest --sessions"


def log_index(seen: Observations) -> LogIndex:
    """The observations, brought up to date. Get them with `seen.load(log_index)`."""
    found = observe(
        seen.project,
        logs=seen.logs,
        history=seen.shell_history,
        keep=not seen.dry_run,
        report=lambda note: seen.report(note),
    )
    seen.warnings += found.warnings
    if found.sessions():
        named = f" --logs {shlex.quote(str(seen.logs))}" if seen.logs else ""
        seen.remarks.append(f"To have a model find what agents left undone: {_LOOSE_ENDS}{named}")
    return found
