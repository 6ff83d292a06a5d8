"""Lends a prompt's tools to an agent's client, over MCP on loopback, for the length of one call.

The clients' own file tools are not used: what those may read depends on the user's settings, and
Codex's read-only sandbox reads the whole disk.
"""

import contextlib
import json
import secrets
import threading
from collections.abc import Iterator, Mapping
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from byway.llm import replies
from byway.llm.model import BadReply, Reading

NAME = "byway_copy"
KEY_VARIABLE = "BYWAY_COPY_KEY"


class ToolServer:
    """Only a client that has `key` is answered, since any user of the machine can connect."""

    def __init__(self, reading: Reading) -> None:
        self.url = ""
        self.key = secrets.token_urlsafe(32)
        self.uses = 0
        self._reading = reading
        self._lock = threading.Lock()

    @property
    def instructions(self) -> str:
        if not self._reading.tools:
            return "You have no tools and need none."
        return (
            f"The tools of {NAME} read and search a copy of the project. You may use them "
            f"{self._reading.limit} times, and should: what you are shown here is only a part."
        )

    def environment(self, environ: Mapping[str, str]) -> dict[str, str]:
        """The client's environment. A proxy must not be asked for this machine's own address."""
        direct = environ.get("no_proxy") or environ.get("NO_PROXY") or ""
        direct = direct if direct == "*" else f"{direct},127.0.0.1".lstrip(",")
        return {**environ, KEY_VARIABLE: self.key, "NO_PROXY": direct, "no_proxy": direct}

    def check(self) -> None:
        """Each refused use is one more paid request, so a model that keeps trying is stopped."""
        if self.uses > 2 * self._reading.limit:
            raise BadReply(
                f"The model went on reading past its {self._reading.limit} reads.",
                replies.TRY_AGAIN,
            )

    def respond(self, message: Any) -> dict[str, Any]:
        match message:
            case {"method": "initialize", "params": {"protocolVersion": version}}:
                about = {"serverInfo": {"name": NAME, "version": "1"}}
                return {
                    "result": {"protocolVersion": version, "capabilities": {"tools": {}}, **about}
                }
            case {"method": "ping"}:
                return {"result": {}}
            case {"method": "tools/list"}:
                return {"result": {"tools": list(self._catalogue())}}
            case {"method": "tools/call", "params": {"name": str(name)} as given}:
                text = self._use(name, given.get("arguments") or {})
                return {"result": {"content": [{"type": "text", "text": text}]}}
        return {"error": {"code": -32601, "message": "Method not found"}}

    def _catalogue(self) -> Iterator[dict[str, Any]]:
        for name, shape in self._reading.tools.items():
            schema = replies.schema_of(shape)
            yield {
                "name": name,
                "description": schema.pop("description"),
                "inputSchema": schema,
                "annotations": {"readOnlyHint": True},
            }

    def _use(self, name: str, arguments: Any) -> str:
        with self._lock:
            self.uses += 1
            left = self._reading.limit - self.uses
        if left < 0:
            return "No uses are left. Give your answer now."
        if name not in self._reading.tools:
            return f"The tools are {', '.join(self._reading.tools)}."
        try:
            found = self._reading.use(replies.convert(arguments, self._reading.tools[name]))
        except BadReply as error:
            found = error.cause
        return f"{found}\nUses left: {left}."


@contextlib.contextmanager
def serving(reading: Reading | None) -> Iterator[ToolServer]:
    """With nothing to lend, nothing listens."""
    tools = ToolServer(reading or Reading({}, str, 0, list))
    if reading is None:
        yield tools
        return
    with _Listener(("127.0.0.1", 0), _Handler) as listener:
        listener.tools = tools
        tools.url = f"http://127.0.0.1:{listener.server_address[1]}/mcp"
        threading.Thread(target=listener.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield tools
        finally:
            listener.shutdown()


class _Listener(ThreadingTCPServer):
    daemon_threads = True
    tools: ToolServer


class _Handler(BaseHTTPRequestHandler):
    server: _Listener

    def do_POST(self) -> None:
        given = self.headers.get("Authorization", "").encode()
        if not secrets.compare_digest(given, f"Bearer {self.server.tools.key}".encode()):
            self._send(403)
            return
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        match replies.json_or_none(body.decode(errors="replace")):
            case {"id": number} as message:
                answer = {"jsonrpc": "2.0", "id": number, **self.server.tools.respond(message)}
                self._send(200, json.dumps(answer).encode())
            case _:
                self._send(202)

    def do_GET(self) -> None:
        self._send(405)  # MCP's way to say that the server starts no messages of its own.

    def _send(self, status: int, body: bytes = b"") -> None:
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass
