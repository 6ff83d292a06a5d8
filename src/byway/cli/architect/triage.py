"""Going back over decisions at the terminal: the deferred ones, or one that is settled."""

from typing import Any, cast, get_args

import click

from byway.cli.architect import dialogue, prompts, report
from byway.cli.console import confirm
from byway.core.text import plural
from byway.decisions import engine, revisit, stubs
from byway.documents.decision_records import Decision, read_decision
from byway.inbox.desk import Desk

_CHOICES = ("evaluate", "close", "update", "delete", "skip", "quit")


def print_deferred(row: dict[str, Any]) -> None:
    age = "undated" if row["age_days"] is None else f"deferred {plural(row['age_days'], 'day')} ago"
    report.heading(f"{row['slug']} ({age})")
    report.paragraph(row["problem"], "  ")
    report.paragraph(f"Resume when: {row['resume_when'] or stubs.UNSPECIFIED}", "  ")
    if row["unresolved"]:
        report.paragraph(f"Waits for: {', '.join(row['unresolved'])}", "  ")


def walk(desk: Desk, rows: list[dict[str, Any]]) -> None:
    for number, row in enumerate(rows, 1):
        slug = row["slug"]
        click.echo()
        print_deferred(row)
        own = (decision := read_decision(desk.project.root, slug)) and not decision.in_team_folder
        choices = _CHOICES if own else ("evaluate", "skip", "quit")
        match prompts.choose(f"{number} of {len(rows)}", choices, "skip"):
            case "evaluate":
                dialogue.converse(desk, engine.start(desk, slug))
                return
            case "close":
                stubs.close(desk, slug, prompts.ask("Reason"))
            case "update":
                stubs.defer(desk, slug, prompts.ask("Resume when"))
            case "delete" if confirm(f"Delete .decisions/{slug}/ and all that is in it?"):
                stubs.delete(desk, slug)
            case "quit":
                return


def interview(decision: Decision, motive: str) -> tuple[str, dict[int, revisit.Rating], str]:
    """The motive, a rating for each condition, and `holds`, `revise` or `leave`."""
    while not motive:
        motive = prompts.ask("What prompted this?")
    ratings = {
        number: cast(revisit.Rating, prompts.choose(text, get_args(revisit.Rating), "unknown"))
        for number, text in enumerate(decision.revision_conditions, 1)
    }
    likely = "revise" if "triggered" in ratings.values() else "holds"
    return motive, ratings, prompts.choose("Outcome", ("holds", "revise", "leave"), likely)
