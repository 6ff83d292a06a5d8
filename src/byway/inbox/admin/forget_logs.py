"""Deletes everything that came from agent logs and shell history."""

import os
import shutil

from byway.core.actors import require_reviewer
from byway.core.record import Suggestion
from byway.core.redaction import secrets_in_change
from byway.core.text import plural
from byway.core.vocabulary import STATUSES
from byway.inbox.admin.erase import erase
from byway.inbox.desk import Desk
from byway.store import log_tables
from byway.store.local import unfinished
from byway.transcripts import replies, searches


def mined_cards(desk: Desk) -> list[Suggestion]:
    """With drift cards that quote the logs as evidence. A scan files those again without it."""
    cards = desk.store.parts[-1].from_any_source(STATUSES)
    private = (card for card in cards if card["metadata"].get("private"))
    # What comes from logs is redacted whole, so one with a secret is private for that reason.
    return [card for card in private if not secrets_in_change(card)]


def forget(desk: Desk, cards: list[Suggestion]) -> list[str]:
    """Returns what there was to delete, in words."""
    require_reviewer(desk.actor, "delete")
    unfinished.require_none(desk.project)
    home, deleted = desk.project.home, []
    if (home / log_tables.FILE_NAME).exists():
        deleted.append("the observations")
    log_tables.erase(home)
    if (watchdog := home / os.path.dirname(searches.FILE)).is_dir():
        shutil.rmtree(watchdog)
        deleted.append("the watchdog's notes")
    if (loose_ends := home / replies.FOLDER).is_dir():
        shutil.rmtree(loose_ends)
        deleted.append("the record of which replies were read")
    if cards:
        erase(desk, [card["suggestion_id"] for card in cards])
        deleted.append(plural(len(cards), "card"))
    return deleted
