"""An item's runs. `execution` is the latest, and `earlier_runs` holds those before it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from byway.core.text import first_few

if TYPE_CHECKING:
    from byway.core.record import Build, Execution, Published, Status, Suggestion

_UNCHECKED = "Nothing was checked: no `verify` command is set."


def is_run(execution: Execution) -> bool:
    """Work that was only reported as done also has an `execution`, but Byway ran nothing."""
    return "started_at" in execution or "duration_ms" in execution


def of(record: Suggestion) -> list[Execution]:
    """Oldest first."""
    if "execution" not in record and "earlier_runs" not in record:
        return []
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


def building(record: Suggestion) -> Build | None:
    """The build that holds the item now."""
    return record.get("execution", {}).get("build") if record["status"] == "in-progress" else None


def status_without(record: Suggestion) -> Status:
    """Where an item in progress goes if its run comes to nothing."""
    build = building(record)
    return "accepted" if build is None else build.get("returns_to", "pending")


def build_of(record: Suggestion) -> Build | None:
    """The build that made the item's change, unless that has been altered or replaced."""
    for run in reversed(record.get("earlier_runs", ())):
        if "left_on_branch" in (made := run.get("build", {})):
            return made if made.get("action_digest") == action_digest(record) else None
    return None


def last_was_build(record: Suggestion) -> bool:
    found = of(record)
    return bool(found) and "build" in found[-1]


def action_digest(record: Suggestion) -> str:
    import json

    from byway.core.fingerprint import key_digest

    return key_digest(json.dumps(record["action"], sort_keys=True))[:16]


def progress(build: Build) -> str:
    return {
        "waiting": "Waiting for other builds to finish",
        "working": f"Being built by {build.get('agent')}",
        "checking": "Being checked",
        "landing": f"Being landed on {build.get('base')}",
    }.get(build.get("step", ""), "Starting to build")


def build_facts(record: Suggestion) -> dict[str, str]:
    """What a card says of the build that made the change, and of a later one that fell short."""
    facts, latest = {}, of(record)[-1:]
    if build := build_of(record):
        branch, check = build.get("branch"), f"`{build.get('verify')}`"
        start = build.get("start", "")[:7] or build.get("base")
        facts["Built"] = f"By {build.get('agent')} on {branch}, from {start}."
        results = {True: f"{check} passed.", False: f"{check} failed."}
        facts["Check"] = results[build["passed"]] if "passed" in build else _UNCHECKED
        if rest := build["left_on_branch"]:
            facts["Left out"] = (
                f"A patch cannot carry {first_few(rest)}. The whole change is on {branch}, and "
                f"`byway do {record['suggestion_id']} --land` lands it."
            )
    if last_was_build(record) and latest[0].get("result") in ("failed", "cancelled"):
        facts["Last build"] = latest[0].get("error", "")
    return facts


def summary(run: Execution) -> str:
    """How it ended and who started it, in the terminal and on the page alike."""
    ended = {"success": "Succeeded", "cancelled": "Stopped" if "stopped_by" in run else "Cut off"}
    words = ended.get(run["result"], run["result"].capitalize()) if "result" in run else "Running"
    if build := run.get("build"):
        what = "Landing" if build.get("lands") else "Build"
        words = f"{what} {words.lower()}" if "result" in run else progress(build)
    if "stopped_by" in run and run.get("result") == "cancelled":
        words += f" by {run['stopped_by']}"
    return f"{words}, started by {run['started_by']}" if "started_by" in run else words
