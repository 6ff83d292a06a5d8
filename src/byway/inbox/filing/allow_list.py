"""Which new items may run unasked. They get a process of their own, so filing does not wait."""

from byway.actions.commands import split
from byway.core.record import Suggestion
from byway.inbox.desk import Desk
from byway.project import background
from byway.project.options.execution import AUTO, AUTO_COMMANDS


def allowed_arguments(desk: Desk, record: Suggestion) -> list[str] | None:
    """The arguments to run with no shell, if the item may run unasked."""
    action, settings = record["action"], desk.project.settings
    if not (
        settings.get_or_default(AUTO)
        and (record["status"], record["priority"]) == ("pending", "P3")
        and record["impact"].get("risk_level") == "low"
        and action.get("type") == "run-command"
        and action.get("auto_executable")
    ):
        return None
    arguments = split(action["command"])
    return arguments if arguments in map(split, settings.get_or_default(AUTO_COMMANDS)) else None


def start(desk: Desk, records: list[Suggestion]) -> None:
    if ids := [record["suggestion_id"] for record in records if allowed_arguments(desk, record)]:
        background.start("byway.runtime.auto_run", ids, desk.project.root)
