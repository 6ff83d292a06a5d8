"""Keeps edits undoable when the store goes back to before they were applied."""

import contextlib
from collections.abc import Sequence
from typing import Any

from byway.actions import journal
from byway.core.actors import SYSTEM
from byway.core.clock import stamp
from byway.core.errors import Refused
from byway.core.text import first_few, shorten
from byway.inbox import ledger
from byway.inbox.admin import import_
from byway.inbox.desk import Desk
from byway.inbox.filing import prepare
from byway.project.locate import STORE_WENT_BACK


def put_back(desk: Desk, entries: Sequence[Any]) -> None:
    """Entries of the store that was replaced. They win, whatever their times say."""
    import_.import_entries(desk, (("the replaced store", it) for it in entries), overrule=True)


def recover(desk: Desk) -> None:
    """Where the store was lost, the undo data is the only record that an edit was applied."""
    for path in sorted((desk.project.home / "undo").glob("sug-*.json")):
        with contextlib.suppress(Refused), desk.transaction():
            record = desk.store.get(path.stem)
            if record and record["status"] == "completed":
                continue
            paths, applied = journal.load(path).paths, path.stat().st_mtime
            if record is None:
                record = prepare.prepare(desk.acting_as(SYSTEM), [_stand_in(paths)])[0]
                record["suggestion_id"] = path.stem
            details = {"from": record["status"], "to": "completed"}
            record["status"] = "completed"
            record["execution"] = {
                "completed_at": stamp(applied),
                "result": "success",
                "files_changed": paths,
            }
            ledger.write(desk.acting_as(SYSTEM), record, "recovered", **details)
    (desk.project.home / STORE_WENT_BACK).unlink(missing_ok=True)


def _stand_in(paths: list[str]) -> dict[str, Any]:
    return {
        "title": shorten(f"An edit to {first_few(paths)}", 100),
        "description": "It was filed and applied after the last backup. It can still be undone.",
        "context": {"related_files": paths},
    }
