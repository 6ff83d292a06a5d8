"""Listens on a port and runs the application."""

import asyncio
import contextlib
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable
from types import FrameType

import uvicorn
from starlette.types import ASGIApp

from byway.core.errors import InvalidInput, Refused
from byway.core.text import plural
from byway.inbox.desk import Desk
from byway.project.options.web import PORT, TOKEN
from byway.runtime.projects import Projects
from byway.web.api.running import stops
from byway.web.app import create_app
from byway.web.local import LocalAccess, local_site
from byway.web.routing import running_work

LOOPBACK = "127.0.0.1"
_HIGHEST_PORT = 65535


def serve(
    desk: Desk,
    say: Callable[[str], None],
    *,
    port: int | None = None,
    browser: bool = True,
    projects: Projects | None = None,
) -> None:
    """Serve the desk's inbox, or `projects`, until interrupted. A busy default port is skipped."""
    project = desk.project
    access = LocalAccess(project, desk.actor, projects)
    served = plural(len(projects.known()), "project") if projects else project.root.name
    with _local_socket(port, project.settings.get(PORT)) as listener:
        link = f"http://{LOOPBACK}:{listener.getsockname()[1]}/login?code={access.new_code()}"
        token = f"the setting {TOKEN.name}" if project.settings.get(TOKEN) else access.token
        with local_site(project, access) as site:
            app = create_app(site)
            say(f"Byway is serving {served}. Ctrl-C stops it.\n")
            say(f"  Sign in (works once)  {link}\n  API token             {token}\n")
            if not desk.actor.is_person:
                say(f"The page acts as {desk.actor.name}. To decide: byway --as user serve\n")
            if browser and _has_screen():
                threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
            run(app, listener)


def _has_screen() -> bool:
    """Without one, a text browser would take over the terminal and use up the link."""
    signs = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER", "WSL_DISTRO_NAME")
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, signs))


def _local_socket(port: int | None, preferred: int) -> socket.socket:
    if port is not None:
        return listen(LOOPBACK, port)
    try:
        return listen(LOOPBACK, preferred)
    except Refused:
        return listen(LOOPBACK, 0)


def listen(host: str, port: int) -> socket.socket:
    """Connections queue from here on, so an address can be printed before the server runs."""
    if not 0 <= port <= _HIGHEST_PORT:
        raise InvalidInput(f"{port} is not a port.", f"Use a number up to {_HIGHEST_PORT}.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        reason = str(error.strerror).partition(" (while attempting")[0].rstrip(".")
        raise Refused(
            f"Cannot listen on {host} port {port}: {reason}.", "Choose another with --port."
        ) from None
    # asyncio leaves this off for a socket made here, which would delay each reply by 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        if not (self.should_exit and stops):
            super().handle_exit(sig, frame)
            return
        for event in list(stops.values()):
            event.set()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        own = [
            task for task in running_work.copy() if task.get_loop() is asyncio.get_running_loop()
        ]
        if own or stops:
            print("Waiting for work to finish. Another Ctrl-C stops a command.", file=sys.stderr)
        await super().shutdown(sockets)
        # Even one whose page was closed: its command would otherwise run on unrecorded.
        await asyncio.gather(*own)


def make_server(app: ASGIApp) -> uvicorn.Server:
    # No access log: it would hold login codes.
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, server_header=False, ws="none"
    )
    return _Server(config)


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Until Ctrl-C, which lets a running action finish first."""
    with contextlib.suppress(KeyboardInterrupt):
        make_server(app).run([listener])
