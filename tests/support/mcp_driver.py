"""A minimal MCP client that speaks to a real `byway mcp` process, and shows the wire as it is."""

import itertools
import json
import subprocess
import sys

MODERN = "2026-07-28"
YES = {"action": "accept", "content": {"confirm": True}}


class McpClient:
    """`person` is a function from a question to a reply. Without it the client cannot ask."""

    def __init__(self, cwd, *options, name="some-editor", person=None, modern=False, command=None):
        self.person, self.questions = person, []
        self._ids = itertools.count(1)
        self._process = subprocess.Popen(
            command or [sys.executable, "-m", "byway", *options, "mcp"],
            cwd=cwd,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        hello = {
            "protocolVersion": MODERN if modern else "2025-06-18",
            "clientInfo": {"name": name, "version": "1"},
            "capabilities": {"elicitation": {"form": {}}} if person else {},
        }
        self._meta = {}
        if modern:
            hello["clientCapabilities"] = hello.pop("capabilities")
            self._meta = {f"io.modelcontextprotocol/{key}": value for key, value in hello.items()}
            self.greeting = self.request("server/discover")
        else:
            self.greeting = self.request("initialize", **hello)
            self._send(method="notifications/initialized")

    def request(self, method, meta=None, **params):
        self._send(
            id=next(self._ids), method=method, params=params | {"_meta": self._meta | (meta or {})}
        )
        while "method" in (message := json.loads(self._process.stdout.readline())):
            if message["method"] == "roots/list":
                self._send(id=message["id"], result={"roots": []})
            elif "id" in message:
                self._send(id=message["id"], result=self._ask(message))
        assert "result" in message, message
        return message["result"]

    def attempt(self, tool, arguments, meta=None):
        """Return whether the call failed, and its text."""
        call = {"name": tool, "arguments": arguments, "meta": meta}
        result = self.request("tools/call", **call)
        while requests := result.get("inputRequests"):
            replies = {key: self._ask(request) for key, request in requests.items()}
            result = self.request("tools/call", **call, inputResponses=replies)
        return result.get("isError", False), result["content"][0]["text"]

    def call(self, tool, meta=None, **arguments):
        failed, text = self.attempt(tool, arguments, meta)
        assert not failed, text
        return json.loads(text)

    def error(self, tool, **arguments):
        failed, text = self.attempt(tool, arguments)
        assert failed, text
        return text

    def _ask(self, request):
        self.questions.append(request["params"]["message"])
        return self.person(self.questions[-1])

    def _send(self, **message):
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._process.stdin.flush()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate(timeout=30)
