"""A scripted model on loopback, for each agent client and for OpenAI-compatible chat clients."""

import json
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from tests.support import model_wire
from tests.support.model_wire import Call, Reply

__all__ = ["Call", "Failure", "Hangup", "ModelServer", "Raw", "Reply", "Request", "Silence"]

APIS = {
    "/messages": "claude",
    "/responses": "codex",
    "/chat/completions": "chat",
    ":streamGenerateContent": "gemini",
}
SUMMARY_MARKERS = ("REMINDER: Do NOT call any tools", "CONTEXT CHECKPOINT COMPACTION")
TITLE_MARKER = "You are a title generator"  # OpenCode asks for one beside the first turn.


@dataclass
class Failure:
    """An HTTP error, in the API's own shape."""

    status: int
    message: str = "scripted failure"
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Raw:
    """Any bytes at all, such as a proxy's error page."""

    body: bytes
    status: int = 200
    content_type: str = "application/json"


class Hangup:
    """Close the connection without replying."""


class Silence:
    """Never reply, so that the client's timeout is what ends the call."""


@dataclass
class Request:
    """One recorded request to the model."""

    api: str
    headers: dict[str, str]
    body: dict[str, Any]

    @property
    def text(self) -> str:
        """Every string in the body. Clients put hook context in different places."""
        return "\n".join(_strings(self.body))

    @property
    def tools(self) -> list[str]:
        tools = self.body.get("tools") or []
        return [tool.get("function", tool).get("name") or tool["type"] for tool in tools]

    @property
    def is_summary(self) -> bool:
        return any(marker in self.text for marker in SUMMARY_MARKERS)


Outcome = str | Call | Reply | Failure | Raw | Hangup | Silence
Step = Outcome | Callable[[Request], Outcome]


class ModelServer:
    """Serves a script: steps in order, or one function that answers every request."""

    def __init__(self, script: Iterable[Step] | Callable[[Request], Outcome] = ()) -> None:
        self.requests: list[Request] = []
        self.summary = "The work so far."
        self.stopping = threading.Event()
        self._errors: list[Exception] = []
        self._lock = threading.Lock()
        self.play(script)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def play(self, script: Iterable[Step] | Callable[[Request], Outcome]) -> None:
        """Replace the script. Recorded requests are kept."""
        self._responder = script if callable(script) else None
        self._steps = iter(() if callable(script) else script)

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        self._server.shutdown()
        self._server.server_close()
        if self._errors:
            raise self._errors[0]

    def answer(self, request: Request) -> Outcome:
        if TITLE_MARKER in request.text:
            return "A title"
        with self._lock:
            self.requests.append(request)
            if self._responder:
                step = self._responder
            elif request.is_summary:
                step = f"<summary>{self.summary}</summary>"
            else:
                step = next(self._steps, "Done.")
        try:
            return step(request) if callable(step) else step
        except Exception as error:  # Raised again in the test's own thread, on exit.
            self._errors.append(error)
            return Failure(400, f"the script failed: {error!r}")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if self.path.partition("?")[0].endswith("/v1/models"):
            self._send_json({"object": "list", "data": [{"id": "scripted", "object": "model"}]})
        else:
            self._send(Raw(b"{}", 404))

    def do_POST(self) -> None:
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        api = next((name for suffix, name in APIS.items() if path.endswith(suffix)), None)
        if api is None:
            self._send(Raw(b"{}", 404))
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(api, headers, json.loads(data))
        self._perform(request, self.server.model.answer(request))

    def _perform(self, request: Request, outcome: Outcome) -> None:
        match outcome:
            case str():
                self._perform(request, Reply(outcome))
            case Call():
                self._perform(request, Reply(calls=[outcome]))
            case Reply():
                self.server.model.stopping.wait(outcome.delay)
                body, content_type = model_wire.encode(request.api, request.body, outcome)
                self._send(Raw(body, content_type=content_type))
            case Failure():
                error = model_wire.error(outcome.status, outcome.message)
                self._send(Raw(json.dumps(error).encode(), outcome.status), outcome.headers)
            case Raw():
                self._send(outcome)
            case Silence():
                self.server.model.stopping.wait()

    def _send_json(self, value: object) -> None:
        self._send(Raw(json.dumps(value).encode()))

    def _send(self, raw: Raw, headers: dict[str, str] | None = None) -> None:
        fixed = {"Content-Type": raw.content_type, "Content-Length": str(len(raw.body))}
        try:
            self.send_response(raw.status)
            for name, value in (fixed | (headers or {})).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(raw.body)
        except ConnectionError:
            pass  # The client gave up first.

    def log_message(self, *_: object) -> None:
        pass


def _strings(value: object) -> Iterable[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _strings(child)
