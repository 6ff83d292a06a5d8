"""The hook inside the MCP server, which a host calls for tool events to save starting Python."""

import contextlib
import os
import traceback
from collections.abc import Callable
from typing import Any

from byway.hooks import guard
from byway.hooks.respond import respond
from byway.hosts.table import BY_NAME


def answer(arguments: dict[str, Any], meta: dict[str, Any]) -> tuple[str, Callable[[], None]]:
    """What `byway-hook` would print, and a way to give back what that used up. Neither raises."""
    undo: list[Callable[[], None]] = []

    def give_back() -> None:
        for step in undo:
            with contextlib.suppress(Exception):
                step()

    try:
        host = BY_NAME.get(str(arguments.get("host")))
        event = host.warm_event(arguments, meta, os.environ) if host else None
        if event is None:
            return "", give_back
        undo = event.if_unheard
        # Context given before a call reaches the model only with its result, so it can wait.
        reply = guard.check(event) if event.name == "PreToolUse" else respond(event)
        return event.render(reply), give_back
    except Exception:
        traceback.print_exc()  # Hosts keep a server's standard error.
        give_back()
        return "", lambda: None
