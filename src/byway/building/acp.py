"""Has an agent do one task through the Agent Client Protocol, and prints what it does as events.

It is a process of its own, so that it is timed, stopped and followed like any other agent:
`python -m byway.building.acp MODE PROMPT COMMAND...`, in the worktree.
"""

import asyncio
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import IO, Any, cast

from acp import PROTOCOL_VERSION, RequestError, schema, spawn_agent_process
from acp.client.connection import ClientSideConnection
from acp.interfaces import Client

from byway.actions.paths import confine
from byway.core.errors import BywayError, Refused
from byway.core.text import decode
from byway.project.options.execution import ACP_COMMAND, ACP_MODE

NO_MODE = "none"
# Under these names, agents ask before they run a command. Several start in a mode that does not.
_ASKING_MODES = ("default", "read-only")
_FILE_WORK = ("read", "search", "edit", "delete", "move")
_MOST_TURNS = 4
_LOG_SHOWN = 4000
_CARRY_ON = (
    "That was refused: here you can only read and edit this worktree's files. "
    "Finish the task that way, and end with your summary."
)
_LONGEST_MESSAGE = 64 * 1024 * 1024


class _Reviewer:
    """Allows work on the worktree's files and nothing else: a model wrote the task's text."""

    def __init__(self) -> None:
        self.refused_last = False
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
        self.refused_last = wanted == "reject_once"
        if self.refused_last:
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


async def _converse(log: IO[bytes], mode: str, task: str, program: str, *arguments: str) -> None:
    reviewer = _Reviewer()
    async with spawn_agent_process(
        cast("Client", reviewer),  # it announces no capability, so the rest is never called
        shutil.which(program) or program,
        *arguments,
        env=os.environ,
        transport_kwargs={"limit": _LONGEST_MESSAGE, "stderr": log.fileno()},
    ) as (agent, _):
        await agent.initialize(PROTOCOL_VERSION)
        session = await agent.new_session(os.getcwd(), mcp_servers=[])
        await _set_mode(agent, session, mode)
        for text in [task, *[_CARRY_ON] * (_MOST_TURNS - 1)]:
            reviewer.refused_last = False
            block = schema.TextContentBlock(type="text", text=text)
            reply = await agent.prompt(session.session_id, [block])
            reviewer.end_sentence()
            if not reviewer.refused_last:  # some agents end their turn at a refusal
                break
        else:
            raise Refused("It kept asking for more than the worktree's files.")
    if reply.stop_reason != "end_turn":
        raise Refused(f"It stopped early: {reply.stop_reason.replace('_', ' ')}.")


def _tell(**event: str) -> None:
    print(json.dumps(event), flush=True)


def _attempt(log: IO[bytes]) -> str:
    """What went wrong, if anything."""
    try:
        asyncio.run(_converse(log, *sys.argv[1:]))
    except BywayError as error:
        return error.cause
    except RequestError as error:
        return f"{error} {json.dumps(error.data) if error.data else ''}"
    except OSError as error:
        return f"It did not answer by the protocol: {error}. Check {ACP_COMMAND.name}."
    return ""


if __name__ == "__main__":
    with tempfile.TemporaryFile() as agents_log:  # it is noise, unless something fails
        if fault := _attempt(agents_log):
            agents_log.seek(0)
            sys.exit(f"{decode(agents_log.read())[-_LOG_SHOWN:]}\n{fault}")
