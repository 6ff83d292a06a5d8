"""Whether agents' sessions go on, as far as the hooks on this machine can tell."""

from collections.abc import Iterable
from contextlib import closing, suppress

from byway.inbox.desk import Desk


def goes_on(desk: Desk, sessions: Iterable[str]) -> dict[str, bool]:
    """A session that no hook here has seen is left out."""
    from byway.project.options.hooks import ABANDONED_AFTER  # most lists do without these
    from byway.store.local.outbox import FILE_NAME, Failure, Outbox
    from byway.store.local.sessions import has_ended

    if desk.has_checkout and (desk.project.home / FILE_NAME).exists():
        minutes, now = desk.project.settings.get_or_default(ABANDONED_AFTER), desk.now()
        with suppress(Failure), closing(Outbox(desk.project.home)) as outbox:
            seen = {name: agents for name in sessions if (agents := outbox.agents_of(name))}
            return {name: not has_ended(agents, now, minutes) for name, agents in seen.items()}
    return {}
