"""What would be committed or sent, and where: shown first, and bound to the answer by a digest."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypedDict

from byway.actions.plan import Plan
from byway.core import actors, lifecycle, runs
from byway.core import shown as as_shown
from byway.core.errors import ContentChanged, Refused
from byway.core.record import Destination, Published, Suggestion
from byway.core.text import printable
from byway.inbox import binding
from byway.inbox.desk import Desk
from byway.inbox.publishing import wording
from byway.inbox.publishing.github import Remotes, Repository
from byway.inbox.review import listing
from byway.inbox.running.execute import Approval
from byway.inbox.running.preview import preview

_HASH_LENGTH = 12


class CommitReport(TypedDict):
    suggestion_id: str
    message: str
    diff: str


class OutgoingReport(TypedDict):
    """All that would be committed or sent. Pass `digest` back to approve exactly this."""

    to: Destination
    summary: str
    branch: str | None
    title: str | None
    body: str | None
    commits: list[CommitReport]
    leaves_machine: bool
    private: bool
    warnings: list[str]
    digest: str


@dataclass
class Outgoing:
    """`plans` has one for each record, unless it is an issue. `start` is their first parent."""

    to: Destination
    records: list[Suggestion]
    summary: str = ""
    plans: list[Plan] = field(default_factory=list)
    branch: str = ""
    base: str = ""
    start: str = ""
    title: str = ""
    body: str = ""
    risks: list[str] = field(default_factory=list)
    repository: Repository | None = None
    remotes: Remotes | None = None

    @property
    def leaves_machine(self) -> bool:
        return self.repository is not None

    @property
    def private(self) -> list[str]:
        return [r["suggestion_id"] for r in self.records if r["metadata"].get("private")]

    @property
    def sends_private(self) -> bool:
        return self.leaves_machine and bool(self.private)

    @property
    def published(self) -> Published:
        sent: Published = {"to": self.to, "branch": self.branch}
        if self.to != "commit":
            sent |= {"start": self.start, "items": [r["suggestion_id"] for r in self.records]}
        return sent

    @property
    def warnings(self) -> list[str]:
        fate = "What is shown here leaves this machine."
        if not self.leaves_machine:
            fate = "Its text and its change go into a commit, which a push would send."
        return [*self.risks, *(f"{name} {wording.PRIVATE} {fate}" for name in self.private)]

    @property
    def digest(self) -> str:
        """Each item's digest, followed by that of everything else that is shown."""
        facts = [self.to, self.summary, self.title, self.body, self.private]
        facts += [plan.digest() for plan in self.plans]
        hashed = hashlib.sha256(json.dumps(facts).encode()).hexdigest()
        return "".join(map(as_shown.digest, self.records)) + hashed[:_HASH_LENGTH]

    def require_digest(self, desk: Desk, expected: str | None) -> None:
        """For one item, the digest of its own preview serves too."""
        if expected is None or (expected := expected.strip().lower()) == self.digest:
            return
        if len(expected) != len(self.digest) and len(self.records) == 1:
            preview(desk, self.records[0]).require_digest(desk, expected)
            return
        for number, record in enumerate(self.records):
            binding.require(desk, record, expected[number * as_shown.LENGTH :])
        raise ContentChanged(
            "The change, or where it goes, is no longer what was shown, so nothing was done.",
            "Look at it again.",
        )

    def is_confirmed(self, approval: Approval) -> bool:
        if self.sends_private:  # a yes that was given in advance cannot have heard that
            return approval.confirmed and approval.expect == self.digest
        return approval.confirmed or not (self.leaves_machine or self.warnings)

    def report(self) -> OutgoingReport:
        return {
            "to": self.to,
            "summary": self.summary,
            "branch": self.branch or None,
            "title": self.title or None,
            "body": self.body or None,
            "commits": [
                {"suggestion_id": r["suggestion_id"], "message": wording.message(r), "diff": diff}
                for r, diff in zip(self.records, map(Plan.diff, self.plans), strict=False)
            ],
            "leaves_machine": self.leaves_machine,
            "private": bool(self.private),
            "warnings": self.warnings,
            "digest": self.digest,
        }


def open_items(desk: Desk, references: Sequence[str]) -> list[Suggestion]:
    """Each once, in the order given."""
    actors.require_person(desk.actor, "commit an item or send it to GitHub")
    if not (desk.has_checkout and desk.project.in_git):
        raise Refused(
            "There is no git checkout here.", "Do this with `byway` in a clone of the project."
        )
    found = (listing.current(desk, reference, close=False) for reference in references)
    records = list({record["suggestion_id"]: record for record in found}.values())
    for record in records:
        if place := runs.place(runs.published(record)):
            raise Refused(
                f"{record['suggestion_id']} is already {printable(place)}.",
                "Nothing was done a second time.",
            )
        if record["status"] == "completed" and "files_changed" in record.get("execution", {}):
            raise Refused(
                f"{record['suggestion_id']} is applied already.",
                "Take it back with `byway undo`, then `byway reopen` it, and try again.",
            )
        if record["status"] not in lifecycle.RESOLVABLE:
            raise lifecycle.refusal(record, "accept")
    return records
