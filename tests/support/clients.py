"""The real agent clients, run against a scripted model in a throwaway home."""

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
    tool_prefix = "mcp__byway__"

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

    def tool(self, call: Call) -> Call:
        """One of Byway's tools, under this client's name for it."""
        return Call(call.name.replace(Client.tool_prefix, self.tool_prefix), call.input)

    def write_json(self, name: str, value: object) -> None:
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(value), encoding="utf-8")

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


class Gemini(Client):
    """Gemini CLI."""

    name = "gemini"
    tool_prefix = "mcp_byway_"
    screen_flags = ("--approval-mode", "yolo", "--prompt-interactive")

    def __init__(self, model: ModelServer, home: Path) -> None:
        super().__init__(model, home)
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "tools": {"useRipgrep": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-pro"},
        }
        self.write_json(".gemini/settings.json", settings)
        self.env |= {
            "GEMINI_API_KEY": MADE_UP_KEY,
            "GOOGLE_GEMINI_BASE_URL": model.url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
            "GEMINI_FORCE_FILE_STORAGE": "true",
        }

    @staticmethod
    def shell(command: str) -> Call:
        return Call("run_shell_command", {"command": command})

    def run(self, prompt: str, *flags: str, cwd: Path, mode: str = "yolo") -> dict[str, Any]:
        fixed = ["-p", prompt, "--output-format", "json", "--approval-mode", mode]
        return json.loads(self._output(*fixed, *flags, cwd=cwd, stdin=""))

    def own_totals(self, result: dict[str, Any]) -> tuple[int, int, int]:
        """Fresh input, output and cached tokens, as the client counts them."""
        [tokens] = (model["tokens"] for model in result["stats"]["models"].values())
        return tokens["input"], tokens["candidates"], tokens["cached"]


class Copilot(Client):
    """Copilot CLI."""

    name = "copilot"
    tool_prefix = "byway-"
    screen_flags = ("--allow-tool", "shell", "--interactive")

    def __init__(self, model: ModelServer, home: Path) -> None:
        super().__init__(model, home)
        self.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_ALLOW_ALL": "true",  # which also trusts the folder
            "COPILOT_PROVIDER_BASE_URL": f"{model.url}/v1",
            "COPILOT_MODEL": "gpt-4.1",
        }

    @staticmethod
    def shell(command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run", "initial_wait": 60})

    def run(self, prompt: str, *flags: str, cwd: Path) -> list[dict[str, Any]]:
        output = self._output("-p", prompt, "--output-format", "json", *flags, cwd=cwd, stdin="")
        return [json.loads(line) for line in output.splitlines() if line.startswith("{")]

    def own_totals(self, result: list[dict[str, Any]]) -> tuple[int, int, int]:
        log = self.home / ".copilot/session-state" / result[-1]["sessionId"] / "events.jsonl"
        rows = map(json.loads, log.read_text("utf-8").splitlines())
        [summary] = (row["data"] for row in rows if row["type"] == "session.shutdown")
        used = summary["modelMetrics"]["gpt-4.1"]["usage"]
        cached = used["cacheReadTokens"]
        return used["inputTokens"] - cached, used["outputTokens"], cached


class OpenCode(Client):
    """OpenCode."""

    name = "opencode"
    tool_prefix = "byway_"
    screen_flags = ("--prompt",)

    def __init__(self, model: ModelServer, home: Path) -> None:
        super().__init__(model, home)
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{model.url}/v1", "apiKey": MADE_UP_KEY},
            "models": {"m": {"tool_call": True, "limit": {"context": 200_000, "output": 8000}}},
        }
        settings = {
            "$schema": "https://opencode.ai/config.json",
            "share": "disabled",
            "snapshot": False,
            "enabled_providers": ["scripted"],
            "model": "scripted/m",
            "provider": {"scripted": provider},
        }
        self.write_json(".config/opencode/opencode.json", settings)
        # Without these two, it installs a package at each start.
        lock = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
        self.write_json(".config/opencode/package-lock.json", lock)
        (home / ".config/opencode/node_modules").mkdir(exist_ok=True)
        downloads = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        self.env |= {f"OPENCODE_DISABLE_{name}": "1" for name in downloads}
        self.env |= {"npm_config_offline": "true", "npm_config_registry": model.url}

    @staticmethod
    def shell(command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run"})

    def run(self, prompt: str, *flags: str, cwd: Path) -> list[dict[str, Any]]:
        output = self._output("run", "--format", "json", *flags, cwd=cwd, stdin=prompt)
        return [json.loads(line) for line in output.splitlines() if line.startswith("{")]

    def own_totals(self, result: list[dict[str, Any]]) -> tuple[int, int, int]:
        exported = self._output("export", result[-1]["sessionID"], cwd=self.home, stdin="")
        tokens = json.loads(exported)["info"]["tokens"]
        return tokens["input"], tokens["output"], tokens["cache"]["read"]
