"""What to keep of a session and what to drop, put together by rule."""

import posixpath
from dataclasses import dataclass

from byway.core import items, lifecycle
from byway.core.clock import DAY, parse_time
from byway.core.errors import BywayError
from byway.core.record import Suggestion
from byway.core.secrets import redact
from byway.core.text import plural, shorten
from byway.documents.scaffold import find_scaffolds
from byway.documents.tree import FileTree
from byway.hosts.context import find_context_files
from byway.hosts.events import Event, as_context
from byway.inbox.delivery import dispatch
from byway.inbox.desk import Desk
from byway.runtime import upkeep
from byway.runtime.desks import open_desk
from byway.transcripts.recap import Recap, recap

LIMIT = 1950
BEFORE_COMPACTION = "Byway brief. In the summary, keep and drop the following."
AFTER_COMPACTION = "Byway brief: where this session stood when it was compacted."
FOR_A_NEW_SESSION = "Byway brief: an earlier session handed this work over."
_QUOTED = " The items are quoted from its log and inbox."
_RECENT_FILES = 10
_LONGEST_ITEM = 280
_SHORTEST_ITEM = 90
_PATIENCE = 0.5
_RECENT_CHANGES = 2000
_MOST_POINTERS = 4


@dataclass
class Brief:
    """`keep` holds lists of items under their labels, the most important item first."""

    session_id: str
    keep: dict[str, list[str]]
    drop: list[str]

    def with_note(self, note: str) -> "Brief":
        first = {"Note": [as_context(redact(note))]} if note.strip() else {}
        return Brief(self.session_id, first | self.keep, self.drop)

    def text(self, heading: str = BEFORE_COMPACTION) -> str:
        """Within the limit: long items are cut first, then the longest list loses its last."""
        if not self.keep:
            return ""
        keep = {label: list(entries) for label, entries in self.keep.items()}
        width = _LONGEST_ITEM
        while len(text := self._render(heading, keep, width)) > LIMIT:
            lists = [entries for entries in keep.values() if len(entries) > 1]
            if width > _SHORTEST_ITEM or not lists:
                width -= 10
            else:
                max(lists, key=lambda entries: sum(min(len(it), width) for it in entries)).pop()
        return text

    def _render(self, heading: str, keep: dict[str, list[str]], width: int) -> str:
        lines = [heading + _QUOTED, "Keep:"]
        for label, entries in keep.items():
            room = 2 * width if label in ("Note", "Goal") else width
            cut = _shorten_path if label.startswith("Files") else shorten
            lines.append(f"- {label}: {'; '.join(cut(entry, room) for entry in entries)}")
        return "\n".join([*lines, f"Drop: {'; '.join(self.drop)}."])


def build(desk: Desk, session_id: str, log: str, *, only_heard: bool = False) -> Brief:
    """Works with whatever there is: a missing log or a locked store only leaves parts out.

    `only_heard` leaves out the decisions that the hook is about to deliver as messages.
    """
    found = recap(log, str(desk.project.root))
    try:
        with desk.store.impatient(_PATIENCE):
            decisions, questions = _from_inbox(desk, session_id, found, only_heard)
    except BywayError:
        decisions, questions = [], []
    recent = list(found.files.items())[::-1][:_RECENT_FILES]
    keep = {
        "Goal": [found.goal],
        "Latest requests": found.prompts[:0:-1],
        "Open tasks": found.open_tasks[:12],
        "Decisions and answers": decisions[:12],
        "Unanswered questions": questions[:6],
        "Last check": [_last_check(found)],
        "Files edited": [path for path, edited in recent if edited],
        "Files read": [path for path, edited in recent if not edited],
        "Plan": [found.plan],
        "Branch": [found.place.branch],
    }
    if any(any(entries) for entries in keep.values()):
        keep["Reload when needed"] = _context_pointers(FileTree(desk.project.root), found)
    cleaned = {
        label: [as_context(redact(entry[:2000])) for entry in entries if entry.strip()]
        for label, entries in keep.items()
    }
    kept = {label: entries for label, entries in cleaned.items() if entries}
    return Brief(session_id, kept, _to_drop(found))


def for_hook(event: Event, root: str) -> str:
    compacted = event.name == "SessionStart"
    with open_desk(root) as desk, desk.store.hurried(), upkeep.around(desk):
        brief = build(desk, event.session_id, event.transcript_path, only_heard=compacted)
    return brief.text(AFTER_COMPACTION if compacted else BEFORE_COMPACTION)


def _shorten_path(path: str, limit: int) -> str:
    return path if len(path) <= limit else "…" + path[1 - limit :]


def _last_check(found: Recap) -> str:
    if not found.check:
        return ""
    verdict = "failed" if found.check_failed else "passed"
    return f"{verdict}, `{found.check}` {found.check_reason}"


def _to_drop(found: Recap) -> list[str]:
    edited = sum(found.files.values())
    finished = sum(state == "done" for _, state in found.tasks.values())
    counts = {
        "old tool output": 1,
        f"earlier contents of {plural(edited, 'edited file')}": edited,
        f"results of {plural(found.searches, 'search', 'searches')}": found.searches,
        "checks before the last": bool(found.check),
        f"details of {plural(finished, 'finished task')}": finished,
    }
    return [what for what, count in counts.items() if count]


def _from_inbox(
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


def _context_pointers(tree: FileTree, recap: Recap) -> list[str]:
    """Pages that the host does not load again by itself: those read, then those on its files."""
    files = find_context_files(tree)
    pages = [file for file in files if not file.always_loaded]
    names = {posixpath.basename(path) for path in list(recap.files)[-10:]}
    read = [page.path for page in pages if page.path in recap.files]
    about = [page.path for page in pages if any(name in page.text for name in names)]
    routers = [scaffold.router.path for scaffold in find_scaffolds(files) if scaffold.router]
    return list(dict.fromkeys([*routers[:1], *read, *about]))[:_MOST_POINTERS]
