"""Turns an item into a GitHub issue, and closes it here with the link."""

from byway.core import items, lifecycle, runs, shown
from byway.core.clock import stamp
from byway.core.errors import Refused
from byway.core.record import Suggestion
from byway.core.secrets import redact
from byway.inbox import ledger, lookup
from byway.inbox.desk import Desk
from byway.inbox.publishing import github, wording
from byway.inbox.publishing.outgoing import Outgoing
from byway.inbox.review import respond

_SENDING = "sending"


def propose(desk: Desk, out: Outgoing) -> Outgoing:
    (record,) = out.records
    out.repository = github.repository(desk.project.root)
    if not out.repository.has_issues_enabled:
        raise Refused(f"{out.repository.url} has issues switched off.", "Switch them on first.")
    out.summary = f"Opens an issue in {out.repository}, and closes the item here."
    out.title, out.body = wording.title([record]), wording.issue(record, redact(_change(record)))
    return out


def _change(record: Suggestion) -> str:
    """The item's own text. A diff made here would quote uncommitted lines around the change."""
    action = record["action"]
    if items.effect(action) not in ("files", "command"):
        return ""
    lines = []
    for edit in action.get("edits", ()):
        lines.append(f"@@ {edit.get('file_path') or action.get('file_path', '')}")
        lines += [f"-{line}" for line in edit["old"].splitlines()]
        lines += [f"+{line}" for line in edit["new"].splitlines()]
    whole = action.get("patch") or action.get("content") or action.get("command")
    return "\n".join(lines) or whole or ""


def send(desk: Desk, out: Outgoing, notes: str) -> Suggestion:
    """The caller holds the item's claim. After a failure the item is as it was."""
    (seen,), root, target = out.records, desk.project.root, out.repository
    assert target is not None
    identifier, signature = seen["suggestion_id"], wording.signature(seen)
    tried = any(entry["action"] == _SENDING for entry in desk.store.trail(identifier))
    url = github.find_issue(root, target, signature, search=tried)
    with respond.changing(desk, identifier, shown.digest(seen)) as record:
        respond.respond(desk, {**record}, "accepted", notes)  # a bad note must not fail later
        ledger.write(desk, record, _SENDING, reason=target.url)
    url = url or github.create(root, target, "issue", out.title, out.body)
    with respond.changing(desk, identifier) as record:
        if record["status"] not in lifecycle.RESOLVABLE:
            raise Refused(
                f"{url} was opened, but meanwhile {identifier} became {record['status']}."
            )
        if record["status"] in lifecycle.UNDECIDED:
            respond.respond(desk, record, "accepted", notes)
            ledger.move(desk, record, "accepted", "accept", notes=notes.strip())
        runs.set_aside(record)
        record["execution"] = {
            "completed_at": stamp(desk.now()),
            "result": "success",
            "published": {"to": "issue", "url": url},
        }
        ledger.move(desk, record, "completed", "finish", notes=f"Now the issue {url}")
    return lookup.detailed(desk, record)
