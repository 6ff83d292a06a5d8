"""What Byway itself knows about a project: findings, refusals, decisions and earlier atoms."""

from collections.abc import Iterable

from byway.core import items, lifecycle
from byway.core.record import Suggestion
from byway.documents.decision_records import settled
from byway.inbox.desk import Desk
from byway.inbox.review import listing
from byway.llm.model import clean
from byway.shortlist.atoms import atom_files
from byway.shortlist.atoms.atom_files import Atom
from byway.shortlist.envelope import Source
from byway.shortlist.target import Target
from byway.store.query import Query

MAX_OPEN_ITEMS = 100
MAX_LINE = 400


class Knowledge:
    def __init__(self, desk: Desk, target: Target, earlier: list[Atom]) -> None:
        self._target = target
        self._open = listing.search(desk, Query(lifecycle.OPEN, limit=MAX_OPEN_ITEMS))
        rejected = listing.search(desk, Query(("rejected",), limit=0))
        self._rejected = sorted(rejected, key=lambda record: record["updated_at"], reverse=True)
        self._earlier = earlier
        declined = (atom for atom in earlier if atom.status == "declined")
        self._declined = {atom.title: atom.text("reason") or atom.notes for atom in declined}
        self._decisions = settled(target.root)
        refusals = [
            (one.problem, one.outcome) for one in self._decisions if one.standing == "closed"
        ]
        refusals += [(record["title"], _reason(record)) for record in reversed(self._rejected)]
        refusals += self._declined.items()
        self._refusals = {atom_files.slug(title): reason for title, reason in refusals}

    def ruled_out(self, title: str) -> str:
        """Why this very idea is not wanted, or "". A rewording is for the model to recognise."""
        reason = self._refusals.get(atom_files.slug(title))
        return "" if reason is None else _line("it was declined before", reason)

    def sources(self) -> list[Source]:
        declined = {
            record["title"]: _reason(record) for record in filter(self._may_send, self._rejected)
        }
        declined |= self._declined
        decisions = [one for one in self._decisions if one.path in self._target.files]
        decisions.sort(key=lambda one: one.standing != "closed")
        waiting = [r for r in self._open if self._may_send(r) and "atom" not in r["metadata"]]
        shortlisted = [atom for atom in self._earlier if atom.status != "declined"]
        return [
            *_listing(
                "declined", "ideas that were declined", (_line(*pair) for pair in declined.items())
            ),
            *_listing(
                "decisions",
                "confirmed decisions, and closed topics that are ruled out",
                (_line(f"[{one.standing}] {one.problem}", one.outcome) for one in decisions),
            ),
            *_listing(
                "inbox",
                "findings and suggestions already in the inbox",
                (_line(record["title"], record["description"]) for record in waiting),
            ),
            *_listing(
                "inbox",
                "earlier shortlist entries",
                (_line(f"[{atom.status}] {atom.title}", "") for atom in shortlisted),
            ),
        ]

    def _may_send(self, record: Suggestion) -> bool:
        """Cards mined from logs stay on this machine, as do cards that may quote a hidden file."""
        target = self._target
        hidden = (
            path not in target.files and (target.root / path).is_file()
            for path in items.files(record)
        )
        return not record["metadata"].get("private") and not any(hidden)


def _reason(record: Suggestion) -> str:
    return record.get("user_response", {}).get("notes", "")


def _line(subject: str, remark: str) -> str:
    return clean(f"{subject}: {remark}" if remark else subject, MAX_LINE)


def _listing(kind: str, name: str, lines: Iterable[str]) -> list[Source]:
    text = "\n".join(f"- {line}" for line in lines)
    return [Source(kind, name, text)] if text else []
