"""All that Byway asks of a host. The hook and `add` load this, so each part is loaded on demand."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from pathlib import Path
    from typing import Any, Protocol

    from byway.hosts.calls import Agent
    from byway.hosts.events import Event
    from byway.hosts.install.installer import Installer
    from byway.hosts.transcript import Reader
    from byway.llm.model import Model
    from byway.project.project import Project

    # The program's arguments, the permission mode, and what to add to its environment.
    Acp = tuple[list[str], str, dict[str, str]]

    class Headless(Protocol):
        """A module that runs the host's program with nobody watching, as a model or a builder."""

        INSTALL_COMMAND: str
        BUILD_ARGUMENTS: list[str]  # with `{prompt}` for the task

        def model(self, project: Project, executable: str) -> Model: ...
        def build_environment(self, project: Project, executable: str) -> dict[str, str]: ...
        def build_progress(self, event: object) -> tuple[str, bool]:
            """What a builder's JSON event tells a person, and whether the agent said that."""


class Host:
    """As it stands, a host that is known only by its shell. A subclass adds what its host has."""

    mcp_client = ""  # its name in the MCP handshake
    added_arguments: tuple[str, ...] = ()  # what it adds to every MCP tool, for its own use
    announces_calls = False  # whether only its hook is told which session makes a call
    # Whether its hook runs as `byway-hook NAME`. Some hosts also run the hooks of others.
    hook_is_named = False
    hooks_file = ""  # under `folder`, if one file there shows that Byway's hooks are set up
    logs: tuple[str, ...] = ()  # patterns under `log_folder`, for files or folders of them
    log_database = ""  # how the name of a file ends that holds many sessions
    borrows_hooks = False  # whether it loads the hooks that a project holds for another host
    # In a project: the file that it always loads, and where it finds what can be invoked.
    instruction_file = ""
    skills_folder = ""
    command_folders: tuple[str, ...] = ()
    other_skill_folders: tuple[str, ...] = ()  # more of either kind, which only `check` reads
    logs_invocations = False  # whether its logs show the use of a skill or command
    own_instructions: tuple[str, ...] = ()  # the instruction files that are named for it
    other_instructions: tuple[str, ...] = ()  # those of other hosts that it loads too
    fallback_instructions = ""  # what it loads where the project has none of its own
    shares_instructions = True  # whether those are a usual place for what every agent should know
    rules_folder = ""
    rule_headers_are_yaml = False  # if not, they are read line by line, which allows more

    def __init__(
        self, name: str, title: str, shell_markers: tuple[str, ...], session_variable: str = ""
    ) -> None:
        """`name` is stored with items, and is also that of the host's program."""
        self.name = name
        self.title = title
        self.shell_markers = shell_markers
        self.session_variable = session_variable

    def folder(self, environ: "Mapping[str, str]") -> str:
        """Where it keeps this user's files."""
        from byway.project.user_folders import user_home

        return os.path.join(user_home(environ), f".{self.name}")

    def log_folder(self, environ: "Mapping[str, str]") -> str:
        return self.folder(environ)

    def agent_in_shell(self, environ: "Mapping[str, str]") -> "Agent | None":
        """The agent whose command this process is, if it is one of this host's."""
        if not any(environ.get(marker) for marker in self.shell_markers):
            return None
        from byway.hosts.calls import Agent, shell_call

        announced = self.announces_calls and shell_call(environ, self.name, sys.argv[1:])
        return announced or Agent(environ.get(self.session_variable, ""))

    def agent_in_mcp(self, environ: "Mapping[str, str]", meta: "dict[str, Any]") -> "Agent | None":
        """The agent that a tool call's `_meta` names, if it is written as this host writes it."""
        return None

    def event(self, raw: "dict[str, Any]", environ: "Mapping[str, str]") -> "Event | None":
        """A hook's payload, if this host sent it."""
        return None

    def warm_event(
        self, arguments: "dict[str, Any]", meta: "dict[str, Any]", environ: "Mapping[str, str]"
    ) -> "Event | None":
        """The event in a call to the MCP server's hook tool, for a host that can make one."""
        return None

    def lets_person_act(self, environ: "Mapping[str, str]", agent: "Agent") -> bool:
        """False if the hook should have checked this command of its agent's, and did not."""
        return True

    def installer(self) -> "type[Installer] | None":
        return None

    def hooks_path(self, environ: "Mapping[str, str]") -> str:
        return self.hooks_file and os.path.join(self.folder(environ), self.hooks_file)

    def is_connected(self, project: "Project") -> bool:
        """A quick look for Byway's hooks. Only `doctor` checks that the wiring is whole."""
        from byway.hosts.settings_files import names_hook

        return names_hook(self.hooks_path(project.environ))

    def log_reader(self) -> "type[Reader] | None":
        return None

    def rule_applies_everywhere(self, header: "Mapping[str, Any]") -> bool:
        """Whether a file in `rules_folder` with this frontmatter is put into every session."""
        return False

    def memory_files(self, environ: "Mapping[str, str]", checkout: "Path") -> "Iterator[Path]":
        """The notes that its agents keep on a project."""
        return iter(())

    def acp(self, environ: "Mapping[str, str]") -> "Acp | None":
        """If its program speaks the Agent Client Protocol: how to start it so that it asks."""
        return None

    def headless(self) -> "Headless | None":
        return None
