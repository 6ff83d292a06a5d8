"""Makes whole records out of drafts, before anything is written."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, Final, cast

from byway.core import items, priority
from byway.core.actors import USER
from byway.core.clock import stamp
from byway.core.drafts import read_draft
from byway.core.errors import Fault, InvalidInput
from byway.core.secrets import redact_known
from byway.core.text import plural, shorten
from byway.inbox import ledger
from byway.inbox.desk import Desk
from byway.inbox.filing import subfolder
from byway.inbox.staleness.checkout import Checkout
from byway.project import workers
from byway.project.options.queue import THRESHOLDS, WEIGHTS
from byway.project.project import Project
from byway.project.relative_paths import relative_path
from byway.store.query import pages

# An author proposes. What was decided or done, and by whom, is Byway's to write.
OWN_FIELDS = (
    *("suggestion_id", "status", "priority", "score", "created_at", "updated_at"),
    *("user_response", "execution", "earlier_runs", "audit_trail", "outcome", "similar", "quiet"),
    "holder",
)
OWN_METADATA = (
    *("filed_by", "shared_by", "assigned_to", "shown_at", "sightings", "priority_score"),
    *("stale", "muted", "anchor", "ranked_by", "version", "revision_request"),
)
DEFAULT_TYPE: Final = "next-step"

if TYPE_CHECKING:
    from byway.core.record import Suggestion

    #: A draft's record or else its faults, the label that its author gave it, and what it revises.
    _Read = tuple[Suggestion | None, list[Fault], Any, Any]


def prepare(desk: Desk, drafts: Sequence[Any], *, by_hand: bool = False) -> list[Suggestion]:
    """One record for each draft, or an error that names every fault in all of them.

    Paths written `by_hand` may be relative to the working folder. A detector's never are.
    """
    now = desk.now()
    # In the batch's order, which is the quickest for the store to write.
    identifiers = sorted(items.new_id() for _ in drafts)

    def read(page: list[int]) -> list[_Read]:
        found = []
        for index in page:
            body, faults = read_draft(drafts[index])
            if by_hand and not faults and "detector" not in body["metadata"]:
                faults = subfolder.settle_paths(desk.project, body)
            # A microsecond apart, so that a batch has one order everywhere.
            record = None if faults else complete(desk, body, identifiers[index], now + index / 1e6)
            found.append((record, faults, body.get("suggestion_id"), body.get("revises")))
        # Now, since the spool and the search for repeats come before the store.
        ledger.protect(desk, *(record for record, *_ in found if record), is_new=True)
        return found

    with desk.project.settings.held():
        results = list(chain.from_iterable(workers.in_order(read, pages(range(len(drafts))))))
    _require_no_faults(results)
    records = [record for record, *_ in results if record]
    if by_hand and desk.has_checkout and (branch := Checkout(desk.project.root).branch):
        root = str(desk.project.root)
        for record in records:
            if record["metadata"]["worktree"] == root:
                record["metadata"]["branch"] = branch
    _link_batch(records, [label for _, _, label, _ in results])
    return records


def _require_no_faults(results: list[_Read]) -> None:
    faults, revised = [], set()
    for index, (_, found, _, revises) in enumerate(results):
        if isinstance(revises, str):
            if revises in revised:
                found.append(Fault("revises", "names an item that this batch revises already"))
            revised.add(revises)
        for fault in found:
            place = f"[{index}]." if len(results) > 1 else ""
            faults.append(Fault(f"{place}{fault.field}".rstrip("."), fault.message))
    if faults:
        raise InvalidInput(
            f"Nothing was filed: found {plural(len(faults), 'fault')}.",
            "Correct the fields and file again. `byway schema --draft` describes them.",
            faults,
        )


def complete(desk: Desk, body: dict[str, Any], identifier: str, created: float) -> Suggestion:
    """It is not yet redacted."""
    fields = {name: value for name, value in body.items() if name not in OWN_FIELDS}
    moment = stamp(created)
    record = cast(
        "Suggestion",
        {
            "suggestion_id": identifier,
            "type": DEFAULT_TYPE,
            "title": "",
            "description": "",
            "priority": "P3",
            "status": "pending",
            "created_at": moment,
            "updated_at": moment,
            **fields,
            "metadata": _signed(desk, body["metadata"]),
        },
    )
    make_paths_relative(desk.project, record)
    rank(desk.project, record)
    return record


def rank(project: Project, record: Suggestion, *, keep_level: bool = False) -> None:
    weights = project.settings.get_or_default(WEIGHTS)
    record["metadata"]["priority_score"] = priority.factors(record, weights).fresh_score
    if not keep_level:
        record["priority"] = priority.level(record, project.settings.get_or_default(THRESHOLDS))


def _signed(desk: Desk, given: dict[str, Any]) -> dict[str, Any]:
    actor = desk.actor
    metadata = {name: value for name, value in given.items() if name not in OWN_METADATA}
    claimed = metadata.setdefault("agent", actor.name)
    if claimed.casefold() == USER:
        metadata["agent"] = actor.name
    elif claimed != actor.name:
        metadata["filed_by"] = actor.name
    known = {"host": actor.host, "session_id": actor.session_id, "subagent_id": actor.subagent_id}
    metadata |= {name: value for name, value in known.items() if value}
    if desk.has_checkout:
        metadata.setdefault("worktree", str(desk.project.root))
    elif metadata.get("private"):
        raise InvalidInput(
            "Nothing was filed: a shared server cannot keep an item private.",
            "Remove metadata.private, or file it with `byway add` in a checkout.",
        )
    return metadata


def _link_batch(records: list[Suggestion], labels: list[Any]) -> None:
    """Ids that an author supplies are labels, by which a batch's items can name each other."""
    if len(records) < 2:
        return
    pairs = zip(labels, records, strict=True)
    ids = {label: record["suggestion_id"] for label, record in pairs if isinstance(label, str)}
    batch = items.new_id().replace(items.ID_PREFIX, "batch-")
    for position, record in enumerate(records, 1):
        record["metadata"].setdefault("batch_id", batch)
        record["metadata"].setdefault("position_in_batch", position)
        context = record["context"]
        for field in ("prerequisites", "related_suggestions"):
            if field in context:
                context[field] = [ids.get(name, name) for name in context[field]]


