"""`byway token`."""

from collections.abc import Sequence

import click

from byway.cli.context import emit, emit_json, json_option, pass_desk
from byway.core.text import one_line
from byway.inbox.admin import tokens
from byway.inbox.desk import Desk
from byway.inbox.review.filters import split_list


@click.group()
def command() -> None:
    """Create, list and revoke tokens for the shared server."""


@command.command()
@click.argument("name")
@click.option(
    "--role",
    type=click.Choice(tokens.ROLES, case_sensitive=False),
    default=tokens.WORKER,
    show_default=True,
    help="A worker files and reads; an orchestrator also reviews; a user is a person.",
)
@click.option(
    "--project",
    "projects",
    multiple=True,
    metavar="NAME",
    help="A project's name or id, or several. By default, this checkout's.",
)
@click.option("--all-projects", is_flag=True, help="Every project, present and future.")
@json_option
@pass_desk
def create(
    desk: Desk, name: str, role: str, projects: tuple[str, ...], all_projects: bool, as_json: bool
) -> None:
    """Create a token and print its secret, which is shown only this once."""
    if projects and (all_projects or not split_list(projects)):
        raise click.UsageError("Give --project a name, or use --all-projects alone.")
    token, secret = tokens.create(desk, name, role, None if all_projects else split_list(projects))
    if not as_json:
        click.echo(f"Created {token['name']} ({role}). Copy it now: it is not stored.", err=True)
    emit(as_json, {**token, "token": secret}, secret)


@command.command("list")
@json_option
@pass_desk
def list_tokens(desk: Desk, as_json: bool) -> None:
    """List the tokens, without their secrets."""
    found, names = tokens.listed(desk)
    if as_json:
        emit_json(found)
        return
    rows = [("NAME", "ROLE", "CREATED", "REVOKED", "PROJECTS")]
    for token in found:
        scope = token["projects"]
        projects = "all" if scope is None else ", ".join(names.get(key, key) for key in scope)
        dates = token["created_at"][:10], (token["revoked_at"] or "-")[:10]
        rows.append((token["name"], token["role"], *dates, projects))
    _print_table(rows, "No tokens. Create one with `byway token create NAME`.")


@command.command()
@click.argument("name")
@json_option
@pass_desk
def revoke(desk: Desk, name: str, as_json: bool) -> None:
    """Revoke a token, on every server at once."""
    token = tokens.revoke(desk, name)
    emit(as_json, token, f"Revoked {token['name']}.")


@command.command("projects")
@json_option
@pass_desk
def list_projects(desk: Desk, as_json: bool) -> None:
    """List the projects in the store, to which a token can be given."""
    _, names = tokens.listed(desk)
    if as_json:
        emit_json([{"id": key, "name": name} for key, name in names.items()])
    else:
        _print_table([("ID", "NAME"), *names.items()], "No projects. The first filing adds one.")


def _print_table(rows: Sequence[Sequence[str]], if_empty: str) -> None:
    if len(rows) == 1:
        click.echo(if_empty)
        return
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
