"""`byway mcp`."""

import gc

import click

from byway.cli.context import pass_quick_desk
from byway.inbox.desk import Desk


@click.command()
@pass_quick_desk
def command(desk: Desk) -> None:
    """Serve the inbox to an agent over MCP, on standard input and output.

    The agent takes its client's name, or the one given by `byway --as NAME mcp`. It is never
    the user.
    """
    # The SDK takes a second to import. Its objects stay, so collecting among them is wasted time.
    gc.disable()
    from byway.hooks import warm
    from byway.mcp.local import serve

    gc.freeze()
    gc.enable()
    serve(desk.project, desk.actor, warm.answer)
