"""`byway decide`."""

import click

from byway.cli.architect import dialogue, prompts, report
from byway.cli.console import confirm as ask_to_confirm
from byway.cli.context import emit, json_option, pass_desk
from byway.core.actors import require_person
from byway.core.errors import InvalidInput, NeedsConfirmation
from byway.core.text import did_you_mean, one_line, printable
from byway.decisions import confirmation, engine, opening, worksheet
from byway.inbox.desk import Desk


class Decide(click.Group):
    """`decide PROBLEM` is short for `decide start PROBLEM`, and `decide` for `decide list`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        known = (*self.commands, *ctx.help_option_names)
        if args == ["help"]:
            args = ["--help"]
        elif [word for word in args if word != "--json"] in (["status"], ["ls"], ["show"]):
            args = ["list", *(word for word in args if word == "--json")]
        elif len(args) > 1 and args[0] == "--json" and args[1] in self.commands:
            args = [args[1], "--json", *args[2:]]
        elif not (ctx.resilient_parsing or (args and args[0] in known)):
            has_problem = any(not word.startswith("-") for word in args)
            args = ["start" if has_problem else "list", *args]
        return super().parse_args(ctx, args)


@click.group(cls=Decide, subcommand_metavar="PROBLEM | COMMAND [ARGS]...")
def command() -> None:
    """Make an architecture decision, one checked step at a time.

    `byway decide "Which cache?"` starts one, or resumes it. At a terminal it asks questions;
    elsewhere it prints a worksheet for the next step.
    """


@command.command()
@click.argument("problem", nargs=-1, required=True)
@click.option("--revise", "relation", flag_value="revision", help="Reconsider its existing record.")
@click.option("--new", "relation", flag_value="new", help="It differs from the one of that name.")
@json_option
@pass_desk
def start(
    desk: Desk, problem: tuple[str, ...], relation: opening.Relation | None, as_json: bool
) -> None:
    """Start a decision, or resume it."""
    hint = did_you_mean(problem[0], [*command.commands])
    reads_as_command = len(problem) == 2 or (len(problem) > 2 and hint)
    if reads_as_command and problem[1] in engine.slugs_under_way(desk):
        raise InvalidInput(
            f"There is no command {problem[0]!r}.{hint}",
            "See `byway decide --help`. If it is a new problem, put it in quotes.",
        )
    talking = prompts.can_ask() and not as_json
    try:
        case = engine.start(desk, " ".join(problem), relation or None)
    except opening.AlreadyRecorded as error:
        if not talking:
            raise
        report.paragraph(error.cause)
        reply = prompts.choose("Is this a revision or a new problem?", ("revision", "new"))
        case = engine.start(desk, " ".join(problem), "new" if reply == "new" else "revision")
    if talking:
        dialogue.converse(desk, case)
    else:
        report.print_need(engine.need(case), as_json)


@command.command("list")
@json_option
@pass_desk
def list_(desk: Desk, as_json: bool) -> None:
    """Show the decisions that are under way."""
    rows = [
        {"slug": case.dossier.slug, "step": engine.step_name(case), "problem": case.dossier.problem}
        for case in engine.under_way(desk)
    ]
    lines = [one_line(f"{row['slug']}: waiting for {row['step']}") for row in rows]
    nothing = 'No open decisions. `byway decide "PROBLEM"` starts one.'
    emit(as_json, rows, "\n".join(lines) or nothing)


@command.command("next")
@click.argument("slug")
@click.option("--worksheet", "only_sheet", is_flag=True, help="Print only the YAML to fill in.")
@click.option("--amend", default="", metavar="STEP", help="Show an earlier step, as answered.")
@json_option
@pass_desk
def next_(desk: Desk, slug: str, only_sheet: bool, amend: str, as_json: bool) -> None:
    """Say what a decision needs next. It changes nothing."""
    need = engine.need(engine.resume(desk, slug), amend)
    if only_sheet and not as_json:
        facts = [f"{title}: {line}" for title, lines in need.facts.items() for line in lines]
        comments = "".join(f"# {one_line(line)}\n" for line in [need.instruction, *facts])
        click.echo(comments + printable(need.worksheet), nl=False)
    else:
        report.print_need(need, as_json)


@command.command()
@click.argument("slug")
@click.argument("file", default="-")
@click.option("--amend", is_flag=True, help="Replace constraints, candidates, scores or defence.")
@json_option
@pass_desk
def answer(desk: Desk, slug: str, file: str, amend: bool, as_json: bool) -> None:
    """Take a worksheet, YAML or JSON, that answers one step or several."""
    text = prompts.read_file(file, worksheet.SIZE_LIMIT)
    answers = worksheet.parse(text, "Standard input" if file == "-" else file)
    case = engine.answer(desk, slug, answers, amend=amend)
    report.print_need(engine.need(case), as_json)


@command.command()
@click.argument("slug")
@click.option("--override", default="", metavar="NAME", help="Choose this approach instead.")
@click.option("--reason", default="", help="Why you override.")
@click.option("--words", default="", help="What you said in confirming, for the log.")
@click.option("--yes", "-y", is_flag=True, help="Confirm without being shown the summary again.")
@click.option(
    "--expect", default="", metavar="DIGEST", help="Refuse if it has changed since it was shown."
)
@json_option
@pass_desk
def confirm(
    desk: Desk,
    slug: str,
    override: str,
    reason: str,
    words: str,
    yes: bool,
    expect: str,
    as_json: bool,
) -> None:
    """Confirm the recommendation and write the record. Only the person may."""
    require_person(desk.actor, "confirm a decision")
    case = engine.resume(desk, slug)
    if not (yes or expect or case.dossier.confirmation):
        confirmation.require_ready(case)
        chosen, need = confirmation.choice(case, override, reason), engine.need(case)
        if not as_json:
            report.print_facts(need.facts)
        if as_json or not ask_to_confirm(f"\nConfirm {chosen}?"):
            raise NeedsConfirmation(
                f"{need.slug} was not confirmed.",
                f"To confirm it as shown, add --expect {need.digest}.",
            )
        expect = need.digest
    result = confirmation.confirm(
        desk, slug, words=words, override=override, reason=reason, expect=expect
    )
    report.print_confirmed(result, as_json)


@command.command()
@click.argument("slug")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@json_option
@pass_desk
def abandon(desk: Desk, slug: str, yes: bool, as_json: bool) -> None:
    """Drop an unfinished decision and its working papers."""
    slug = engine.resume(desk, slug).dossier.slug
    if not (yes or ask_to_confirm(f"Delete the answers given for {slug}?")):
        raise NeedsConfirmation(
            f"This deletes the answers given for {slug}.", "Confirm with --yes."
        )
    engine.abandon(desk, slug)
    emit(as_json, {"slug": slug}, f"Abandoned {one_line(slug)}.")
