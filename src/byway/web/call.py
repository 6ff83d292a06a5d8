"""One authenticated request, as a handler sees it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import urlencode

import msgspec
from starlette.requests import Request
from starlette.responses import HTMLResponse

from byway.core import jsontext
from byway.core.errors import Fault, InvalidInput
from byway.core.text import decode_exactly
from byway.inbox.desk import Desk
from byway.inbox.review.overview import Overview
from byway.web.rendering import html
from byway.web.site import Caller

T = TypeVar("T", bound=msgspec.Struct)
Report = Callable[[dict[str, Any]], None]


@dataclass
class Call:
    """`report` sends a line of progress to a caller that asked for a stream.

    `view` is the one project, or for an endpoint that `spans`, perhaps all of the caller's. Then
    `project` is empty, and `desk` is that of the server's own folder, which may be no project.
    """

    request: Request
    caller: Caller
    project: str
    desk: Desk
    view: Overview
    content: bytes
    report: Report

    @property
    def has_choice(self) -> bool:
        """Whether the caller chooses among projects."""
        return self.caller.sees_all or len(self.caller.projects) > 1

    @property
    def in_checkout(self) -> bool:
        """Whether there is one project whose files can be read."""
        return self.desk.has_checkout and not self.view.merged

    def query(self, shape: type[T]) -> T:
        """The query string as a struct. A repeated parameter is a comma list."""
        given = self.request.query_params
        if self.request.url.path.startswith("/api/"):  # A misspelt filter must not match all.
            known = {"project", *(field.encode_name for field in msgspec.structs.fields(shape))}
            if unknown := [name for name in given if name not in known]:
                raise _invalid(Fault(unknown[0][:40], "is not a parameter of this route"))
        values = {name: ",".join(filter(None, given.getlist(name))) for name in given}
        return _convert({name: text for name, text in values.items() if text}, shape, strict=False)

    def json(self) -> Any:
        text = decode_exactly(self.content, "The body")
        value = jsontext.loads(text, "The body") if text.strip() else {}
        jsontext.require_shallow(value, "The body")
        return value

    def body(self, shape: type[T]) -> T:
        return _convert(self.json(), shape, strict=True)

    def url(self, path: str, **query: object) -> str:
        """A link that stays in this project. Empty parameters are left out."""
        if self.has_choice:
            query = {"project": self.project, **query}
        text = urlencode({name: value for name, value in query.items() if value}, errors="replace")
        return f"{path}?{text}" if text else path

    def page(self, template: str, **values: Any) -> HTMLResponse:
        return html(template, {"call": self, "url": self.url, "now": self.desk.now(), **values})


def _convert(value: Any, shape: type[T], *, strict: bool) -> T:
    try:
        return msgspec.convert(value, shape, strict=strict)
    except (msgspec.ValidationError, UnicodeError) as error:
        message, _, place = str(error).partition(" - at `$")
        raise _invalid(Fault(place.strip(".`"), message)) from None


def _invalid(fault: Fault) -> InvalidInput:
    remedy = "Correct it and send it again. /openapi.json describes every route."
    return InvalidInput("The request is not valid.", remedy, [fault])
