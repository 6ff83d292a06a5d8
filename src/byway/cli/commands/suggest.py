"""`byway suggest`: a grounded, judged shortlist."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import click

from byway.actions.process_group import exit_on_signals
from byway.cli import loose_ends
from byway.cli import shortlist_view as view
from byway.cli.context import emit_json, json_option, pass_desk
from byway.cli.messages import warn
from byway.inbox.desk import Desk
from byway.llm.calls import Progress
from byway.llm.exchange import RepliesNeeded
from byway.runtime import upkeep
from byway.runtime.desks import open_desk
from byway.shortlist import operator_tasks
from byway.shortlist.focus import Focus, read_focus
from byway.shortlist.suggest import Request, suggest
from byway.shortlist.target import Target, find_place

PROMPT_FOLDER = ".byway-prompts"


@click.command("suggest")
@click.argument("project", required=False)
@click.option("--small", is_flag=True, help="Additive quick wins. The default.")
@click.option("--big", is_flag=True, help="Substantial improvements that need a plan.")
@click.option("--uat", is_flag=True, help="Which operator asks an agent could take over.")
@click.option("--sessions", is_flag=True, help="File the loose ends in agents' replies.")
@click.option(
    "--logs",
    type=click.Path(exists=True, path_type=Path),
    metavar="DIR",
    help="With --sessions: read logs from here instead of their usual folders.",
)
@click.option("--yes", "-y", is_flag=True, help="With --sessions: send replies without asking.")
@click.option("--list-asks", is_flag=True, help="Only list the asks in files. Works offline.")
@click.option("--focus", metavar="TEXT", default="", help="Keep to a topic, a file or a folder.")
@click.option(
    "--n-candidates",
    type=click.IntRange(1, 50),
    default=5,
    show_default=True,
    help="Ideas to ask for. --uat ignores it.",
)
@click.option(
    "--n-judges", type=click.IntRange(1, 15), default=3, show_default=True, help="Judges for each."
)
@click.option(
    "--brain-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep atoms in this folder's suggestions/ instead of brain/suggestions/.",
)
@click.option(
    "--export-prompts",
    is_flag=False,
    flag_value=PROMPT_FOLDER,
    metavar="[DIR]",
    help=f"Write the prompts for an agent to answer, by default in {PROMPT_FOLDER}/.",
)
@json_option
@pass_desk
def command(desk: Desk, /, project: str | None, as_json: bool, **flags: Any) -> None:
    """Have a model propose and judge what to do next.

    PROJECT is a path or the name of a project beside this one. The default is this project.
    A file narrows the run to that file.
    """
    modes = [mode for mode in ("small", "big", "uat", "sessions") if flags[mode]]
    if len(modes) > 1:
        raise click.UsageError("Give only one of --small, --big, --uat and --sessions.")
    loose_ends.check_options(click.get_current_context())
    if flags["list_asks"] and modes not in ([], ["uat"]):
        raise click.UsageError("--list-asks goes with --uat.")
    place = find_place(project, Path.cwd(), desk.project) if project else desk.project.root
    file = None if place.is_dir() else place
    folder = file.parent if file else place
    with open_desk(folder, desk.actor.name) as there, upkeep.around(there):
        folder = there.project.root if file else folder
        target = Target(there.project, folder)
        focus = read_focus(target, Path.cwd(), flags["focus"], file)
        if flags["list_asks"]:
            _list_asks(target, focus, as_json)
            return
        export = flags["export_prompts"]
        request = Request(
            mode=modes[0] if modes else "small",
            candidates=flags["n_candidates"],
            judges=flags["n_judges"],
            brain_dir=flags["brain_dir"],
            export_to=None if export is None else _export_folder(export, folder),
            focus=focus,
        )
        if flags["sessions"]:
            find = loose_ends.prepare(there, target, request, flags["logs"], flags["yes"])
            _run(find, loose_ends.describe, as_json)
        else:
            _run(partial(suggest, there, target, request), view.shortlist, as_json)


def _export_folder(given: str, project_folder: Path) -> Path:
    return (
        project_folder / PROMPT_FOLDER if given in ("", PROMPT_FOLDER) else Path(given).absolute()
    )


def _list_asks(target: Target, focus: Focus, as_json: bool) -> None:
    asks = operator_tasks.asks_of(target, focus, offline=True)
    for warning in target.warnings:
        warn(warning)
    if as_json:
        emit_json([{"file": ask.file, "line": ask.line, "text": ask.text} for ask in asks])
    else:
        view.say([f"{ask.anchor}  {ask.text}" for ask in asks] or [view.NO_ASKS])


def _run(
    work: Callable[[Progress], dict[str, Any]],
    describe: Callable[[dict[str, Any]], Iterable[str]],
    as_json: bool,
) -> None:
    try:
        with exit_on_signals():
            report = work(view.progress)
    except RepliesNeeded as needed:
        if as_json:
            emit_json({"stage": needed.stage, "prompts": needed.prompts})
        else:
            view.say(view.replies_needed(needed))
        return
    for warning in report["warnings"]:
        warn(warning)
    if as_json:
        emit_json(report)
    else:
        view.say(describe(report))
