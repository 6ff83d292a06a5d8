"""The one shape of every HTTP error."""

import logging
from collections.abc import Mapping
from typing import Any, TypedDict

from starlette.requests import Request
from starlette.responses import Response

from byway.core import errors, jsontext
from byway.core.text import printable_json
from byway.web import sessions
from byway.web.rendering import html

_KINDS: tuple[tuple[type[errors.BywayError], int, str], ...] = (
    (errors.InvalidInput, 400, "invalid_input"),
    (errors.NotFound, 404, "not_found"),
    (errors.NotPermitted, 403, "not_permitted"),
    (errors.NeedsConfirmation, 409, "needs_confirmation"),
    (errors.ContentChanged, 409, "content_changed"),
    (errors.StoreUnavailable, 503, "store_unavailable"),
    (errors.BywayError, 409, "refused"),
)


class FieldFault(TypedDict):
    field: str
    message: str


class Problem(TypedDict):
    """`code` is for programs; `message` and `remedy` are for people."""

    code: str
    message: str
    remedy: str
    faults: list[FieldFault]


class ErrorReply(TypedDict):
    error: Problem


class HttpError(errors.BywayError):
    """A refusal that only HTTP has."""

    def __init__(
        self,
        status: int,
        code: str,
        cause: str,
        remedy: str,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(cause, remedy)
        self.status = status
        self.code = code
        self.headers = headers


def describe(error: Exception) -> tuple[int, Problem]:
    if not isinstance(error, errors.BywayError):
        logging.getLogger("byway.web").error("A request failed.", exc_info=error)
        error = HttpError(
            500, "internal_error", "Byway hit a bug.", "The server's output has the details."
        )
    if isinstance(error, HttpError):
        status, code = error.status, error.code
    else:
        status, code = next(kind[1:] for kind in _KINDS if isinstance(error, kind[0]))
    faults = error.faults if isinstance(error, errors.InvalidInput) else []
    return status, {
        "code": code,
        "message": error.cause,
        "remedy": error.remedy,
        "faults": [{"field": fault.field, "message": fault.message} for fault in faults],
    }


def error_response(request: Request, error: Exception) -> Response:
    """A page for a browser that navigated here, and JSON for everyone else."""
    status, problem = describe(error)
    headers = error.headers if isinstance(error, HttpError) else None
    if "text/html" in request.headers.get("accept", "") and not request.url.path.startswith("/api"):
        links = {"login": sessions.login_path(request), "wanted": sessions.destination(request)}
        return html(
            "problem.html", {"problem": problem, "status": status, **links}, status, headers
        )
    return json_response({"error": problem}, status, headers)


def json_text(value: Any) -> str:
    return printable_json(jsontext.dumps(value)) + "\n"


def json_response(
    value: Any, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    return Response(json_text(value), status, headers, media_type="application/json")
