"""Serves one host over standard input and output, and works out which of its agents is calling."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

import anyio

from byway.core.actors import SYSTEM, USER, Actor
from byway.core.text import one_line
from byway.hosts.calls import Agent, call_with
from byway.hosts.table import HOSTS
from byway.inbox.identity import named
from byway.mcp import stdio
from byway.mcp.server import Caller, Context, build_server
from byway.project.project import Project
from byway.runtime.pool import DeskPool

_HOSTS = {host.mcp_client: host.name for host in HOSTS if host.mcp_client}


class LocalCallers:
    def __init__(self, project: Project, actor: Actor, desks: DeskPool) -> None:
        self._project = project
        self._started_as = actor
        self._desks = desks

    @contextlib.contextmanager
    def __call__(self, context: Context) -> Iterator[Caller]:
        meta: dict[str, Any] = dict(context.meta or {})
        self._project = self._project.current()
        agents = (host.agent_in_mcp(self._project.environ, meta) for host in HOSTS)
        call = next(filter(None, agents), None)
        if call is None and (host := _HOSTS.get(_client(context))):
            arguments = (context.params or {}).get("arguments") or {}
            call = call_with(self._project.environ, host, arguments)
        project = self._project_at(call.cwd) if call else self._project
        actor = self._actor(context, call)
        author = _agent_name(call.subagent_type) if call else ""
        if author and named(project, author).is_orchestrator:
            actor = actor._replace(name=author, is_orchestrator=True)
        with self._desks.open(project, actor) as desk:
            yield Caller(desk, author)

    def _project_at(self, folder: str) -> Project:
        """A subagent can have a worktree of its own, while the server stays where it started."""
        found = Project.find(folder, self._project.environ) if os.path.isdir(folder) else None
        return found if found and found.anchor == self._project.anchor else self._project

    def _actor(self, context: Context, call: Agent | None) -> Actor:
        client, actor = _client(context), self._started_as
        host = _HOSTS.get(client) or actor.host or _agent_name(client) or "mcp"
        if actor.is_person or actor.name == actor.host:
            # Nobody named this server's agent. A client's own name can carry no role.
            actor = named(self._project, host) if client in _HOSTS else Actor(host)
            actor = actor._replace(session_id=self._started_as.session_id)
        # The session in the environment is out of date once the person has begun another.
        session, subagent = (call.session_id, call.subagent_id) if call else (actor.session_id, "")
        return actor._replace(host=host, session_id=session, subagent_id=subagent)


def _client(context: Context) -> str:
    params = context.session.client_params
    return params.client_info.name if params else ""


def _agent_name(given: str) -> str:
    name = one_line(given)[:100].strip()
    return name if name.isprintable() and name.casefold() not in (USER, SYSTEM.name) else ""


def serve(project: Project, actor: Actor, hook: stdio.Hook) -> None:
    with contextlib.closing(DeskPool()) as desks:
        try:
            anyio.run(stdio.run, build_server(LocalCallers(project, actor, desks)), hook)
        except* BrokenPipeError:
            pass  # The client has gone, as Codex does when it tires of a slow start.
