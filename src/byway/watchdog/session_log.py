"""Find the log of a live session of this project."""

import os
from typing import NamedTuple

from byway.core.errors import InvalidInput, NotFound
from byway.project.project import Project
from byway.transcripts import sources
from byway.transcripts.ownership import belongs, roots_of
from byway.watchdog import state


class Log(NamedTuple):
    session_id: str
    path: str


def find_log(project: Project, wanted: str = "", preferred: str = "") -> Log:
    """The session whose id starts with `wanted`; else `preferred`, or this worktree's latest."""
    if os.path.isfile(wanted):
        if not (start := sources.opening(wanted)):
            raise InvalidInput(
                f"{wanted} is not a {sources.HOST_TITLES} log.", "`byway sessions` lists sessions."
            )
        return Log(sources.reader_of(start.host).session_of(wanted), wanted)
    logs = _known_logs(project)
    roots = roots_of(project.worktrees())
    if wanted:
        named = [log for log in logs if log.session_id.startswith(wanted) and _is_in(log, roots)]
        if len({log.session_id for log in named}) > 1:
            raise InvalidInput(f"Several sessions start with {wanted!r}.", "Give more of the id.")
        if not named:
            raise NotFound(f"No session starts with {wanted!r}.", "`byway sessions` lists them.")
        return named[0]
    here = roots_of([project.root])
    own = (log for log in logs if log.session_id == preferred)
    latest = (log for log in logs if _is_in(log, here))
    return next(own, None) or next(latest, Log(preferred, ""))


def _known_logs(project: Project) -> list[Log]:
    """Newest first: those that the hook has seen, and those in the hosts' usual folders."""
    seen = (notes.read("log") for notes in state.all_sessions(str(project.home)))
    ids = {str(log["path"]): str(log["session"]) for log in seen if log}
    times = {path: os.stat(path).st_mtime_ns for path in ids if os.path.isfile(path)}
    for log in sources.usual_logs(project.environ):
        if session := sources.reader_of(log.host).session_of(log.path):
            ids.setdefault(log.path, session)
            times[log.path] = log.modified
    return [Log(ids[path], path) for path in sorted(times, key=times.__getitem__, reverse=True)]


def _is_in(log: Log, roots: list[str]) -> bool:
    try:
        start = sources.opening(log.path)
    except OSError:
        return False
    return bool(start and start.cwd and belongs(start.cwd, roots))
