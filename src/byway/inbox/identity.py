"""Works out who is acting: a given name, else the agent whose shell this is, else the user."""

from byway.core.actors import SYSTEM, USER, Actor, valid_name
from byway.core.errors import InvalidInput, NotPermitted
from byway.hosts.table import HOSTS
from byway.project.options.queue import EXECUTORS, ORCHESTRATORS
from byway.project.project import Project


def identify(project: Project, name: str | None = None) -> Actor:
    environ = project.environ
    shells = ((host, agent) for host in HOSTS if (agent := host.agent_in_shell(environ)))
    host, agent = next(shells, (None, None))
    if name is None:
        name = environ.get("BYWAY_ACTOR", "").strip() or (host.name if host else USER)
    actor = named(project, name)
    if host is None or agent is None:
        return actor
    if actor.is_person and not host.lets_person_act(environ, agent):
        raise NotPermitted(
            "Only the person may act as the user, and Byway's hook did not check this command.",
            "They can run it in their own terminal. `byway doctor` checks the hook.",
        )
    return actor._replace(
        host=host.name,
        session_id=agent.session_id,
        subagent_id=agent.subagent_id,
        verified=actor.is_person and agent.prompted,
    )


def named(project: Project, name: str) -> Actor:
    """An actor with the roles that the settings give this name."""
    name = valid_name(name)
    if name == SYSTEM.name:
        raise InvalidInput(
            f"{name!r} cannot be an actor's name: it is Byway's own.", "Use another."
        )
    if name.casefold() == USER:
        return Actor(USER, is_person=True)
    orchestrator, executor = (
        name.casefold() in map(str.casefold, project.settings.get_or_default(role))
        for role in (ORCHESTRATORS, EXECUTORS)
    )
    return Actor(name, is_orchestrator=orchestrator, is_executor=executor)
