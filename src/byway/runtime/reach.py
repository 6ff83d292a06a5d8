"""Who may see beyond the project that they are in."""

from byway.core.actors import Actor
from byway.core.errors import NotPermitted
from byway.inbox import lookup
from byway.inbox.desk import Desk
from byway.project import register
from byway.project.project import Project


def sees_all(actor: Actor) -> bool:
    """What is printed in an agent's shell reaches the agent, under whatever name it acts."""
    return actor.is_person and not actor.host


def may_reach(start: Project, actor: Actor) -> bool:
    """Whether an id of any project works. A script outside every project belongs to none."""
    return sees_all(actor) or (not actor.host and register.is_outside(start))


def means_all(start: Project, actor: Actor) -> bool:
    """Whether a listing covers every project without being asked to."""
    return sees_all(actor) and register.is_outside(start)


def require_sees_all(actor: Actor) -> None:
    if not sees_all(actor):
        who = f"this is a shell of {actor.host}" if actor.host else f"you act as {actor.name}"
        raise NotPermitted(
            f"An agent sees only the project that it works in, and {who}.",
            "The person can see all projects from a terminal of their own.",
        )


def settles(here: Desk, reference: str) -> bool:
    """Whether an id need not, or may not, be looked for in other projects."""
    return not may_reach(here.project, here.actor) or bool(lookup.matching(here, reference))
