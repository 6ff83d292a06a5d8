"""A browser's session: a cookie, and a key that only this server's own pages hold.

Browsers send a cookie to every port of a host, but keep each port's storage apart. So a change
needs the key as well. The cookie is the key's digest: it checks the key, and cannot yield it.
"""

import hashlib
import secrets
from urllib.parse import urlencode

from starlette.requests import Request


def new_key() -> str:
    return secrets.token_hex(32)


def cookie_for(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def cookie_name(request: Request) -> str:
    """Each server on a machine needs its own name."""
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"byway_{port}" if port.isdecimal() else "byway"


def cookie_of(request: Request) -> str:
    return request.cookies.get(cookie_name(request), "")


def has_key(request: Request) -> bool:
    return cookie_for(request.headers.get("byway-key", "")) == cookie_of(request)


def destination(request: Request) -> str:
    """The page of this server that the visitor was after."""
    if request.url.path == "/login":
        wanted = request.query_params.get("next", "").partition("#")[0]
    else:
        wanted = f"{request.url.path}?{request.url.query}".rstrip("?")
    is_own = wanted.startswith("/") and wanted[1:2] not in ("/", "\\") and wanted.isprintable()
    return wanted if is_own and not wanted.startswith(("/login", "/logout")) else "/"


def login_path(request: Request) -> str:
    wanted = destination(request)
    return "/login" if wanted == "/" else f"/login?{urlencode({'next': wanted})}"
