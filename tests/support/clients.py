"""The real Claude Code and Codex clients, run against a scripted model in a throwaway home."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

from tests.support.model_server import Call, ModelServer

TOOLS = Path(__file__).resolve().parents[2] / ".tools" / "node_modules" / ".bin"
MADE_UP_KEY = "sk-made-up-key-for-a-scripted-model"

CODEX_CONFIG = """\
model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false

[analytics]
enabled = false

[features]
plugins = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"""


def find_client(name: str) -> str:
    """Return the client's path, or skip the test."""
    found = shutil.which(name, path=TOOLS) or shutil.which(name)
    if found is None:
        pytest.skip(f"the {name} client is not installed; `.ci/run` puts it in .tools")
    return found


class Client:
    """A client with its own home. `env` holds all that it and its children inherit."""

    name: str

    def __init__(self, model: ModelServer, home: Path) -> None:
        self.executable = find_client(self.name)
        self.model = model
        self.home = home
        (home / "tmp").mkdir(parents=True, exist_ok=True)
        programs = [sys.executable, self.executable, shutil.which("node"), shutil.which("git")]
        folders = [str(Path(program).parent) for program in programs if program]
        self.env = {
            "HOME": str(home),
            "PATH": os.pathsep.join(dict.fromkeys([*folders, *os.defpath.split(os.pathsep)])),
            "TMPDIR": str(home / "tmp"),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "DO_NOT_TRACK": "1",
        }

    def command(
        self, *argv: str, cwd: Path, stdin: str = "", timeout: float = 180
    ) -> subprocess.CompletedProcess[str]:
        """Run any program, such as `byway`, in this client's environment."""
        return subprocess.run(
            argv,
            cwd=cwd,
            env=self.env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
            check=False,
        )

    def _output(self, *arguments: str, cwd: Path, stdin: str) -> str:
        done = self.command(self.executable, *arguments, cwd=cwd, stdin=stdin)
        assert done.returncode == 0, f"{self.name} failed:\n{done.stdout}\n{done.stderr}"
        return done.stdout


class Claude(Client):
    """Claude Code."""

    name = "claude"

    def __init__(self, model: ModelServer, home: Path) -> None:
        super().__init__(model, home)
        self.config = home / ".claude"
        self.config.mkdir(exist_ok=True)
        self.env |= {
            "CLAUDE_CONFIG_DIR": str(self.config),
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": MADE_UP_KEY,
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    @staticmethod
    def shell(command: str) -> Call:
        return Call("Bash", {"command": command})

    def run(self, prompt: str, *flags: str, cwd: Path, allow: str = "Bash,Read") -> dict[str, Any]:
        """Run one prompt to its end and return the client's result object."""
        fixed = ["-p", "--output-format", "json", "--permission-mode", "manual"]
        allowed = ["--allowedTools", allow] if allow else []
        return json.loads(self._output(*fixed, *allowed, *flags, cwd=cwd, stdin=prompt))

    def logs(self) -> list[Path]:
        return sorted((self.config / "projects").rglob("*.jsonl"))


class Codex(Client):
    """Codex."""

    name = "codex"

    def __init__(self, model: ModelServer, home: Path) -> None:
        super().__init__(model, home)
        self.config = home / ".codex"
        self.config.mkdir(exist_ok=True)
        settings = CODEX_CONFIG.format(url=model.url)
        (self.config / "config.toml").write_text(settings, encoding="utf-8")
        self.env |= {"CODEX_HOME": str(self.config), "SCRIPTED_KEY": MADE_UP_KEY}

    @staticmethod
    def shell(command: str) -> Call:
        # A login shell would replace PATH, and `byway` would not be found.
        return Call("exec_command", {"cmd": command, "login": False, "yield_time_ms": 30_000})

    def run(
        self, prompt: str, *flags: str, cwd: Path, trust_hooks: bool = True
    ) -> list[dict[str, Any]]:
        """Run one prompt to its end in the `workspace-write` sandbox and return the events."""
        fixed = ["exec", "--json", "--skip-git-repo-check", "--sandbox", "workspace-write"]
        trust = ["--dangerously-bypass-hook-trust"] if trust_hooks else []
        output = self._output(*fixed, *trust, *flags, "-", cwd=cwd, stdin=prompt)
        return [json.loads(line) for line in output.splitlines() if line.startswith("{")]

    def logs(self) -> list[Path]:
        return sorted((self.config / "sessions").rglob("*.jsonl"))
