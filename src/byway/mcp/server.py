"""Serves the tools over any MCP transport. Whoever builds it says how a call gets its desk."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, NamedTuple

import anyio.to_thread
import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from byway import __version__
from byway.core import jsontext
from byway.core.errors import BywayError, InvalidInput, NotPermitted
from byway.core.text import printable_json
from byway.hosts.table import HOSTS
from byway.inbox.desk import Desk
from byway.mcp import catalogue, tools
from byway.runtime import upkeep

if TYPE_CHECKING:
    from byway.mcp.responding import Confirmation

Context = ServerRequestContext[Any]
Result = types.CallToolResult | types.InputRequiredResult

# A required field, because a host may accept an empty form without showing it.
_CONFIRM_FORM: Any = {
    "type": "object",
    "properties": {"confirm": {"type": "boolean", "title": "This is my decision"}},
    "required": ["confirm"],
}
_ADDED_BY_HOSTS = {name for host in HOSTS for name in host.added_arguments}


class Caller(NamedTuple):
    """`author` is the name on what the caller files, where that is not the actor's own."""

    desk: Desk
    author: str = ""


Callers = Callable[[Context], AbstractContextManager[Caller]]


def build_server(callers: Callers, *, may_ask_person: bool = True) -> Server[Any]:
    """`callers` is entered in a worker thread, once for each call.

    Turn `may_ask_person` off wherever the client is not trusted to speak for the person.
    """
    listing = types.ListToolsResult.model_validate({"tools": catalogue.TOOLS})

    async def list_tools(_: Context, __: object) -> types.ListToolsResult:
        return listing

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> Result:
        try:
            return await _call(callers, context, params, may_ask_person and _can_ask(context))
        except BywayError as error:
            return _text(str(error), is_error=True)

    return Server(
        "byway",
        version=__version__,
        instructions=catalogue.INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


async def _call(
    callers: Callers, context: Context, params: types.CallToolRequestParams, can_ask: bool
) -> Result:
    def run(replies: dict[str, Any]) -> "dict[str, Any] | Confirmation":
        confirmed = {key for key, reply in replies.items() if _is_yes(reply)}
        files = params.name in ("add", "ask")
        with callers(context) as caller, upkeep.around(caller.desk, quick=files):
            given = (params.arguments or {}).items()
            arguments = {name: value for name, value in given if name not in _ADDED_BY_HOSTS}
            return _dispatch(caller, params.name, arguments, confirmed)

    replies: dict[str, Any] = dict(params.input_responses or {}) if can_ask else {}
    while not isinstance(outcome := await anyio.to_thread.run_sync(run, replies), dict):
        if not can_ask or outcome.key in replies:
            why = "they did not confirm" if can_ask else "they cannot be asked from here"
            raise NotPermitted(f"Nothing was done: the user decides, and {why}.", outcome.remedy)
        if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
            # From 2026 on, the client asks and then repeats the call with the reply.
            form = types.ElicitRequestFormParams(
                message=outcome.message, requested_schema=_CONFIRM_FORM
            )
            requests: Any = {outcome.key: types.ElicitRequest(params=form)}
            return types.InputRequiredResult(input_requests=requests)
        replies[outcome.key] = await _ask_now(context, outcome)
    return _text(printable_json(jsontext.dumps(outcome)))


def _dispatch(
    caller: Caller, name: str, arguments: dict[str, Any], confirmed: set[str]
) -> "dict[str, Any] | Confirmation":
    match name:
        case "add":
            return tools.add(caller.desk, arguments, caller.author)
        case "ask":
            return tools.ask(caller.desk, arguments, caller.author)
        case "list":
            return tools.list_items(caller.desk, arguments)
        case "get":
            return tools.get(caller.desk, arguments)
        case "respond":
            from byway.mcp import responding  # Its imports would hold up the handshake.

            return responding.respond_to(caller.desk, arguments, confirmed)
    known = ", ".join(tool["name"] for tool in catalogue.TOOLS)
    raise InvalidInput(f"There is no tool {name[:40]!r}.", f"The tools are {known}.")


def _can_ask(context: Context) -> bool:
    capabilities = context.session.client_capabilities
    offered = capabilities.elicitation if capabilities else None
    return offered is not None and (offered.form is not None or offered.url is None)


async def _ask_now(context: Context, question: "Confirmation") -> types.ElicitResult | None:
    try:
        return await context.session.elicit_form(
            question.message, _CONFIRM_FORM, context.request_id
        )
    except MCPError:
        return None


def _is_yes(reply: object) -> bool:
    if not isinstance(reply, types.ElicitResult):
        return False
    return reply.action == "accept" and (reply.content or {}).get("confirm") is True


def _text(text: str, is_error: bool = False) -> types.CallToolResult:
    content = types.TextContent(type="text", text=text.encode("utf-8", "replace").decode())
    return types.CallToolResult(content=[content], is_error=is_error)
