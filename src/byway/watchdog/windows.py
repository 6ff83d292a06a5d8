"""The size of a model's window where the host does not state it, and what sessions show of it."""

from byway.hosts.events import LARGE_WINDOW, SMALL_WINDOW
from byway.watchdog.state import Notes

_NOTE = "windows"
_OVERSHOOT = 1.05  # the last response may end a little past the window
_HEADROOM = 1.2  # hosts compact before the window is full
_LEAST = 100_000  # one huge result can set off a compaction at any fill


def likely(project: Notes, model: str, usual: int, tokens: int) -> int:
    """What this model's latest sessions showed; else its usual size; else the smaller one."""
    learnt = project.read(_NOTE).get(_key(model, usual))
    size = learnt if isinstance(learnt, int) and learnt > 0 else usual or SMALL_WINDOW
    if size * _OVERSHOOT < tokens and size < LARGE_WINDOW:
        size = SMALL_WINDOW if tokens <= SMALL_WINDOW else LARGE_WINDOW
        _learn(project, _key(model, usual), size)
    return size


def note_compaction(project: Notes, model: str, usual: int, tokens: int) -> None:
    """The host has compacted by itself at this fill."""
    if tokens:
        _learn(project, _key(model, usual), max(round(int(tokens * _HEADROOM), -4), _LEAST))


def _key(model: str, usual: int) -> str:
    """When a host gives a model another window, what was learnt of the old one is void."""
    return f"{model} {usual}"


def _learn(project: Notes, key: str, size: int) -> None:
    project.write(_NOTE, project.read(_NOTE) | {key: size})
