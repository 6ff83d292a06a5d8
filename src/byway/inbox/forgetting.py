"""Deletes everything that came from agent logs and shell history."""

import os
import shutil

from byway.core.actors import require_reviewer
from byway.core.record import Suggestion
from byway.hosts.logs import lookups
from byway.inbox.desk import Desk
from byway.inbox.erasing import erase
from byway.store import log_tables


def mined_cards(desk: Desk) -> list[Suggestion]:
    """With drift cards that quote the logs as evidence. A scan files those again without it."""
    if not desk.store.driver.exists():
        return []
    return [
        record
        for record in desk.store.everything()
        if record["metadata"].get("private") and "detector" in record["metadata"]
    ]


def forget(desk: Desk, cards: list[Suggestion]) -> None:
    require_reviewer(desk.actor, "delete")
    home = desk.project.home
    log_tables.erase(home)
    if (watchdog := home / os.path.dirname(lookups.FILE)).is_dir():
        shutil.rmtree(watchdog)
    erase(desk, [card["suggestion_id"] for card in cards])
