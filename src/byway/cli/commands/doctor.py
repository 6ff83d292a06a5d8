"""`byway doctor`."""

import click

from byway.cli.context import emit_json, json_option, pass_desk
from byway.cli.messages import colour
from byway.core.text import printable
from byway.hosts import checks as wiring
from byway.inbox.delivery import notifications
from byway.inbox.desk import Desk
from byway.inbox.monitoring import health
from byway.shortlist import model_choice


@click.command()
@click.option("--notify", is_flag=True, help="Only send a test to each of notify.urls.")
@json_option
@pass_desk
def command(desk: Desk, notify: bool, as_json: bool) -> None:
    """Check the store, the settings and the agents' wiring. Exits 1 if anything is wrong."""
    if notify:
        checks = notifications.send_test(desk.project)
    else:
        checks = [*health.checks(desk), *wiring.check(desk.project)]
        checks += [*model_choice.checks(desk.project), *notifications.checks(desk.project)]
    healthy = all(check.ok for check in checks)
    if as_json:
        emit_json({"ok": healthy, "checks": [check._asdict() for check in checks]})
    else:
        width = max(len(check.name) for check in checks)
        for check in checks:
            mark = click.style("ok  ", fg="green") if check.ok else click.style("FAIL", fg="red")
            click.echo(f"{mark} {check.name:<{width}}  {printable(check.detail)}", color=colour())
            if check.remedy:
                click.echo(f"{'':<{width + 7}}{printable(check.remedy)}")
    if not healthy:
        raise click.exceptions.Exit(1)
