"""Has an idle Claude Code session watch the file that every change to the inbox touches."""

import os

from byway.hooks.visit import Visit
from byway.hosts.events import CLAUDE, Reply


def watch(visit: Visit) -> Reply:
    if visit.event.name != "SessionStart" or not _is_on(visit):
        return Reply()
    with open(_bell(visit), "ab"):
        return Reply(watch=_bell(visit))


def is_rung(visit: Visit) -> bool:
    return _is_on(visit) and os.path.realpath(visit.event.text("file_path")) == _bell(visit)


def _is_on(visit: Visit) -> bool:
    return bool(visit.settings["hooks.wake"]) and visit.event.host == CLAUDE and visit.attended


def _bell(visit: Visit) -> str:
    from byway.inbox.delivery import bell

    return os.path.realpath(os.path.join(visit.home, bell.NAME))
