"""Declares routes, and runs each handler in a worker thread with a desk of its own."""

import asyncio
import importlib
import pkgutil
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, TypeVar

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from byway.core.errors import InvalidInput, NotFound, NotPermitted
from byway.web.call import Call, Report
from byway.web.problems import describe, error_response, json_response, json_text
from byway.web.site import Caller, Site

NDJSON = "application/x-ndjson"
Handler = TypeVar("Handler", bound=Callable[[Call], Any])
# Streamed work, which outlives its request if the caller leaves.
running_work: set[asyncio.Task[None]] = set()


@dataclass(frozen=True)
class Endpoint:
    """`query`, `body` and `returns` are the types that the OpenAPI document shows."""

    method: str
    path: str
    handler: Callable[[Call], Any]
    query: Any = None
    body: Any = None
    returns: Any = None
    streams: bool = False
    needs_checkout: bool = False


class Routes(list[Endpoint]):
    """A module's endpoints. A handler returns a response, or a value to send as JSON."""

    def get(self, path: str, **details: Any) -> Callable[[Handler], Handler]:
        return self.on("GET", path, **details)

    def post(self, path: str, **details: Any) -> Callable[[Handler], Handler]:
        return self.on("POST", path, **details)

    def on(self, method: str, path: str, **details: Any) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            self.append(Endpoint(method, path, handler, **details))
            return handler

        return register


def modules_of(package: str) -> Iterator[ModuleType]:
    for found in pkgutil.iter_modules(importlib.import_module(package).__path__):
        yield importlib.import_module(f"{package}.{found.name}")


def endpoints_of(package: str) -> list[Endpoint]:
    return [each for module in modules_of(package) for each in getattr(module, "routes", ())]


def to_routes(site: Site, endpoints: Sequence[Endpoint]) -> list[Route]:
    paths: dict[str, dict[str, Endpoint]] = {}
    for endpoint in endpoints:
        paths.setdefault(endpoint.path, {})[endpoint.method] = endpoint
    return [_route(site, path, methods) for path, methods in paths.items()]


def _route(site: Site, path: str, methods: dict[str, Endpoint]) -> Route:
    async def respond(request: Request) -> Response:
        endpoint = methods["GET" if request.method == "HEAD" else request.method]
        content = await request.body()

        def work(report: Report) -> Any:
            return _handle(site, endpoint, request, content, report)

        if endpoint.streams and NDJSON in request.headers.get("accept", ""):
            return StreamingResponse(_stream(work), media_type=NDJSON)
        try:
            result = await run_in_threadpool(work, lambda event: None)
        except Exception as error:
            return error_response(request, error)
        return result if isinstance(result, Response) else json_response(result)

    return Route(path, respond, methods=list(methods))


def _handle(
    site: Site, endpoint: Endpoint, request: Request, content: bytes, report: Report
) -> Any:
    caller: Caller = request.state.caller
    project = chosen_project(request, caller)
    with site.desks.open(caller.actor, project) as desk:
        if endpoint.needs_checkout and not desk.has_checkout:
            raise NotPermitted(
                "This server has no checkout: it reads no files and runs nothing.",
                "Do this with `byway` in a checkout of the project.",
            )
        return endpoint.handler(Call(request, site, caller, project, desk, content, report))


def chosen_project(request: Request, caller: Caller) -> str:
    asked = request.query_params.get("project")
    if not asked and len(caller.projects) > 1 and request.method not in ("GET", "HEAD"):
        raise InvalidInput("You can see several projects.", "Name one with ?project=ID.")
    project = asked or next(iter(caller.projects), "")
    if project not in caller.projects:
        raise NotFound("You can see no such project.", "GET /api/projects lists yours.")
    return project


async def _stream(work: Callable[[Report], Any]) -> AsyncIterator[str]:
    """Lines of progress, then the result or the error. The work outlasts a caller who leaves."""
    loop = asyncio.get_running_loop()
    events: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
    listening = True

    def report(event: dict[str, Any]) -> None:
        if listening:
            loop.call_soon_threadsafe(events.put_nowait, event)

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
