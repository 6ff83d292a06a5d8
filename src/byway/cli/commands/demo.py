"""`byway demo`."""

import shlex
import shutil
import sys
from pathlib import Path

import click
from rich.padding import Padding
from rich.text import Text

from byway.cli.action_view import print_diff
from byway.cli.console import console
from byway.cli.context import emit_json, json_option
from byway.cli.sample.tour import open_sample, take_tour
from byway.cli.table import print_table
from byway.inbox.review import listing
from byway.store.query import Query


@click.command()
@click.option("--serve", is_flag=True, help="Then open the sample's inbox in the browser.")
@click.option("--browser/--no-browser", default=True, help="With --serve, only print the link.")
@json_option
def command(serve: bool, browser: bool, as_json: bool) -> None:
    """Try Byway on a sample project, made in a temporary folder."""
    with open_sample() as desk:
        take_tour(desk, (lambda heading, result: None) if as_json else _tell)
        pending = listing.search(desk, Query())
        if as_json:
            emit_json({"path": str(desk.project.root), "items": pending})
        else:
            console().print("This is what waits for you:\n", style="bold")
            print_table(pending, desk.now())
            _print_next_steps(desk.project.root)
        if serve:
            from byway.cli.commands.serve import open_inbox

            open_inbox(desk, port=None, browser=browser)


def _tell(heading: str, result: str) -> None:
    out = console()
    out.print(heading, style="bold")
    if result.startswith("--- "):
        print_diff(out, result)
    else:
        out.print(Padding(Text(result, "dim"), (0, 0, 0, 2), expand=False))
    out.print()


def _print_next_steps(root: Path) -> None:
    beside_python = Path(sys.executable).with_name("byway")
    program = "byway" if shutil.which("byway") else shlex.quote(str(beside_python))
    click.echo(f"\nTo go on:\n  cd {shlex.quote(str(root))}")
    click.echo(f"  {program} review    # one key a decision")
    click.echo(f"  {program} serve     # the same inbox in the browser")
