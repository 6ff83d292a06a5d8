"""`byway sessions`."""

import os
from pathlib import Path
from typing import Any

import click

from byway.cli.context import emit_json, json_option, pass_project
from byway.cli.messages import warn
from byway.core.clock import local_text, stamp
from byway.core.text import one_line, plural, shorten
from byway.project.project import Project
from byway.store.log_tables import Session
from byway.transcripts.observe import observe

_SHOWN = 20
_NONE = """No sessions of this project were found.
Byway looks where agents keep their logs. `--logs DIR` names another folder."""


@click.command()
@click.option(
    "--logs",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Take every log under DIR as this project's.",
)
@click.option(
    "--limit", type=click.IntRange(min=0), help=f"0 is no limit. [{_SHOWN}; with --json, 0]"
)
@json_option
@pass_project
def command(project: Project, logs: Path | None, limit: int | None, as_json: bool) -> None:
    """List this project's agent sessions, newest first, with tokens and peak context."""
    index = observe(project, logs=logs, with_shell_history=False, counts_only=True)
    sessions = index.sessions(os.path.realpath(logs) if logs else "")
    index.close()
    for warning in index.warnings:
        warn(warning)
    if limit is None:
        limit = 0 if as_json else _SHOWN
    shown = sessions[: limit or None]
    if as_json:
        emit_json([_as_json(session) for session in shown])
    elif sessions:
        _print(shown, sessions)
    else:
        click.echo(_NONE)


def _as_json(session: Session) -> dict[str, Any]:
    fields = session._asdict()
    for name in ("started", "ended"):
        moment = fields.pop(name)
        fields[f"{name}_at"] = stamp(moment) if moment else None
    return {**fields, "total_tokens": session.total_tokens}


def _print(shown: list[Session], sessions: list[Session]) -> None:
    row = "{:<14}{:<9}{:<17}{:>10}{:>7}{:>8}{:>7}  {}"
    heading = row.format(
        "Session", "Host", "Last active", "Responses", "Tokens", "Output", "Peak", "Branch"
    )
    click.secho(heading, bold=True)
    for it in shown:
        counts = map(_rounded, (it.total_tokens, it.output_tokens, it.peak_context))
        name, branch = one_line(it.session_id)[:13], shorten(one_line(it.branch), 28)
        active = local_text(it.ended) if it.ended else ""
        click.echo(row.format(name, it.host, active, it.responses, *counts, branch).rstrip())
    total = sum(session.total_tokens for session in sessions)
    cached = sum(session.cache_read_tokens for session in sessions)
    part = f"{len(shown)} of " if len(shown) < len(sessions) else ""
    click.echo(
        f"\n{part}{plural(len(sessions), 'session')}. "
        f"{total:,} tokens in all, {cached:,} of them read from the cache."
    )


def _rounded(count: int) -> str:
    for size, unit in ((10**9, "G"), (10**6, "M"), (10**3, "k")):
        if count >= size:
            return f"{count / size:.{0 if count >= 100 * size else 1}f}{unit}"
    return str(count)
