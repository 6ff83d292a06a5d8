"""The variables that say which inbox is meant. They hold for one project, not for a process."""

import os
from collections.abc import Mapping

from byway.project import locate

STORE, PROJECT = NAMES = ("BYWAY_STORE", "BYWAY_PROJECT")
# By anchor: the projects that this process has opened with variables other than its own.
_visited: dict[str, dict[str, str]] = {}


def of(environ: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name in NAMES if (value := environ.get(name, "").strip())}


def replaced(environ: Mapping[str, str], own: Mapping[str, str]) -> dict[str, str]:
    return {**{name: value for name, value in environ.items() if name not in NAMES}, **own}


def note_visit(anchor: str, environ: Mapping[str, str]) -> None:
    if of(environ) == of(os.environ):
        _visited.pop(anchor, None)
    else:
        _visited[anchor] = of(environ)


def for_child(
    folder: str | os.PathLike[str], environ: Mapping[str, str] | None = None
) -> Mapping[str, str] | None:
    """What a program started in `folder` should get for `environ`. None is this process's."""
    own = _visited.get(locate.locate(os.fspath(folder), {}).anchor) if _visited else None
    return environ if own is None else replaced(os.environ if environ is None else environ, own)