def make_paths_relative(project: Project, record: Suggestion) -> None:
    """So that an item filed in one worktree applies in any other."""
    action, context = record["action"], record["context"]
    for holder in (action, *action.get("edits", ())):
        if "file_path" in holder:
            holder["file_path"] = relative_path(project, holder["file_path"])
    if "related_files" in context:
        context["related_files"] = [relative_path(project, p) for p in context["related_files"]]
    if str(project.root) in action.get("patch", ""):
        inside = rf"(?m)^(--- |\+\+\+ |\*\*\* [\w ]+: ){re.escape(str(project.root) + os.sep)}"
        action["patch"] = re.sub(inside, r"\1", action["patch"])


def question_draft(
    question: str, assumption: str | None = None, options: Sequence[str] = (), **fields: Any
) -> dict[str, Any]:
    """A draft for a question of any length, with the assumption that the asker proceeds on."""
    question = question.strip()
    if not question:
        raise InvalidInput("The question is empty.", "Say what you need to know.")
    told = redact_known(question)  # before it is cut, since half a secret is not recognised
    line = " ".join(told.split())
    action: dict[str, Any] = {"type": "ask-question", "question": question}
    if assumption:
        action["assumption"] = assumption
    if options:
        action["options"] = [options] if isinstance(options, str) else list(options)
    return {
        "title": shorten(line if len(line) >= 5 else f"Question: {line}", 100),
        "description": shorten(told if len(told) >= 10 else f"Question: {told}", 1000),
        **fields,
        "action": action,
    }
