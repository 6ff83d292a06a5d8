"""`byway completion`."""

import click
from click.shell_completion import get_completion_class


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print the script that completes commands, flags and ids.

    \b
      eval "$(byway completion bash)"    in ~/.bashrc; likewise for zsh
      byway completion fish | source     in config.fish
    """
    completer = get_completion_class(shell)
    assert completer is not None
    click.echo(completer(ctx.find_root().command, {}, "byway", "_BYWAY_COMPLETE").source())
