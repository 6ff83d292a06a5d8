"""`byway decisions`. What writes is imported late, so that listing stays quick."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from byway.cli.architect import report
from byway.cli.context import emit, emit_json, invocation, json_option, pass_desk, pass_project
from byway.cli.messages import warn
from byway.core.errors import InvalidInput
from byway.core.text import one_line, plural, printable
from byway.decisions import lookup, slugs
from byway.documents.decision_records import Decision, read_decisions
from byway.inbox.desk import Desk
from byway.project.project import Project

if TYPE_CHECKING:
    from byway.decisions.revisit import Rating

status_option = click.option(
    "--status",
    default="all",
    help="confirmed (or accepted), draft, deferred, closed, superseded or all.",
)


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def command(ctx: click.Context, as_json: bool) -> None:
    """Read and look after the project's architecture decisions."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(list_, as_json=as_json)


@command.command("list")
@status_option
@json_option
@pass_project
def list_(project: Project, status: str, as_json: bool) -> None:
    """List every decision."""
    decisions = lookup.with_status(read_decisions(project.root), status)
    for each in (decision for decision in decisions if decision.fault):
        warn(f"{each.path}: {each.fault}.")
    nothing = (
        'No decisions. `byway decide "PROBLEM"` starts one, and `byway decisions record` '
        "writes down one that is made."
    )
    report.print_decisions(decisions, as_json, nothing)


@command.command()
@click.argument("words", nargs=-1, required=True)
@status_option
@json_option
@pass_project
def search(project: Project, words: tuple[str, ...], status: str, as_json: bool) -> None:
    """Find the decisions that have all of these words."""
    decisions = lookup.with_status(read_decisions(project.root), status)
    report.print_decisions(lookup.search(decisions, " ".join(words)), as_json, "Nothing matches.")


@command.command()
@click.argument("slug")
@json_option
@pass_project
def show(project: Project, slug: str, as_json: bool) -> None:
    """Print the version of a decision that stands now."""
    decisions = read_decisions(project.root)
    decision = slugs.find(decisions, slug)
    replaced = [each.slug for each in decisions if each.superseded_by == decision.slug]
    outline = decision.outline
    text = "\n".join(outline.lines[outline.body_start :]).strip()
    if as_json:
        more = ("title", "outcome", "path", "version", "earlier", "files", "depends_on")
        fields = {name: getattr(decision, name) for name in (*more, "superseded_by")}
        emit_json({**decision.brief(), **fields, "supersedes": replaced, "text": text})
        return
    report.heading(f"{decision.path}: {decision.status} {decision.date}")
    click.echo(f"\n{printable(text)}")
    report.print_facts(
        {
            "Earlier versions": decision.earlier,
            "Supersedes": replaced,
            "Superseded by": decision.superseded_by.splitlines(),
        }
    )


@command.command()
@click.argument("title", default="")
@click.option("--from", "origin", default="", metavar="ID", help="An answered or rejected item.")
@click.option("--decision", default="", help="What was decided, if the title does not say it all.")
@click.option("--reason", default="", help="Why.")
@click.option("--context", default="", help="What led to it.")
@click.option("--file", "files", multiple=True, metavar="PATH", help="A path that it constrains.")
@click.option("--supersedes", default="", metavar="SLUG", help="The record that it replaces.")
@click.option("--proposal", default="", hidden=True)
@json_option
@pass_desk
def record(desk: Desk, /, title: str, proposal: str, as_json: bool, **said: Any) -> None:
    """Write down a decision that is already made. From an agent, it waits in the inbox."""
    from byway.decisions import recording

    made = (
        recording.proposed(desk, proposal) if proposal else recording.describe(desk, title, **said)
    )
    if desk.actor.is_person or proposal:
        written = recording.record(desk, made)
        result = {**written.brief(), "path": written.path}
        message = f"Recorded, as not evaluated: {written.path}"
    else:
        item = recording.propose(desk, made)
        result = {"suggestion_id": item["suggestion_id"], "status": item["status"]}
        message = (
            f"The person rejected this record before, as {item['suggestion_id']}."
            if item["status"] == "rejected"
            else f"Only the person confirms it. It waits in the inbox as {item['suggestion_id']}."
        )
    emit(as_json, result, one_line(message))


@command.command()
@click.argument("problem")
@click.option("--until", default="", help="A date, a span such as 2w, or a condition.")
@click.option("--reason", default="", help="Why not now.")
@click.option("--depends-on", multiple=True, metavar="SLUG", help="A decision that comes first.")
@json_option
@pass_desk
def defer(
    desk: Desk, problem: str, until: str, reason: str, depends_on: tuple[str, ...], as_json: bool
) -> None:
    """Set a problem aside without evaluating it."""
    from byway.decisions import stubs

    _print_written(desk, stubs.defer(desk, problem, until, reason, depends_on), as_json)


