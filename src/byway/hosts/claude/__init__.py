"""Claude Code."""

import sys

from byway.hosts.base import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from pathlib import Path
    from typing import Any

    from byway.hosts.base import Headless
    from byway.hosts.calls import Agent
    from byway.hosts.events import Event
    from byway.hosts.install.installer import Installer
    from byway.hosts.transcript import Reader
    from byway.project.project import Project

_SESSION = "CLAUDE_CODE_SESSION_ID"


class ClaudeCode(Host):
    mcp_client = "claude-code"
    logs = ("projects",)
    instruction_file = "CLAUDE.md"
    skills_folder = ".claude/skills"
    command_folders = (".claude/commands", ".claude/agents")
    logs_invocations = True
    own_instructions = (instruction_file, "CLAUDE.local.md")
    fallback_instructions = "AGENTS.md"
    rules_folder = ".claude/rules"
    rule_headers_are_yaml = True

    def __init__(self) -> None:
        super().__init__("claude", "Claude Code", ("CLAUDECODE", _SESSION), _SESSION)

    def folder(self, environ: "Mapping[str, str]") -> str:
        return environ.get("CLAUDE_CONFIG_DIR") or super().folder(environ)

    def agent_in_shell(self, environ: "Mapping[str, str]") -> "Agent | None":
        agent = super().agent_in_shell(environ)
        if agent and agent.session_id:
            from byway.hosts.calls import shell_call

            # Only the hook is told of the subagent, and of whether the person was asked.
            return shell_call(environ, agent.session_id, sys.argv[1:]) or agent
        # The editor extensions set CLAUDECODE in the person's own terminals too.
        at_terminal = sys.stdin is not None and not sys.stdin.closed and sys.stdin.isatty()
        return None if at_terminal and not environ.get("CLAUDE_CODE_ENTRYPOINT") else agent

    def agent_in_mcp(self, environ: "Mapping[str, str]", meta: "dict[str, Any]") -> "Agent | None":
        from byway.hosts.calls import tool_call

        return tool_call(environ, str(meta.get("claudecode/toolUseId")))

    def event(self, raw: "dict[str, Any]", environ: "Mapping[str, str]") -> "Event | None":
        from byway.hosts.claude.hook import ClaudeEvent
        from byway.hosts.events import is_plain

        is_own_session = _SESSION in environ and environ[_SESSION] == raw.get("session_id")
        return ClaudeEvent(raw, environ) if is_own_session or is_plain(raw) else None

    def warm_event(
        self, arguments: "dict[str, Any]", meta: "dict[str, Any]", environ: "Mapping[str, str]"
    ) -> "Event":
        from byway.hosts.claude.hook import in_server

        return in_server(arguments, environ)

    def installer(self) -> "type[Installer]":
        from byway.hosts.claude.install import ClaudeInstaller

        return ClaudeInstaller

    def is_connected(self, project: "Project") -> bool:
        from byway.hosts.claude.settings import Settings

        settings = Settings(self.folder(project.environ), project)
        return settings.has_hooks() or settings.plugin_is_on()

    def log_reader(self) -> "type[Reader]":
        from byway.hosts.claude.transcript import ClaudeReader

        return ClaudeReader

    def rule_applies_everywhere(self, header: "Mapping[str, Any]") -> bool:
        return "paths" not in header

    def memory_files(self, environ: "Mapping[str, str]", checkout: "Path") -> "Iterator[Path]":
        from pathlib import Path

        name = "".join(c if c.isascii() and c.isalnum() else "-" for c in str(checkout))
        return Path(self.folder(environ), "projects", name, "memory").glob("*.md")

    def headless(self) -> "Headless":
        import byway.hosts.claude.headless as module

        return module
