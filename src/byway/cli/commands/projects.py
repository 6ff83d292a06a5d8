"""`byway projects`."""

import click

from byway.cli.context import emit_json, invocation, json_option
from byway.cli.messages import colour
from byway.cli.table import fit, width_of
from byway.core.text import one_line


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def command(ctx: click.Context, as_json: bool) -> None:
    """List the projects that --all covers. A project joins them by being used."""
    if ctx.invoked_subcommand:
        return
    run = invocation()
    found = run.projects().listed(run.starting_point().actor)
    if as_json:
        emit_json(found)
        return
    if not found:
        click.echo("No project is known yet. One becomes known when something is filed in it.")
        return
    names = [one_line(it["name"]) for it in found]
    counts = ["left out" if it["problem"] else f"{it['pending']:,} pending" for it in found]
    name_width, count_width = (max(map(width_of, cells)) for cells in (names, counts))
    for name, count, project in zip(names, counts, found, strict=True):
        click.echo(f"{fit(name, name_width)}  {count:>{count_width}}  {one_line(project['root'])}")
        if problem := project["problem"]:
            click.echo(click.style(f"  {one_line(problem)}", fg="yellow"), color=colour())


@command.command()
@click.argument("names", metavar="PROJECT...", nargs=-1, required=True)
@json_option
def drop(names: tuple[str, ...], as_json: bool) -> None:
    """Take projects off the list, by name or folder. Their inboxes are kept."""
    run = invocation()
    dropped = run.projects().drop(run.starting_point().actor, names)
    if as_json:
        emit_json([{"id": it.id, "name": it.name, "root": it.root} for it in dropped])
        return
    for entry in dropped:
        click.echo(f"Dropped {one_line(entry.name)}. It comes back when Byway is used in it.")