@command.command()
@click.argument("problem")
@click.option("--reason", default="", help="Why it is ruled out.")
@click.option("--reopen-if", default="", help="What would make it worth another look.")
@json_option
@pass_desk
def close(desk: Desk, problem: str, reason: str, reopen_if: str, as_json: bool) -> None:
    """Rule a topic out, so that agents are told when they raise it."""
    from byway.decisions import stubs

    _print_written(desk, stubs.close(desk, problem, reason, reopen_if), as_json)


@command.command()
@json_option
@pass_desk
def triage(desk: Desk, as_json: bool) -> None:
    """Go through the deferred topics: evaluate, close, update or delete each."""
    from byway.cli.architect import prompts, triage

    rows = lookup.backlog(read_decisions(desk.project.root), desk.now())
    if as_json:
        emit_json(rows)
    elif not rows:
        click.echo("Nothing is deferred.")
    elif prompts.can_ask():
        triage.walk(desk, rows)
    else:
        for row in rows:
            triage.print_deferred(row)


@command.command()
@click.argument("slug")
@click.option("--because", default="", help="What prompted this.")
@click.option("--triggered", type=int, multiple=True, metavar="N", help="A condition that is met.")
@click.option("--not-triggered", type=int, multiple=True, metavar="N", help="One that is not.")
@click.option("--holds", "outcome", flag_value="holds", help="Record that it still stands.")
@click.option("--revise", "outcome", flag_value="revise", help="Start on a new version.")
@json_option
@pass_desk
def revisit(
    desk: Desk,
    slug: str,
    because: str,
    triggered: tuple[int, ...],
    not_triggered: tuple[int, ...],
    outcome: str | None,
    as_json: bool,
) -> None:
    """Check a decision against its conditions for revision."""
    from byway.cli.architect import dialogue, prompts, triage
    from byway.decisions import engine, revisit

    decision = slugs.find(read_decisions(desk.project.root), slug)
    revisit.require_settled(decision)
    talking = prompts.can_ask() and not as_json
    ratings: dict[int, Rating] = dict.fromkeys(not_triggered, "not triggered")
    ratings |= dict.fromkeys(triggered, "triggered")
    if not outcome and not as_json:
        report.heading(decision.slug)
        report.paragraph(decision.outcome)
        for number, condition in enumerate(decision.revision_conditions, 1):
            report.paragraph(condition, f"Condition {number}: ")
    if not outcome and talking:
        because, ratings, outcome = triage.interview(decision, because)
    elif not outcome and (because or ratings):
        raise InvalidInput("Nothing was recorded.", "Add --holds or --revise.")
    if outcome == "revise":
        case = revisit.revise(desk, decision, because, ratings)
        if talking:
            dialogue.converse(desk, case)
        else:
            report.print_need(engine.need(case), as_json)
        return
    if outcome == "holds":
        revisit.uphold(desk, decision, because, ratings)
    if as_json:
        emit_json({**decision.brief(), "conditions": decision.revision_conditions})
    elif outcome == "holds":
        click.echo(f"{one_line(decision.slug)} still holds.")
    else:
        click.echo("\nRecord the outcome with --because TEXT, and --holds or --revise.")


@command.command()
@click.option("--rebuild", is_flag=True, help="First make the indexes agree with the folders.")
@json_option
@pass_project
def check(project: Project, rebuild: bool, as_json: bool) -> None:
    """Verify arithmetic, links and indexes. It exits 1 on an error, but not on a warning."""
    from byway.decisions import audit

    for warning in audit.rebuild(invocation().desk()) if rebuild else ():
        warn(warning)
    result = audit.check(project.root)
    errors = sum(issue.severity == "error" for issue in result.issues)
    if as_json:
        emit_json(asdict(result))
    else:
        for issue in result.issues:
            place = f"{issue.file}:{issue.line}" if issue.line else issue.file
            click.echo(one_line(f"{place}: {issue.severity}: {issue.message} [{issue.code}]"))
        click.echo(
            f"{plural(result.records, 'decision')} and {plural(result.sums, 'sum')} checked: "
            f"{plural(errors, 'error')}, {plural(len(result.issues) - errors, 'warning')}."
        )
        if not rebuild and any(issue.code.startswith("INDEX") for issue in result.issues):
            click.echo(
                "`byway decisions check --rebuild` repairs the indexes, and keeps every row."
            )
    if errors:
        raise click.exceptions.Exit(1)


def _print_written(desk: Desk, written: Decision, as_json: bool) -> None:
    if as_json:
        others = (each for each in read_decisions(desk.project.root) if each.slug != written.slug)
        emit_json([each.brief() for each in (written, *others)])
    else:
        click.echo(one_line(f"{written.status.title()}: {written.slug}, in {written.path}"))
        verb = "decide" if written.standing == "deferred" else "decisions revisit"
        click.echo(one_line(f"`byway {verb} {written.slug}` takes it up again."))
