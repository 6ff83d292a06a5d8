"""What a brief takes from outside the log: the inbox's decisions, and pointers into the context."""

import posixpath

from byway.core import items
from byway.core.clock import DAY, parse_time
from byway.core.errors import StoreUnavailable
from byway.core.record import Suggestion
from byway.documents.context_files import find_context_files
from byway.documents.scaffold import find_scaffolds
from byway.documents.tree import FileTree
from byway.hosts.logs.recap import Recap
from byway.inbox.desk import Desk

_RECENT_CHANGES = 2000
_MOST_POINTERS = 4


def from_inbox(desk: Desk, session_id: str, files: list[str]) -> tuple[list[str], list[str]]:
    """Decisions and unanswered questions, the session's own and the latest first.

    Another session's count only if they are recent, and an answer or about this one's files.
    """
    if not desk.store.driver.exists():
        return [], []
    own, others = [], []
    for record in _recently_changed(desk):
        author = record["metadata"].get("session_id")
        recent = parse_time(record["updated_at"]) > desk.now() - DAY
        shared = not (author and session_id) or not set(files).isdisjoint(items.files(record))
        if author and author == session_id:
            own.append(record)
        elif (
            recent
            and (shared or "answer" in record.get("user_response", {}))
            and "detector" not in record["metadata"]
        ):
            others.append(record)
    records = [*own, *others]
    records.sort(key=lambda record: not items.is_question(record))
    decisions = [line for record in records if (line := _decision(record))]
    return decisions, [line for record in records if (line := _question(record))]


def _recently_changed(desk: Desk) -> list[Suggestion]:
    try:
        after = max(desk.store.last_change() - _RECENT_CHANGES, 0)
        changed = dict.fromkeys(change.suggestion_id for change in desk.store.changes(after)[::-1])
        return desk.store.get_many(list(changed))
    except StoreUnavailable:
        return []  # the rest of the brief is still worth having


def _decision(record: Suggestion) -> str:
    response, title = record.get("user_response", {}), record["title"]
    notes = f" ({response['notes']})" if response.get("notes") else ""
    if "answer" in response:
        return f"{title} Answer: {response['answer']}"
    if record["status"] == "rejected":
        return f"Rejected: {title}{notes}"
    if record["status"] == "accepted":
        return f"Accepted, still to do: {record['suggestion_id']} {title}{notes}"
    return f"Done: {title}{notes}" if record["status"] == "completed" else ""


def _question(record: Suggestion) -> str:
    if not items.is_question(record) or record["status"] not in ("pending", "deferred"):
        return ""
    assumption = record["action"].get("assumption")
    return record["title"] + (f" Assuming: {assumption}" if assumption else "")


def context_pointers(tree: FileTree, recap: Recap) -> list[str]:
    """Pages that the host does not load again by itself: those read, then those on its files."""
    files = find_context_files(tree)
    pages = [file for file in files if not file.always_loaded]
    names = {posixpath.basename(path) for path in list(recap.files)[-10:]}
    read = [page.path for page in pages if page.path in recap.files]
    about = [page.path for page in pages if any(name in page.text for name in names)]
    routers = [scaffold.router.path for scaffold in find_scaffolds(files) if scaffold.router]
    return list(dict.fromkeys([*routers[:1], *read, *about]))[:_MOST_POINTERS]
