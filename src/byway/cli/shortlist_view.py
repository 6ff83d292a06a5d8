"""A shortlist as text for a person."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import click

from byway.core.text import plural, printable
from byway.llm.exchange import RepliesNeeded

NO_ASKS = "No open operator asks were found."

_STAGES = {"generate": "Proposing", "judge": "Judging"}


def say(lines: Iterable[str]) -> None:
    """A line break in a file's name must not pass for another line of the report."""
    click.echo("\n".join(printable(line).replace("\n", "\\n") for line in lines))


def progress(stage: str, done: int, total: int) -> None:
    """On a terminal, a counter. In a log, one line for each stage."""
    if sys.stderr.isatty():
        click.echo(f"\r{_STAGES[stage]}: {done} of {total}", err=True, nl=done == total)
    elif done == 0:
        click.echo(f"{_STAGES[stage]}: {plural(total, 'call')}", err=True)


def replies_needed(needed: RepliesNeeded) -> Iterator[str]:
    yield f"{_STAGES[needed.stage]} needs {plural(len(needed.prompts), 'reply', 'replies')}:"
    for files in needed.prompts:
        yield f"  {_near(files['prompt'])} -> {_near(files['reply'])}"
    yield "Answer each prompt by itself, as JSON in its reply file. Then run this command again."


def shortlist(report: dict[str, Any]) -> Iterator[str]:
    items, is_triage = report["items"], report["mode"] == "uat"
    yield from _grounding(report["grounding"])
    if focus := ", ".join(filter(None, report["focus"].values())):
        yield f"Focus: {focus}"
    yield ""
    for item in items:
        yield from _task(item) if is_triage else _idea(item)
        yield f"   {_id(item)}" + ("" if item["status"] == "proposed" else f" ({item['status']})")
        for earlier in item["similar"]:
            yield f"   Resembles a {earlier['status']} decision: {earlier['title']}"
    if not items:
        yield NO_ASKS if is_triage and not report["left_out"] else "Nothing made the shortlist."
    yield ""
    if items and not is_triage:
        yield _discrimination(report["discriminating"], len(items))
    yield f"Dropped: {report['dropped']} (too few valid verdicts)"
    for entry in report["left_out"]:
        yield f"Left out ({entry['kind']}): {entry['title']}: {entry['reason']}"
    yield usage_line(report["usage"])
    if items:
        yield ""
        yield f"These are in your inbox, and in {_near(str(Path(items[0]['path']).parent))}."
        yield f"To read one: byway show {_id(items[0])}. To act on it: byway do {_id(items[0])}"


def _id(item: dict[str, Any]) -> str:
    """The inbox's id, which every command takes. An atom that is finished may have no item left."""
    return str(item["suggestion_id"] or item["id"])


def _grounding(sent: dict[str, Any]) -> Iterator[str]:
    yield (
        f"Grounding: {plural(len(sent['sent']), 'source')}, {sent['chars']:,} characters, "
        "all treated as untrusted data."
    )
    if sent["shortened"] or sent["omitted"]:
        yield (
            f"To fit {sent['budget_chars']:,} characters, {len(sent['shortened'])} were shortened "
            f"and {len(sent['omitted']):,} left out. --json names them."
        )


def _idea(item: dict[str, Any]) -> Iterator[str]:
    scores = ", ".join(f"{axis} {score:g}" for axis, score in item["scores"].items())
    yield f"{item['rank']}. {item['composite']:.2f}  {item['title']}  [{item['anchor']}]  {scores}"


def _task(item: dict[str, Any]) -> Iterator[str]:
    doable = "yes" if item["ai_doable"] else "no"
    yield f"{item['rank']}. ai_doable={doable}  questions={item['questions']}  [{item['anchor']}]"
    yield f"   {item['description']}"
    if not item["ai_doable"]:
        yield f"   Left to a person: {'; '.join(item['human_residual_steps']) or '(none listed)'}"
    elif item["questions"] == "one":
        yield f"   Question: {item['clarifying_question'] or '(none listed)'}"


def _discrimination(is_spread: bool, count: int) -> str:
    if is_spread:
        return "Discrimination: OK"
    cause = "There is only one idea" if count == 1 else "The scores are nearly equal"
    return f"Discrimination: WARN — NOT discriminating. {cause}, so the ranking says little."


def usage_line(usage: dict[str, Any]) -> str:
    if "replies_read" in usage:
        return f"Read {plural(usage['replies_read'], 'reply', 'replies')}. No model was called."
    cost = "cost not reported" if usage["cost_usd"] is None else f"${usage['cost_usd']:.4f}"
    parts = [
        plural(usage["calls"], "call"),
        f"{usage['input_tokens']:,} tokens in, {usage['output_tokens']:,} out",
        cost,
    ]
    parts += [f"{plural(usage['reads'], 'read')} of the project"] if usage["reads"] else []
    parts += [f"{usage['resumed']} resumed"] if usage["resumed"] else []
    parts += [f"{usage['local_verdicts']} judged locally"] if usage["local_verdicts"] else []
    return f"Model: {usage['model']}; {', '.join(parts)}"


def _near(path: str) -> str:
    here = Path.cwd()
    return str(Path(path).relative_to(here)) if Path(path).is_relative_to(here) else path
