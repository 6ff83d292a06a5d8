"""What was read from session logs and shell history, for the detectors that mine it."""

from byway.detectors.observations import Observations
from byway.transcripts.log_index import LogIndex
from byway.transcripts.observe import observe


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
    return found
