"""The command group and its help."""

import os
from collections.abc import Sequence
from importlib import import_module

import click

from byway import __version__
from byway.cli import commands
from byway.cli.invocation import Invocation, prepare_streams
from byway.core.text import did_you_mean

ALIASES = {"snooze": "defer", "ls": "list"}
# Likely guesses that are spelt nothing like the command.
_MEANT = {
    "apply": "accept",
    "approve": "accept",
    "dismiss": "reject",
    "decline": "reject",
    "edit": "modify",
    "inbox": "list",
    "status": "list",
    "install": "init",
    "version": "--version",
}
_EVERYDAY = {
    "init": "Connect your coding agents; --global does it for every project",
    "scan": "Find stale instructions and wasted agent effort",
    "list": "Show the inbox, best first; --all covers every project",
    "review": "Go through the inbox, one key a decision",
    "serve": "Open the inbox in the browser",
    "show": "Show an item, with its diff or command",
    "accept": "Say yes and apply it; --commit also commits it",
    "revise": "Send an item back, saying what to change",
    "reject": "Say no, and have that remembered",
    "answer": "Answer an agent's question",
    "do": "Have an agent build an item",
    "undo": "Take an applied change back",
}
_GROUPS = {
    "Items": "add ask defer modify withdraw reopen mute execute done issue",
    "Project": "projects check scaffold pattern decide decisions kb suggest",
    "Agents": "sessions brief handoff forget statusline mcp uninstall",
    "Store": "cleanup export import backup restore migrate share token semantic",
}


def command_names() -> list[str]:
    """One command to a file. A trailing underscore frees a name that Python reserves."""
    files = os.listdir(commands.__path__[0])
    return sorted(n[:-3].rstrip("_") for n in files if n.endswith(".py") and n[0] != "_")


class App(click.Group):
    """Loads only the command that was asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return command_names()

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = ALIASES.get(cmd_name, cmd_name)
        if name not in command_names():
            return None
        module = import_module(f"{commands.__name__}.{'import_' if name == 'import' else name}")
        command: click.Command = module.command
        command.name = name
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if ctx.resilient_parsing or name in ALIASES or name in command_names():
            return super().resolve_command(ctx, args)
        if name == "help" and args[1:]:
            return self.resolve_command(ctx, [*args[1:], "--help"])
        if name == "help":
            click.echo(ctx.get_help())
            ctx.exit()
        hint = f" Did you mean {_MEANT[name]}?" if name in _MEANT else ""
        hint = hint or did_you_mean(name, command_names())
        raise click.UsageError(f"There is no command {name!r}.{hint}", ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        placed = {*_EVERYDAY, *" ".join(_GROUPS.values()).split()}
        groups = _GROUPS | {"Other": " ".join(n for n in command_names() if n not in placed)}
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_dl(list(_EVERYDAY.items()))
            formatter.write_paragraph()
            formatter.write_dl([(f"{title}:", names) for title, names in groups.items()])
        formatter.write_paragraph()
        formatter.write_text(
            "-C DIR: another folder. --as NAME: as that agent. More: byway help COMMAND"
        )


@click.group(
    cls=App,
    name="byway",
    invoke_without_command=True,
    options_metavar="[-C DIR] [--as NAME] [--version]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option("-C", "folder", default=".", metavar="DIR", type=click.Path(file_okay=False))
@click.option("--as", "actor", metavar="NAME")
@click.version_option(__version__, message="byway %(version)s")
@click.pass_context
def app(ctx: click.Context, folder: str, actor: str | None) -> None:
    """One inbox for what coding agents notice by the way."""
    invocation = ctx.ensure_object(Invocation)
    invocation.start(folder, actor)
    if ctx.invoked_subcommand is None:
        ctx.invoke(import_module(f"{commands.__name__}.list").command)


def _if_misplaced(error: click.NoSuchOption) -> click.UsageError:
    at_top = error.ctx is not None and error.ctx.parent is None
    if error.option_name in ("-C", "--as"):
        return click.UsageError(f"{error.option_name} goes before the command.", error.ctx)
    if (flag := error.option_name) in ("--json", "--all") and at_top:
        return click.UsageError(
            f"{flag} goes after the command, as in `byway list {flag}`.", error.ctx
        )
    return error


def run(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status."""
    prepare_streams()
    with Invocation() as invocation:
        try:
            status = app.main(list(arguments), "byway", standalone_mode=False, obj=invocation)
        except click.ClickException as error:
            if isinstance(error, click.NoSuchOption):
                error = _if_misplaced(error)
            error.show()
            return error.exit_code
        except click.Abort:
            return 130
        except Exception as error:
            return invocation.report(error)
    return status if isinstance(status, int) else 0
