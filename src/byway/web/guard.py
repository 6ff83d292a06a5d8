"""Stands before every route and mount. What is not listed as public needs a caller."""

from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from byway.core.text import decode_exactly
from byway.web import sessions
from byway.web.problems import HttpError, error_response
from byway.web.site import Caller, Site

PUBLIC_PATHS = ("/login", "/logout", "/health")
STATIC = "/static"
_LONGEST_QUERY = 16_000
_READING = ("GET", "HEAD")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # under no-referrer a form's Origin would be "null"
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guard:
    """Leaves the `Caller` in `request.state.caller`."""

    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app = app
        self._site = site
        self._hosts = {_host_name(host) or host.lower() for host in site.hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        if scope["type"] != "http":
            await send({"type": "websocket.close"})
            return
        request = Request(scope, receive)
        send = _hardened(send, static=_is_static(scope["path"]))
        try:
            body = await self._admit(request)
        except ClientDisconnect:
            return
        except Exception as error:
            await error_response(request, error)(scope, receive, send)
        else:
            await self._app(scope, _replaying(body, receive), send)

    async def _admit(self, request: Request) -> bytes:
        if _host_name(request.headers.get("host", "")) not in self._hosts:
            raise HttpError(
                400,
                "unknown_host",
                "This server does not answer to that host name.",
                "Use the address that it printed, or add the name to web.allowed_hosts.",
            )
        if len(request.scope["query_string"]) > _LONGEST_QUERY:
            cause = f"The query string is longer than {_LONGEST_QUERY:,} bytes."
            raise HttpError(414, "too_large", cause, "Use fewer filters at a time.")
        writes, path = request.method not in _READING, request.scope["path"]
        if writes and _from_elsewhere(request):
            raise _cross_origin()
        if path not in PUBLIC_PATHS and not _is_static(path):
            request.state.caller = await run_in_threadpool(self._identify, request)
            if writes and "authorization" not in request.headers:
                self._require_own_page(request)
        return await self._read_body(request)

    def _require_own_page(self, request: Request) -> None:
        if "origin" not in request.headers:  # a browser names the origin of every write
            raise _cross_origin()
        if not sessions.has_key(request):
            raise not_signed_in("To change anything, sign in again.", self._site)

    def _identify(self, request: Request) -> Caller:
        access, caller = self._site.access, None
        if "authorization" in request.headers:
            scheme, _, token = request.headers["authorization"].partition(" ")
            if scheme.lower() == "bearer":
                caller = access.bearer(token.strip(), _actor_named(request))
        elif cookie := sessions.cookie_of(request):
            caller = access.session(cookie)
        if caller is None:
            raise not_signed_in("You are not signed in.", self._site)
        return caller

    async def _read_body(self, request: Request) -> bytes:
        limit = self._site.max_body
        too_large = HttpError(
            413,
            "too_large",
            f"The request is larger than the limit of {limit:,} bytes.",
            "Send less at a time, or raise web.max_body_bytes.",
        )
        if int(request.headers.get("content-length", 0)) > limit:
            raise too_large
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise too_large
        return bytes(body)


def not_signed_in(cause: str, site: Site) -> HttpError:
    return HttpError(401, "not_signed_in", cause, site.access.hint, {"WWW-Authenticate": "Bearer"})


def _actor_named(request: Request) -> str | None:
    name = request.headers.get("byway-actor")
    # Starlette gives a header as one character for each of its bytes.
    return name and decode_exactly(name.encode("latin-1"), "The Byway-Actor header")


def _cross_origin() -> HttpError:
    return HttpError(
        403,
        "cross_origin",
        "Changes are taken only from this server's own pages.",
        "From a program, send a bearer token and no Origin header.",
    )


def _is_static(path: str) -> bool:
    return path.startswith(f"{STATIC}/")


def _host_name(host: str) -> str | None:
    try:
        parts = urlsplit(f"//{host}")
        _ = parts.port  # raises unless it is a number
    except ValueError:
        return None
    return parts.hostname if parts.netloc == host and "@" not in host else None


def _from_elsewhere(request: Request) -> bool:
    if request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
        return True
    host = request.headers["host"].lower()
    origin = request.headers.get("origin")
    return origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}")


def _hardened(send: Send, *, static: bool) -> Send:
    async def send_with_headers(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers.update({**_HEADERS, "Cache-Control": "no-cache" if static else "no-store"})
        await send(message)

    return send_with_headers


def _replaying(body: bytes, receive: Receive) -> Receive:
    waiting: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]

    async def replay() -> Message:
        return waiting.pop() if waiting else await receive()

    return replay
