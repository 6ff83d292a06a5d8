"""What a brief takes from outside the log: the inbox's decisions, and pointers into the context."""

import posixpath

from byway.core import items, lifecycle
from byway.core.clock import DAY, parse_time
from byway.core.record import Suggestion
from byway.documents.context_files import find_context_files
from byway.documents.scaffold import find_scaffolds
from byway.documents.tree import FileTree
from byway.inbox.delivery import dispatch
from byway.inbox.desk import Desk
from byway.transcripts.recap import Recap

_RECENT_CHANGES = 2000
_MOST_POINTERS = 4


def from_inbox(
    desk: Desk, session_id: str, recap: Recap, only_heard: bool
) -> tuple[list[str], list[str]]:
    """Decisions and unanswered questions, the session's own and the latest first."""
    if not desk.store.exists():
        return [], []
    heard, unheard = dispatch.addressed_to(desk, session_id)
    own, others = [], []
    for record in _recently_changed(desk):
        identifier = record["suggestion_id"]
        if only_heard and identifier in unheard:
            continue
        filed_here = session_id and record["metadata"].get("session_id") == session_id
        if filed_here or identifier in heard:
            own.append(record)
        elif _bears_on(record, session_id, recap) and _is_recent(desk, record):
            others.append(record)
    records = [*own, *others]
    records.sort(key=lambda record: not items.is_question(record))
    decisions = [line for record in records if (line := _decision(record))]
    return decisions, [line for record in records if (line := _question(record))]


def _bears_on(record: Suggestion, session_id: str, recap: Recap) -> bool:
    """Another session's questions are its own affair. Its ideas count if they share a file."""
    if "detector" in record["metadata"]:
        return False
    if not (session_id and record["metadata"].get("session_id")):
        return True
    return not items.is_question(record) and any(
        path in recap.files for path in items.files(record)
    )


def _is_recent(desk: Desk, record: Suggestion) -> bool:
    return parse_time(record["updated_at"]) > desk.now() - DAY


def _recently_changed(desk: Desk) -> list[Suggestion]:
    after = max(desk.store.last_change() - _RECENT_CHANGES, 0)
    changed = dict.fromkeys(change.suggestion_id for change in desk.store.changes(after)[::-1])
    return desk.store.get_many(list(changed))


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
    if not items.is_question(record) or record["status"] not in lifecycle.UNDECIDED:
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
