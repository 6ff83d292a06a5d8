"""`byway suggest --sessions` at the command line: its question, and its report as text."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from byway.cli.console import confirm, is_interactive
from byway.cli.shortlist_view import usage_line
from byway.core.errors import NeedsConfirmation
from byway.core.text import one_line, plural, printable
from byway.inbox.desk import Desk
from byway.llm.calls import Progress
from byway.shortlist import model_choice
from byway.shortlist.loose_ends.backlog import Backlog
from byway.shortlist.loose_ends.run import find
from byway.shortlist.suggest import Request
from byway.shortlist.target import Target

_OWN_OPTIONS = ("logs", "yes")
_OTHER_OPTIONS = ("focus", "n_candidates", "n_judges", "brain_dir")
_CHARS_A_TOKEN = 4


def check_options(context: click.Context) -> None:
    is_on = context.params["sessions"]
    for name in _OTHER_OPTIONS if is_on else _OWN_OPTIONS:
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            verb = "does not go" if is_on else "goes"
            raise click.UsageError(f"--{name.replace('_', '-')} {verb} with --sessions.")


def prepare(
    desk: Desk, target: Target, request: Request, logs: Path | None, yes: bool
) -> Callable[[Progress], dict[str, Any]]:
    """The run, once the person has agreed to what it sends."""
    if target.scope or request.focus.path:
        raise click.UsageError("--sessions takes a whole project, not a folder or a file of one.")
    if request.export_to:
        destination = f"whichever agent answers the prompts in {request.export_to}"
    else:
        destination = model_choice.destination(desk.project)
    backlog = Backlog(desk.project, logs, destination, desk.now())
    if backlog.replies and not backlog.is_agreed:
        size = backlog.size()
        notice = (
            f"This sends {_amount(size)} to {destination}: {size['chars']:,} characters, or about "
            f"{size['chars'] // _CHARS_A_TOKEN:,} tokens. That includes the start of each of your "
            "prompts. Secrets are redacted. Each loose end then takes one more call, with "
            "passages of the code and of the inbox."
        )
        if not (yes or is_interactive()):
            raise NeedsConfirmation(f"{notice} Nothing was sent.", "Confirm with --yes.")
        click.echo(printable(notice), err=True)
        if not (yes or confirm("Send them?")):
            raise NeedsConfirmation("Not confirmed, so nothing was sent.", "Confirm with --yes.")
    return partial(find, desk, target, request, backlog)


def describe(report: dict[str, Any]) -> Iterator[str]:
    sent, items = report["sent"], report["items"]
    if not sent["replies"] and sent["read_before"]:
        yield "There is no new reply since the last run."
        return
    if not sent["replies"]:
        yield "No agent's reply was found for this project. Name a folder of logs with --logs DIR."
        return
    for entry in report["left_out"]:
        yield f"Left out ({entry['kind']}): {entry['title']}: {entry['reason']}"
    if report["left_out"]:
        yield ""
    for item in items:
        yield item["title"] + (f"  [{item['anchor']}]" if item["anchor"] else "")
        yield f"   “{one_line(item['quote'])}”"
        yield f"   {item['suggestion_id']}  from session {item['session_id']}, {item['day']}"
        for earlier in item["similar"]:
            yield f"   Resembles a {earlier['status']} decision: {earlier['title']}"
        yield ""
    yield f"Filed {plural(len(items), 'loose end')} from {_amount(sent)}."
    yield usage_line(report["usage"])
    if items:
        yield "They are private. Next: byway review, or byway do ID"


def _amount(size: dict[str, int]) -> str:
    return f"{plural(size['replies'], 'reply', 'replies')} of {plural(size['sessions'], 'session')}"
