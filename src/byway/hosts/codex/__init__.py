"""Codex."""

import sys

from byway.hosts.base import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from byway.hosts.base import Headless
    from byway.hosts.calls import Agent
    from byway.hosts.events import Event
    from byway.hosts.install.installer import Installer
    from byway.hosts.transcript import Reader

_SESSION, _THREAD = "CODEX_SESSION_ID", "CODEX_THREAD_ID"


class Codex(Host):
    mcp_client = "codex-mcp-client"
    hooks_file = "hooks.json"
    logs = ("sessions", "archived_sessions")
    instruction_file = "AGENTS.md"
    own_instructions = (instruction_file, "AGENTS.override.md")
    skills_folder = ".agents/skills"
    other_skill_folders = (".codex/skills",)

    def __init__(self) -> None:
        super().__init__("codex", "Codex", (_SESSION, _THREAD, "CODEX_SANDBOX"), _SESSION)

    def folder(self, environ: "Mapping[str, str]") -> str:
        return environ.get("CODEX_HOME") or super().folder(environ)

    def agent_in_shell(self, environ: "Mapping[str, str]") -> "Agent | None":
        agent, thread = super().agent_in_shell(environ), environ.get(_THREAD, "")
        return agent and _agent(agent.session_id or thread, thread)

    def agent_in_mcp(self, environ: "Mapping[str, str]", meta: "dict[str, Any]") -> "Agent | None":
        session = str(meta.get("sessionId") or "")
        return _agent(session, str(meta.get("threadId") or "")) if session else None

    def event(self, raw: "dict[str, Any]", environ: "Mapping[str, str]") -> "Event | None":
        from byway.hosts.events import is_plain

        # Outside a turn, it is known by its log's name, or by a null where it keeps none.
        log = raw.get("transcript_path", "")
        is_rollout = str(log).replace("\\", "/").rpartition("/")[2].startswith("rollout")
        if not (is_rollout or (is_plain(raw) and ("turn_id" in raw or log is None))):
            return None
        from byway.hosts.codex.hook import CodexEvent

        return CodexEvent(raw, environ, self.folder(environ))

    def warm_event(
        self, arguments: "dict[str, Any]", meta: "dict[str, Any]", environ: "Mapping[str, str]"
    ) -> "Event":
        from byway.hosts.codex.hook import CodexEvent

        # Codex skips a hook that asks for a field which is absent, as `agent_id` mostly is.
        agent = _agent(str(arguments.get("session_id")), str(meta.get("threadId") or ""))
        raw = arguments | {"agent_id": agent.subagent_id}
        return CodexEvent(raw, environ, self.folder(environ))

    def lets_person_act(self, environ: "Mapping[str, str]", agent: "Agent") -> bool:
        """Codex runs a command unchecked when the server that holds the hook does not answer."""
        from byway.hosts.calls import shell_call
        from byway.hosts.settings_files import has_warm_hooks, read_leniently

        if not has_warm_hooks(read_leniently(self.folder(environ), self.hooks_file)):
            return True
        return shell_call(environ, agent.session_id, sys.argv[1:]) is not None

    def installer(self) -> "type[Installer]":
        from byway.hosts.codex.install import CodexInstaller

        return CodexInstaller

    def log_reader(self) -> "type[Reader]":
        from byway.hosts.codex.transcript import CodexReader

        return CodexReader

    def headless(self) -> "Headless":
        import byway.hosts.codex.headless as module

        return module


def _agent(session: str, thread: str) -> "Agent":
    """A subagent is a thread other than the session's own."""
    from byway.hosts.calls import Agent

    return Agent(session, "" if thread == session else thread)
