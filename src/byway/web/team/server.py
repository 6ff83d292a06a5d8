"""Runs one replica of the shared server, on desks with a store and no checkout."""

import functools
import os
import socket
from collections.abc import Callable

from starlette.applications import Starlette

from byway.core.actors import Actor, require_person
from byway.core.errors import Refused
from byway.inbox.admin import tokens
from byway.inbox.desk import Desk
from byway.project.locate import Location
from byway.project.options.teams import REQUESTS_PER_MINUTE
from byway.project.options.web import ALLOWED_HOSTS, PORT
from byway.project.project import Project
from byway.project.settings import Settings
from byway.store.opening import open_driver
from byway.store.store import Store
from byway.web import server
from byway.web.app import create_app
from byway.web.site import LOOPBACK_HOSTS, Site
from byway.web.team.access import RateLimit, TokenAccess
from byway.web.team.mcp_route import PATH, McpRoute

_EVERY_ADDRESS = ("0.0.0.0", "::")


def serve(desk: Desk, say: Callable[[str], None], host: str, port: int | None) -> None:
    require_person(desk.actor, "start the shared server")
    project, store = desk.project, desk.store.location
    if all(token["revoked_at"] for token in tokens.listed(desk)[0]):
        raise Refused(
            f"A server on {host} lets callers in by token, and {store} has none.",
            "Create one with `byway token create NAME --role user`.",
        )
    name = socket.gethostname() if host in _EVERY_ADDRESS else host
    app = _shared_app(without_checkout(project), name)
    with server.listen(host, project.settings.get(PORT) if port is None else port) as listener:
        address = f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}"
        say(f"Byway is serving {store} to holders of a token. Ctrl-C stops it.\n")
        say(f"  Inbox and API  {address}\n  MCP            {address}{PATH}\n")
        if host not in LOOPBACK_HOSTS:
            say(f"This is plain HTTP. Put a TLS proxy in front; name it in {ALLOWED_HOSTS.name}.")
        server.run(app, listener)


def _shared_app(project: Project, host: str) -> Starlette:
    access = TokenAccess(project, RateLimit(project.settings.get(REQUESTS_PER_MINUTE)))
    site = Site.configured(project, access, functools.partial(ServerDesk.of, project), host)
    mcp = McpRoute(site)
    return create_app(site, routes=[mcp.route], lifespan=mcp.lifespan)


class ServerDesk(Desk):
    has_checkout = False

    @classmethod
    def of(cls, server: Project, actor: Actor, project_id: str) -> Desk:
        return cls(server, Store(open_driver(server, project_id)), actor)


def without_checkout(started_in: Project) -> Project:
    """The operator's store and settings, rooted at a path that can hold no file.

    Whatever a request leads to, then, it cannot reach the folder where the server was started.
    """
    nowhere = os.path.join(os.path.abspath(os.devnull), "no-checkout")
    project = Project(Location(nowhere, False, nowhere, started_in.store_location), {})
    own_files = [file for file in started_in.settings.files if file.trusted]
    project.settings = Settings(own_files, started_in.environ)
    return project
