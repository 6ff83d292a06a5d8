"""Has an agent do one task through the Agent Client Protocol, and prints what it does as events.

It is a process of its own, so that it is timed, stopped and followed like any other agent:
`python -m byway.building.acp MODE PROMPT COMMAND...`, in the worktree.
"""

import asyncio
import json
import os
import shutil
import sys
from pathlib import Path
from typing import Any, cast

from acp import PROTOCOL_VERSION, RequestError, schema, spawn_agent_process
from acp.client.connection import ClientSideConnection
from acp.interfaces import Client

from byway.actions.paths import confine
from byway.core.errors import BywayError, Refused
from byway.project.options.execution import ACP_COMMAND, ACP_MODE

NO_MODE = "none"
# Under these names, agents ask before they run a command. Several start in a mode that does not.
_ASKING_MODES = ("default", "read-only")
_FILE_WORK = ("read", "search", "edit", "delete", "move")
_LONGEST_MESSAGE = 64 * 1024 * 1024


class _Reviewer:
    """Allows work on the worktree's files and nothing else: a model wrote the task's text."""

    def __init__(self) -> None:
        self._words = ""
        self._calls: dict[str, dict[str, Any]] = {}

    async def session_update(self, session_id: str, update: object, **_: Any) -> None:
        if isinstance(update, schema.AgentMessageChunk):
            self._words += getattr(update.content, "text", "")
        elif isinstance(update, schema.ToolCallStart | schema.ToolCallProgress):
            self._note(update)

    async def request_permission(
        self,
        session_id: str,
        tool_call: schema.ToolCallUpdate,
        options: list[schema.PermissionOption],
        **_: Any,
    ) -> schema.RequestPermissionResponse:
        call = self._note(tool_call)
        wanted = "allow_once" if _is_file_work(call) else "reject_once"
        if wanted == "reject_once":
            _tell(did=f"Not allowed: {call.get('title', 'a tool call')}")
        for option in options:
            if option.kind == wanted:
                chosen = schema.AllowedOutcome(outcome="selected", option_id=option.option_id)
                return schema.RequestPermissionResponse(outcome=chosen)
        return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))

    def end_sentence(self) -> None:
        if self._words:
            _tell(said=self._words)
        self._words = ""

    def _note(
        self, news: schema.ToolCallStart | schema.ToolCallProgress | schema.ToolCallUpdate
    ) -> dict[str, Any]:
        """Each message about a call gives only what has changed."""
        self.end_sentence()
        call = self._calls.setdefault(news.tool_call_id, {})
        call |= news.model_dump(exclude_none=True)
        if news.status == "completed":
            _tell(did=call.get("title", ""))
        return call


def _is_file_work(call: dict[str, Any]) -> bool:
    places = [*call.get("locations", ()), *call.get("content", ())]
    paths = [place["path"] for place in places if "path" in place]
    try:
        for path in paths:
            if call.get("kind") not in ("read", "search") or Path(path) != Path.cwd():
                confine(Path.cwd(), path)
    except Refused:
        return False
    return bool(paths) and call.get("kind") in _FILE_WORK


async def _set_mode(
    agent: ClientSideConnection, session: schema.NewSessionResponse, wanted: str
) -> None:
    """An agent offers its modes as such, or as one of the session's options."""
    option, offered = None, [m.id for m in session.modes.available_modes] if session.modes else []
    for each in () if offered else session.config_options or ():
        if isinstance(each, schema.SessionConfigOptionSelect) and each.category == "mode":
            groups = [getattr(entry, "options", [entry]) for entry in each.options]
            option, offered = each.id, [choice.value for group in groups for choice in group]
    mode = next((name for name in ([wanted] if wanted else _ASKING_MODES) if name in offered), "")
    if mode and option:
        await agent.set_config_option(option, session.session_id, mode)
    elif mode:
        await agent.set_session_mode(session.session_id, mode)
    elif offered:
        raise Refused(f"Set {ACP_MODE.name} to one of its modes: {', '.join(offered)}.")
    elif wanted != NO_MODE:
        raise Refused(
            "It has no permission modes, so it may run commands unasked. "
            f"To allow that, set {ACP_MODE.name} to {NO_MODE}."
        )


async def _converse(mode: str, task: str, program: str, *arguments: str) -> None:
    reviewer = _Reviewer()
    async with spawn_agent_process(
        cast("Client", reviewer),  # it announces no capability, so the rest is never called
        shutil.which(program) or program,
        *arguments,
        env=os.environ,
        transport_kwargs={"limit": _LONGEST_MESSAGE},
    ) as (agent, _):
        await agent.initialize(PROTOCOL_VERSION)
        session = await agent.new_session(os.getcwd(), mcp_servers=[])
        await _set_mode(agent, session, mode)
        text = schema.TextContentBlock(type="text", text=task)
        reply = await agent.prompt(session.session_id, [text])
    reviewer.end_sentence()
    if reply.stop_reason != "end_turn":
        raise Refused(f"It stopped early: {reply.stop_reason.replace('_', ' ')}.")


def _tell(**event: str) -> None:
    print(json.dumps(event), flush=True)


if __name__ == "__main__":
    try:
        asyncio.run(_converse(*sys.argv[1:]))
    except BywayError as error:
        sys.exit(error.cause)
    except RequestError as error:
        sys.exit(f"{error} {json.dumps(error.data) if error.data else ''}")
    except OSError as error:
        sys.exit(f"It did not answer by the protocol: {error}. Check {ACP_COMMAND.name}.")
