"""Runs a server on standard input and output, and sees to two things that the SDK cannot."""

from collections.abc import Callable
from typing import Any

import anyio
import anyio.to_thread
import mcp_types as types
from anyio.abc import TaskGroup
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from byway.hosts.events import HOOK_TOOL

# From a call's arguments and `_meta`: the reply, and what to do if the host does not take it.
Hook = Callable[[dict[str, Any], dict[str, Any]], tuple[str, Callable[[], None]]]

_RECENT_CALLS = 256


class HookCalls:
    """A host that stops waiting cancels the call. The SDK ignores that once it has replied."""

    def __init__(self, hook: Hook) -> None:
        self._hook = hook
        self._running: set[object] = set()
        self._answered: dict[object, Callable[[], None]] = {}

    def begin(self, identifier: object) -> None:
        self._running.add(identifier)

    async def answer(self, request: types.JSONRPCRequest, writing: Any) -> None:
        given = ((request.params or {}).get(name) for name in ("arguments", "_meta"))
        arguments, meta = (value if isinstance(value, dict) else {} for value in given)
        text, give_back = await anyio.to_thread.run_sync(self._hook, arguments, meta)
        if request.id not in self._running:
            await anyio.to_thread.run_sync(give_back)
            return
        self._running.remove(request.id)
        self._answered[request.id] = give_back
        if len(self._answered) > _RECENT_CALLS:
            del self._answered[next(iter(self._answered))]
        result = {"resultType": "complete", "content": [{"type": "text", "text": text}]}
        reply = types.JSONRPCResponse(jsonrpc="2.0", id=request.id, result=result)
        await writing.send(SessionMessage(reply))

    async def cancel(self, identifier: object) -> None:
        self._running.discard(identifier)
        if give_back := self._answered.pop(identifier, None):
            await anyio.to_thread.run_sync(give_back)

    def abandon(self) -> None:
        self._running.clear()


async def run(server: Server[Any], hook: Hook) -> None:
    hooks = HookCalls(hook)
    forward, received = anyio.create_memory_object_stream[Any]()
    async with stdio_server() as (reading, writing), anyio.create_task_group() as tasks:
        tasks.start_soon(server.run, received, writing, server.create_initialization_options())
        async with reading, forward:
            async for item in reading:
                match getattr(item, "message", None):
                    case types.JSONRPCRequest(method="server/discover"):
                        await writing.send(await _answer_apart(server, item, tasks))
                        continue
                    case types.JSONRPCRequest(method="tools/call", params={"name": name}) as call:
                        if name == HOOK_TOOL:
                            hooks.begin(call.id)
                            tasks.start_soon(hooks.answer, call, writing)
                            continue
                    case types.JSONRPCNotification(
                        method="notifications/cancelled", params={"requestId": int(at) | str(at)}
                    ):
                        await hooks.cancel(at)
                await forward.send(item)
            hooks.abandon()


async def _answer_apart(server: Server[Any], request: object, tasks: TaskGroup) -> SessionMessage:
    """On a connection of its own, since the SDK holds a connection to its first protocol version.

    A client that tires of waiting for this answer sends `initialize`, of an older version.
    """
    ask, asked = anyio.create_memory_object_stream[Any](1)
    answer, answered = anyio.create_memory_object_stream[SessionMessage](1)
    tasks.start_soon(server.run, asked, answer, server.create_initialization_options())
    with ask, answered:
        await ask.send(request)
        return await answered.receive()
