"""`byway ask`."""

import click

from byway.cli.adding import print_filed, typed_path
from byway.cli.context import json_option, pass_quick_desk
from byway.inbox.desk import Desk
from byway.inbox.filing import prepare, submit


@click.command()
@click.argument("question")
@click.option("--assume", metavar="TEXT", help="The answer that you will proceed on.")
@click.option("--option", "options", multiple=True, metavar="TEXT", help="A possible answer.")
@click.option("--file", "files", multiple=True, metavar="PATH", help="A file it concerns.")
@click.option("--revises", metavar="ID", help="Your open item, whose content this replaces.")
@json_option
@pass_quick_desk
def command(
    desk: Desk,
    question: str,
    assume: str | None,
    options: tuple[str, ...],
    files: tuple[str, ...],
    revises: str | None,
    as_json: bool,
) -> None:
    """Leave a question for the person, and carry on."""
    context = {"related_files": [typed_path(desk.project, path) for path in files]} if files else {}
    draft = prepare.question_draft(question, assume, options, context=context, revises=revises)
    filed = submit.file(desk, [draft])
    print_filed(filed, as_json=as_json)
