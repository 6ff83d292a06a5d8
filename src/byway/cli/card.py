"""One item in full, for the terminal."""

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from byway.cli.action_view import print_action, print_rows
from byway.cli.table import LEVEL_COLOURS
from byway.core import exchange, items, lifecycle, priority, runs, trail
from byway.core.actors import signature
from byway.core.clock import local_text, parse_time, span_text
from byway.core.record import AuditEntry, Suggestion
from byway.core.text import first_few, one_line, printable, shorten
from byway.inbox.desk import Desk
from byway.inbox.memory import mutes, recall
from byway.inbox.review import differences, order
from byway.inbox.running.preview import Preview

_PLACES = 50
_OUTPUT_LINES = 30
_PROGRESS_LINES = 8
_TRAIL_ENTRIES = 20
_VERSIONS = {"-": ("was", "red"), "+": ("now", "green"), " ": ("   ", "dim")}


def print_card(
    out: Console, desk: Desk, shown: Preview, *, full: bool = False, why: bool = False
) -> None:
    """`full` adds the runs and the history. `why` adds the arithmetic and what was learned."""
    record, now = shown.record, desk.now()
    memory, standing = recall.about(desk, record), order.standing(desk, record)
    level = record["priority"]
    heading = (f" {level} ", f"bold reverse {LEVEL_COLOURS[level]}")
    blocking = ("Blocking: " if standing["blocking"] else "", "bold red")
    out.print(Text.assemble(heading, " ", blocking, (one_line(record["title"]), "bold")))
    out.print(Text(" · ".join(_byline(record, now)), "dim"))
    if shown.origin:
        out.print(Text(one_line(f"Filed {shown.origin}"), "cyan"))
    if record["description"] != record["title"]:
        out.print()
        out.print(Text(printable(record["description"])))
    for other in memory["similar"]:
        if other["status"] == "rejected":
            out.print()
            sentence = recall.declined_sentence(memory, other)
            out.print(Text(one_line(shorten(sentence, 400)), "yellow"))
            out.print(Text(f"  {other['suggestion_id']}  {one_line(other['title'])}", "dim"))
    facts = _lead(record, standing) | _case(record) | _decision(record)
    facts |= _remembered(record, memory)
    if record["status"] in lifecycle.OPEN:
        facts |= runs.build_facts(record)
    if full:
        del facts["Last run"]  # every run follows
    if why:
        facts["Score"] = _arithmetic(record, now)
        facts["Level"], facts["Place"] = standing["level"], standing["place"]
        facts["Learned"] = "\n".join(recall.learned_sentences(memory))
    if rows := [(label, text) for label, text in facts.items() if text]:
        out.print()
        out.print(_grid(rows))
    _print_exchange(out, record)
    _print_differences(out, record)
    if runs.building(record):
        _print_progress(out, record, now, with_output=not full)
    elif record["status"] in lifecycle.OPEN and (shown.runs or shown.effect == "handoff"):
        out.print()
        print_action(out, shown)
    if full:
        _print_history(out, record)


def _byline(record: Suggestion, now: float) -> list[str]:
    age = span_text(now - parse_time(record["created_at"]))
    parts = [record["suggestion_id"], record["type"], f"{signature(record)}, {age} ago"]
    if record["status"] != "pending":
        parts.insert(1, "building" if runs.building(record) else record["status"])
    if items.awaits_revision(record):
        parts.insert(1, "waiting for its author")
    if version := record["metadata"].get("version"):
        parts.append(f"version {version}")
    if (sightings := record["metadata"].get("sightings", 1)) > 1:
        parts.append(f"filed {sightings} times")
    return [one_line(part) for part in parts]


def _lead(record: Suggestion, standing: order.Standing) -> dict[str, str | None]:
    """What is asked, why, where, and who holds it."""
    action, metadata = record["action"], record["metadata"]
    question, options = action.get("question", ""), action.get("options", [])
    return {
        "Question": "" if question in record["description"] else question,
        "Options": "\n".join(f"{number}. {text}" for number, text in enumerate(options, 1)),
        "Assuming": action.get("assumption"),
        "Why": record.get("rationale", {}).get("why"),
        "Where": first_few(items.places(record), _PLACES),
        "Asker": order.ASKER.get(standing["asker_working"]),
        "With": record.get("holder"),
        "For": metadata.get("assigned_to") or action.get("agent") or action.get("workflow"),
    }


def _case(record: Suggestion) -> dict[str, str | None]:
    metadata, rationale = record["metadata"], record.get("rationale", {})
    saving = metadata.get("estimated_saving")
    return {
        "Evidence": "\n".join(items.further_evidence(record)),
        "Benefits": "\n".join(rationale.get("benefits", [])),
        "If ignored": "\n".join(rationale.get("risks_of_inaction", [])),
        "Other ways": "\n".join(way["description"] for way in rationale.get("alternatives", [])),
        "Saves": "about {amount:,.0f} {unit}: {arithmetic}".format_map(saving) if saving else None,
        "Waits for": ", ".join(record["context"].get("prerequisites", [])),
        "New since": metadata.get("what_changed"),
        "Stale": metadata.get("stale"),
    }


