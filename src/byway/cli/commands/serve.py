"""`byway serve`."""

from typing import Any

import click

from byway.cli.context import invocation
from byway.cli.filters import project_options
from byway.core.errors import InvalidInput
from byway.core.text import printable
from byway.inbox.desk import Desk
from byway.inbox.review.filters import split_list
from byway.runtime.projects import Projects

_LOOPBACK = ("127.0.0.1", "localhost")


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), help="The port; 0 takes any free one.")
@click.option("--no-browser", is_flag=True, help="Print the login link without opening it.")
@click.option("--shared", is_flag=True, help="Serve a team: tokens only, and nothing is run here.")
@click.option("--host", default=_LOOPBACK[0], help="Any address but 127.0.0.1 implies --shared.")
@project_options
def command(port: int | None, no_browser: bool, shared: bool, host: str, **flags: Any) -> None:
    """Open the inbox in a browser, and serve the HTTP API.

    Outside a project, it serves all of your projects.
    """
    run, names = invocation(), split_list(flags["projects"])
    if not shared and host in _LOOPBACK:
        several = run.projects(names) if run.covers_several(flags["everything"], names) else None
        desk = run.starting_point() if several else run.desk()
        open_inbox(desk, port=port, browser=not no_browser, projects=several)
        return
    if flags["everything"] or names:
        raise InvalidInput(
            "--all and --project are for your own inbox, not for a shared server.",
            "There, each token says which of the store's projects it sees.",
        )
    desk = run.desk()
    from byway.web.team.server import serve

    serve(desk, lambda text: click.echo(printable(text)), host.strip("[]") or "0.0.0.0", port)


def open_inbox(
    desk: Desk, *, port: int | None = None, browser: bool = True, projects: Projects | None = None
) -> None:
    from byway.web.server import serve  # `byway --help` loads this module too

    serve(
        desk,
        lambda text: click.echo(printable(text)),
        port=port,
        browser=browser,
        projects=projects,
    )
