"""Notices when the outbox is behind the store, and has another process bring it up to date.

In another process, a slow or locked store cannot hold the agent up past a deadline.
"""

import os

from byway.hooks.visit import Visit
from byway.project.locate import WORKTREE_SPOOL
from byway.store.local.outbox import Outbox, is_behind

SYNC = "byway.hooks.sync"
FAILED = "sync-failed"
_DEADLINE_SECONDS = 3
_REST_AFTER_FAILURE = 20


def ensure(visit: Visit, outbox: Outbox) -> None:
    facts = outbox.facts()
    if not visit.is_team:
        spooled = _newest_spooled(visit)
        behind = spooled not in ("", facts.get("spooled")) or is_behind(facts, visit.store_file)
        if visit.event.name == "SessionStart":  # A branch may have been merged or renamed since.
            behind = behind or bool(outbox.kept_for_branches())
        if behind and not visit.happened_within(FAILED, _REST_AFTER_FAILURE):
            _sync_now(visit, outbox, spooled)
            facts = outbox.facts()
    unfinished = visit.is_team or facts.get("backlog_from", 0) < facts.get("backlog_to", 0)
    if unfinished and not visit.happened_within("synced", visit.settings["hooks.sync_seconds"]):
        from byway.project.background import start

        visit.note("synced")
        start(SYNC, ["--all"], visit.location.root)


def _sync_now(visit: Visit, outbox: Outbox, spooled: str) -> None:
    import contextlib
    import subprocess

    from byway.project.background import start

    process = start(SYNC, [], visit.location.root)
    with contextlib.suppress(subprocess.TimeoutExpired):
        if process:
            process.wait(_DEADLINE_SECONDS)
    if process and process.returncode == 0:
        outbox.set_facts(spooled=spooled)  # A filing that cannot be replayed is tried only once.
    else:
        visit.note(FAILED)


def _newest_spooled(visit: Visit) -> str:
    """A filing from inside a sandbox waits in the spool for a process outside, such as this."""
    folders = os.path.join(visit.home, "spool"), os.path.join(visit.location.root, WORKTREE_SPOOL)
    names = (name for folder in folders if os.path.isdir(folder) for name in os.listdir(folder))
    return max((name for name in names if name.endswith(".json") and name.isascii()), default="")