def _decision(record: Suggestion) -> dict[str, str | None]:
    response = record.get("user_response", {})
    until = lifecycle.deferred_until(record) if record["status"] == "deferred" else None
    notes = response.get("notes")
    if notes == record["metadata"].get("muted"):
        notes = None
    return {
        "Answer": response.get("answer"),
        "Reason" if record["status"] == "rejected" else "Notes": notes,
        "Back on": local_text(until) if until else None,
        "Became": runs.place(runs.published(record)),
        "Changed": ", ".join(record.get("execution", {}).get("files_changed", [])),
        "Last run": record.get("execution", {}).get("error"),
    }


def _remembered(record: Suggestion, memory: recall.Recollection) -> dict[str, str | None]:
    quiet, muted = record.get("quiet"), record["metadata"].get("muted")
    return {
        "Similar": "\n".join(
            one_line(f"{other['suggestion_id']}  {other['title']} ({other['status']})")
            for other in memory["similar"]
            if other["status"] != "rejected"
        ),
        "Agents": ", ".join(
            f"{name} ({count:,} completed)" if count else name
            for name, count in memory["agents"].items()
        ),
        "Quiet": quiet and f"It does not notify: {quiet}",
        "Snoozed": mutes.LAST_SNOOZE if memory["next_snooze_mutes"] else None,
        "Muted": muted and f"{muted} To bring it back: byway mute lift {record['suggestion_id']}",
    }


def _arithmetic(record: Suggestion, now: float) -> str:
    factors = priority.factors_as_filed(record)
    urgency = priority.urgency(now - parse_time(record["created_at"]))
    return (
        f"{priority.score(record, now):.2f} = confidence {factors.confidence:g}"
        f" × weight {factors.weight:g} × urgency {urgency:.2f}"
        f" × risk {factors.risk:g} ÷ effort {factors.effort:g}"
    )


def _grid(rows: list[tuple[str, str]]) -> RenderableType:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, text in rows:
        grid.add_row(Text(label), Text(printable(text)))
    return grid


def _print_exchange(out: Console, record: Suggestion) -> None:
    if turns := exchange.turns(record):
        out.print()
    for turn in turns:
        out.print(Text(one_line(f"{turn.who} {turn.did}{':' if turn.text else '.'}"), "dim"))
        if turn.text:
            out.print(Padding(Text(printable(turn.text)), (0, 0, 0, 2), expand=False))


def _print_differences(out: Console, record: Suggestion) -> None:
    if record["status"] not in lifecycle.OPEN:
        return
    rows = []
    for heading, lines in differences.since_last_version(record):
        rows.append((f"  {one_line(heading)}", ""))
        for line in lines:
            word, style = _VERSIONS[line[0]]
            rows.append((f"    {word}  {line[1:]}", style))
    if rows:
        out.print()
        print_rows(out, [("Since the last version:", "dim"), *rows])


def _print_progress(out: Console, record: Suggestion, now: float, *, with_output: bool) -> None:
    run = record["execution"]
    age = span_text(now - parse_time(run["started_at"]))
    out.print()
    out.print(Text(one_line(f"{runs.summary(run)} {age} ago."), "cyan"))
    if with_output and (lines := run.get("output", "").splitlines()[-_PROGRESS_LINES:]):
        out.print(Padding(Text(printable("\n".join(lines)), "dim"), (0, 0, 0, 2), expand=False))


def _print_history(out: Console, record: Suggestion) -> None:
    for number, run in enumerate([*record.get("earlier_runs", ()), record.get("execution", {})], 1):
        if runs.is_run(run):
            out.print()
            out.print(Text(one_line(f"Run {number}: {runs.summary(run)}. {run.get('error', '')}")))
        if output := run.get("output", "").strip():
            last = "\n".join(output.splitlines()[-_OUTPUT_LINES:])
            out.print(Padding(Text(printable(last), "dim"), (1, 0, 0, 2), expand=False))
    if history := record.get("audit_trail", [])[-_TRAIL_ENTRIES:]:
        out.print()
        out.print(_grid([(local_text(parse_time(e["timestamp"])), _event(e)) for e in history]))


def _event(entry: AuditEntry) -> str:
    details = entry["details"]
    text = f"{trail.what(entry)} by {entry['actor']}"
    if "login" in details or "token" in details:
        text += f" ({details.get('login', 'token')})"
    text += trail.channel(entry)
    said = trail.remark(entry)
    return one_line(f"{text}: {shorten(said, 200)}" if said else text)
