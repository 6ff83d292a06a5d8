"""An item's runs. `execution` is the latest, and `earlier_runs` holds those before it."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from byway.core.record import Execution, Published, Suggestion


def is_run(execution: Execution) -> bool:
    """Work that was only reported as done also has an `execution`, but Byway ran nothing."""
    return "started_at" in execution or "duration_ms" in execution


def of(record: Suggestion) -> list[Execution]:
    """Oldest first."""
    return list(filter(is_run, [*record.get("earlier_runs", ()), record.get("execution", {})]))


def set_aside(record: Suggestion) -> None:
    """Make room for the next run."""
    if found := of(record):
        record["earlier_runs"] = found
    record.pop("execution", None)


def published(record: Suggestion) -> Published:
    """The commit, branch, pull request or issue that the item has become, if any."""
    run = record.get("execution", {})
    stands = record["status"] == "completed" and run.get("result") == "success"
    return run.get("published", {}) if stands else {}


def place(sent: Published) -> str:
    """Such as "commit 1a2b3c4d5e on main"."""
    if "url" in sent:
        return f"{'issue' if sent.get('to') == 'issue' else 'draft pull request'} {sent['url']}"
    return f"commit {sent.get('commit', '')[:10]} on {sent.get('branch')}" if sent else ""


def retry(record: Suggestion) -> str:
    """The command that tries the last run again, to the same end."""
    identifier, sent = record["suggestion_id"], record.get("execution", {}).get("published")
    if not sent:
        return f"byway execute {identifier}"
    import shlex

    branch = f"--branch {shlex.quote(sent.get('branch', ''))}"
    flags = {"branch": branch, "pull-request": f"--pr {branch}"}.get(sent.get("to", ""), "--commit")
    return f"byway accept {' '.join(sent.get('items', [identifier]))} {flags}"


def summary(run: Execution) -> str:
    """How it ended and who started it, in the terminal and on the page alike."""
    ended = {"success": "Succeeded", "cancelled": "Stopped" if "stopped_by" in run else "Cut off"}
    words = ended.get(run["result"], run["result"].capitalize()) if "result" in run else "Running"
    if "stopped_by" in run and run.get("result") == "cancelled":
        words += f" by {run['stopped_by']}"
    return f"{words}, started by {run['started_by']}" if "started_by" in run else words
