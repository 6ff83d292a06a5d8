"""Declares routes, and runs each handler in a worker thread with a desk of its own."""

import asyncio
import contextlib
import functools
import importlib
import pkgutil
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar, get_type_hints

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from byway.core.errors import InvalidInput, NotFound, NotPermitted
from byway.inbox import lookup
from byway.inbox.desk import Desk
from byway.inbox.review.overview import Overview
from byway.runtime import upkeep
from byway.web.call import Call, Report
from byway.web.problems import describe, error_response, json_response, json_text
from byway.web.site import Caller, Site

ITEM = "/api/suggestions/{id}"
NDJSON = "application/x-ndjson"
Handler = TypeVar("Handler", bound=Callable[..., Any])
MOST_UNREAD = 200  # events, each up to a pipe's 64 KB
_LEFT_OUT = {"output": "\n[... output left out, as it came faster than it was read ...]\n"}
# Streamed work, which outlives its request if the caller leaves.
running_work: set[asyncio.Task[None]] = set()


@dataclass(frozen=True)
class Endpoint:
    """The handler's annotations say what it takes and gives, and make the OpenAPI document.

    After the call come the parts of the path, then `query` and `body` as structs. A handler that
    checks its own body names the type in `takes`. It returns a response, or a value for JSON.
    It works on one project: the one named, or else that of the item `{id}`. Only a handler that
    `spans` projects has to know of others, which it finds in `call.view`.
    """

    method: str
    path: str
    handler: Callable[..., Any]
    takes: Any = None
    streams: bool = False
    files: bool = False
    needs_checkout: bool = False
    spans: bool = False

    @functools.cached_property
    def types(self) -> dict[str, Any]:
        return get_type_hints(self.handler)

    def answer(self, call: Call) -> Any:
        if self.needs_checkout and not call.desk.has_checkout:
            raise NotPermitted(
                "This server has no checkout: it reads no files and runs nothing.",
                "Do this with `byway` in a checkout of the project.",
            )
        readers = {"query": call.query, "body": call.body}
        given = {name: readers[name](self.types[name]) for name in readers if name in self.types}
        result = self.handler(call, *call.request.path_params.values(), **given)
        return result if isinstance(result, Response) else msgspec.to_builtins(result)


class Routes(list[Endpoint]):
    """A module's endpoints."""

    def get(self, path: str, **details: Any) -> Callable[[Handler], Handler]:
        return self._on("GET", path, details)

    def post(self, path: str, **details: Any) -> Callable[[Handler], Handler]:
        return self._on("POST", path, details)

    def _on(self, method: str, path: str, details: dict[str, Any]) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            self.append(Endpoint(method, path, handler, **details))
            return handler

        return register


def endpoints_of(package: str) -> list[Endpoint]:
    found = pkgutil.iter_modules(importlib.import_module(package).__path__, f"{package}.")
    return [each for module in found for each in importlib.import_module(module.name).routes]


def all_routes(site: Site) -> list[Route]:
    paths: dict[str, dict[str, Endpoint]] = {}
    for endpoint in (*endpoints_of("byway.web.pages"), *endpoints_of("byway.web.api")):
        paths.setdefault(endpoint.path, {})[endpoint.method] = endpoint
    return [_route(site, path, methods) for path, methods in paths.items()]


def _route(site: Site, path: str, methods: dict[str, Endpoint]) -> Route:
    async def respond(request: Request) -> Response:
        endpoint = methods["GET" if request.method == "HEAD" else request.method]
        content = await request.body()

        def work(report: Report) -> Any:
            with _opened(site, request, endpoint) as (project, desk, view):
                caller = request.state.caller
                return endpoint.answer(Call(request, caller, project, desk, view, content, report))

        if endpoint.streams and NDJSON in request.headers.get("accept", ""):
            return StreamingResponse(stream(work), media_type=NDJSON)
        try:
            result = await run_in_threadpool(work, lambda event: None)
        except Exception as error:
            return error_response(request, error)
        return result if isinstance(result, Response) else json_response(result)

    return Route(path, respond, methods=list(methods))


@contextlib.contextmanager
def _opened(
    site: Site, request: Request, endpoint: Endpoint
) -> Iterator[tuple[str, Desk, Overview]]:
    caller: Caller = request.state.caller
    named = request.query_params.get("project")
    if site.projects and caller.sees_all and endpoint.spans and not named:
        with site.open_desk(caller.actor, "") as desk, site.projects.overview(caller.actor) as view:
            yield "", desk, view
        return
    project = _project_of_item(site, request)
    if not (project or named) and _has_no_default(site, caller):
        raise InvalidInput("This is about one project.", "Name it with ?project=NAME.")
    project = project or chosen_project(request, caller)
    with site.open_desk(caller.actor, project) as desk, upkeep.around(desk, quick=endpoint.files):
        yield project, desk, Overview.of(desk)


def _has_no_default(site: Site, caller: Caller) -> bool:
    """The only project that is known so far need not be the one in which an agent works."""
    if site.projects is None:
        return False
    return len(caller.projects) > 1 or (site.projects.seen_from_outside and not caller.sees_all)


def _project_of_item(site: Site, request: Request) -> str | None:
    """A link to an item need not name its project, as its sender may have only the one."""
    caller, item = request.state.caller, request.path_params.get("id")
    has_choice = len(caller.projects) > 1 or _has_no_default(site, caller)
    unsettled = has_choice and not request.query_params.get("project")
    if item and unsettled and site.projects:
        return site.projects.holder(caller.actor, item).id
    if not (item and unsettled and request.method in ("GET", "HEAD")):
        return None
    holders = []
    for project in caller.projects:
        with site.open_desk(caller.actor, project) as desk, contextlib.suppress(NotFound):
            lookup.find(desk, item)
            holders.append(project)
    if len(holders) > 1:
        raise InvalidInput("Several of your projects have such an item.", "Add ?project=ID.")
    return next(iter(holders), None)


def chosen_project(request: Request, caller: Caller) -> str:
    asked = request.query_params.get("project")
    if not asked and len(caller.projects) > 1 and request.method not in ("GET", "HEAD"):
        raise InvalidInput("You can see several projects.", "Name one with ?project=ID.")
    project = asked or next(iter(caller.projects), "")
    if project not in caller.projects and list(caller.projects.values()).count(project) == 1:
        project = next(key for key, name in caller.projects.items() if name == project)
    if project not in caller.projects:
        raise NotFound("You can see no such project.", "GET /api/projects lists yours.")
    return project


async def stream(work: Callable[[Report], Any]) -> AsyncIterator[str]:
    """Lines of progress, then the result or the error. The work outlasts a caller who leaves."""
    loop = asyncio.get_running_loop()
    events: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
    listening, skipping = True, False

    def enqueue(event: dict[str, Any]) -> None:
        nonlocal skipping
        behind = "output" in event and events.qsize() >= MOST_UNREAD
        if not (behind and skipping):
            events.put_nowait(_LEFT_OUT if behind else event)
        skipping = behind

    def report(event: dict[str, Any]) -> None:
        if listening:
            loop.call_soon_threadsafe(enqueue, event)

    def run() -> None:
        try:
            report({"result": work(report)})
        except Exception as error:
            report({"error": describe(error)[1]})

    task = asyncio.create_task(run_in_threadpool(run))
    running_work.add(task)
    task.add_done_callback(running_work.discard)
    try:
        while True:
            event = await events.get()
            yield json_text(event)
            if "result" in event or "error" in event:
                return
    finally:
        listening = False
