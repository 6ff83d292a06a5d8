"""`byway serve`."""

import click

from byway.cli.context import pass_desk
from byway.core.text import printable
from byway.inbox.desk import Desk


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), help="The port; 0 takes any free one.")
@click.option("--no-browser", is_flag=True, help="Print the login link without opening it.")
@pass_desk
def command(desk: Desk, port: int | None, no_browser: bool) -> None:
    """Open the inbox in a browser, and serve the HTTP API."""
    open_inbox(desk, port=port, browser=not no_browser)


def open_inbox(desk: Desk, *, port: int | None = None, browser: bool = True) -> None:
    from byway.web.server import serve  # `byway --help` loads this module too

    serve(desk, lambda text: click.echo(printable(text)), port=port, browser=browser)
