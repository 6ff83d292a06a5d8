"""Plays a host's part towards the hook, with payloads shaped like the real ones."""

import json
import os
import subprocess
import sys
from pathlib import Path

HOOK = str(Path(sys.executable).with_name("byway-hook"))


class Output(dict):
    """What the hook printed, parsed."""

    @property
    def context(self):
        """All that would reach the model."""
        specific = self.get("hookSpecificOutput", {})
        return specific.get("additionalContext", "") + self.get("reason", "")

    @property
    def notice(self):
        return self.get("systemMessage", "")

    @property
    def decision(self):
        return self.get("hookSpecificOutput", {}).get("permissionDecision")


def run_hook(data, *arguments, cwd=None, env=None):
    """Run the real executable."""
    data = data if isinstance(data, bytes) else json.dumps(data).encode()
    environ = {**os.environ, **(env or {})}
    command = [HOOK, *arguments]
    return subprocess.run(
        command, input=data, capture_output=True, cwd=cwd, env=environ, timeout=60
    )


def hook_output(payload, env=None, meant_for=""):
    """What the hook prints, worked out in this process."""
    from byway.hooks.respond import respond
    from byway.hosts.table import read_event

    event = read_event(payload, {**os.environ, **(env or {})}, meant_for)
    return event.render(respond(event))


class Agent:
    """One session, or one of its subagents. Its events are answered in this process."""

    def __init__(self, cli, session, subagent="", host="claude", env=None):
        self.cli, self.session, self.subagent, self.host = cli, session, subagent, host
        self.env = env or {}

    def child(self, subagent):
        return Agent(self.cli, self.session, subagent, self.host, self.env)

    def payload(self, name, **fields):
        turn = "turn_id" if self.host == "codex" else "prompt_id"
        base = {"hook_event_name": name, "session_id": self.session, "cwd": str(self.cli.root)}
        if self.subagent:
            base |= {"agent_id": self.subagent, "agent_type": "reviewer"}
        return {**base, turn: "turn-1", "permission_mode": "default", **fields}

    def event(self, name, **fields):
        printed = hook_output(self.payload(name, **fields), self.env)
        faults = list(self.cli.root.glob(".git/byway/hook-error.txt"))
        assert not faults, faults[0].read_text("utf-8")
        return Output(json.loads(printed or "{}"))

    def tool(self, name="Bash", **given):
        return self.event("PostToolUse", tool_name=name, tool_input=given or {"command": "true"})

    def byway(self, *arguments, **options):
        """Run a command from this agent's shell, with the hook before and after it."""
        call = {"tool_name": "Bash", "tool_input": {"command": " ".join(["byway", *arguments])}}
        shell = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": self.session}
        if self.host == "codex":
            shell = {"CODEX_SESSION_ID": self.session}
            shell["CODEX_THREAD_ID"] = self.subagent or self.session
        self.event("PreToolUse", **call)
        usual, sys.argv = sys.argv, ["byway", *arguments]
        try:
            result = self.cli(*arguments, "--json", env=shell, **options)
        finally:
            sys.argv = usual
        self.last_output = self.event("PostToolUse", **call)
        return result

    def ask(self, question="Which cache should we use?", assume="Redis"):
        assumption = ["--assume", assume] if assume else []
        return self.byway("ask", question, *assumption).json["suggestion_id"]

    def add(self, title="Tidy the parser", **fields):
        draft = json.dumps({"title": title, "description": f"The case for: {title}", **fields})
        return self.byway("add", "-", input=draft).json["suggestion_id"]
