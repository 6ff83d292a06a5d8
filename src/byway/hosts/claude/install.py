"""Claude Code's wiring: private to this user, and read in every worktree of the project."""

import copy
import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path, PurePath

from byway.core.checks import Check
from byway.hosts.claude.settings import LOCAL_SETTINGS, USER_SETTINGS, Settings
from byway.hosts.install import entries, originals
from byway.hosts.install.entries import command_line, mcp_server, runs
from byway.hosts.install.installer import Installer
from byway.hosts.install.target import (
    Json,
    Rewrite,
    Target,
    child,
    discard,
    find,
    read_json,
    rewrite_json,
    skill_targets,
)
from byway.hosts.settings_files import HOOK_PROGRAM, SERVER, main_checkout, read_leniently
from byway.project.git import try_git
from byway.project.locate import common_git_folder, own_git_folder
from byway.project.project import Project
from byway.project.user_folders import user_home

Keys = tuple[str, ...]

EXCLUSION = f"# Added by `byway init`\n/{LOCAL_SETTINGS}\n"
_WARM_FIELDS = ("agent_id", "agent_type", "prompt_id", "tool_use_id", "context_window")
ALLOWED = [
    *(f"mcp__byway__{tool}" for tool in ("add", "ask", "list", "get", "respond")),
    *(f"Bash(byway {command}:*)" for command in ("add", "ask", "list", "show")),
]


class ClaudeInstaller(Installer):
    def targets(self) -> list[Target]:
        project, checkout = self.project, main_checkout(self.project)
        # Worktrees share their main checkout's settings. Those of a bare repository have none.
        shares = (checkout / ".git").is_dir()
        folders = [checkout] if shares else [one for one in project.worktrees() if one.is_dir()]
        status_line = not self._has_other_status_line()
        return [
            _project_server(project, folders),
            *(
                _settings(folder / LOCAL_SETTINGS, status_line, self.is_borrowed)
                for folder in folders
            ),
            *_exclusion(project, checkout),
            *skill_targets(self.folder / "skills"),
        ]

    def global_targets(self) -> list[Target]:
        # A project's own status line overrides the user's, so only the user's matters here.
        status_line = not _is_other(read_leniently(self.folder, USER_SETTINGS).get("statusLine"))
        return [
            _server(self.project, "the MCP server, for every project", [()]),
            _settings(self.folder / USER_SETTINGS, status_line),
            *skill_targets(self.folder / "skills"),
        ]

    def plugin_is_on(self) -> bool:
        return Settings(self.folder, self.project).plugin_is_on()

    def cautions(self) -> Iterator[str]:
        if self.plugin_is_on():
            yield "Byway's plugin is on, so with `init` agents see each tool twice. One is enough."
        checkout, name = main_checkout(self.project), LOCAL_SETTINGS
        if self.project.in_git and try_git(checkout, "ls-files", "--", name):
            yield f"Git tracks {name}. Do not commit Byway's entries: they name local paths."

    def next_steps(self) -> Iterator[str]:
        if self._has_other_status_line():
            yield "Your status line was kept. Add `byway statusline` to it for the count."

    def hook_checks(self, is_whole: bool) -> Iterator[Check]:
        name = "Claude Code hooks"
        if Settings(self.folder, self.project).hooks_are_off():
            yield Check(name, False, "switched off by disableAllHooks", "Remove that setting.")
        else:
            yield Check(name, True, "switched on")

    def _has_other_status_line(self) -> bool:
        files = Settings(self.folder, self.project).files
        return any(_is_other(file.get("statusLine")) for file in files)


def _is_other(status_line: object) -> bool:
    return bool(status_line) and not runs(status_line, "byway", "statusline")


def _command_groups(command: str) -> dict[str, list[Json]]:
    groups = entries.usual_groups(command) | {
        "PostToolUseFailure": entries.group(command),
        "FileChanged": entries.group(command, asyncRewake=True),
    }
    return {event: [group] for event, group in groups.items()}


def hook_groups(command: str, server: str = SERVER) -> dict[str, list[Json]]:
    """The server takes the frequent events. The guard on `--as user` must not depend on it."""
    warm = entries.warm_group("claude", _WARM_FIELDS, server=server)
    return _command_groups(command) | {
        "PreToolUse": [
            entries.group(command, **{"if": "Bash(*byway*)"}) | {"matcher": "^Bash$"},
            entries.group(command) | {"matcher": "^PowerShell$"},
            warm | {"matcher": "^mcp__(plugin_byway_)?byway__.+$"},
        ],
        "PostToolUse": [warm],
        "PostToolUseFailure": [warm],
    }


def _project_server(project: Project, folders: list[Path]) -> Target:
    places = [place for folder in folders for place in _names_of(folder)]
    former = originals.former_place(project)
    outdated = {one.as_posix() for one in (*folders, former) if one}.difference(places)
    tables = ([("projects", place) for place in group] for group in (places, sorted(outdated)))
    return _server(project, "the MCP server, for this project", *tables)


def _names_of(checkout: Path) -> list[str]:
    """What Claude Code lists a checkout under: for a linked one, the repository's git folder."""
    is_linked = os.path.isfile(os.path.join(own_git_folder(str(checkout)), "commondir"))
    place = common_git_folder(str(checkout)) if is_linked else None
    return spellings(Path(place or checkout))


def spellings(place: PurePath) -> list[str]:
    """On Windows, the VS Code extension may write the drive's letter in lower case."""
    name = place.as_posix()
    has_letter = place.drive.endswith(":")
    return [name[0].upper() + name[1:], name[0].lower() + name[1:]] if has_letter else [name]


def _server(
    project: Project, summary: str, tables: Sequence[Keys], outdated: Sequence[Keys] = ()
) -> Target:
    """`tables` are the places in the file that get the server, and `outdated` those to lose it."""

    def remove(document: Json, places: Sequence[Keys] = (*tables, *outdated)) -> None:
        for keys in places:
            discard(document, *keys, "mcpServers", "byway")

    def add(document: Json) -> None:
        remove(document, outdated)
        for keys in tables:
            server = document
            for key in (*keys, "mcpServers", "byway"):
                server = child(server, key, {})
            server.update(type="stdio", **mcp_server())
            server.setdefault("alwaysLoad", True)  # Also makes `claude -p` wait for a slow start.

    folder = project.environ.get("CLAUDE_CONFIG_DIR") or user_home(project.environ)
    path = Path(folder, ".claude.json")
    return Target(path, "MCP server", summary, rewrite_json(add), rewrite_json(remove))


def _settings(path: Path, status_line: bool, is_borrowed: bool = False) -> Target:
    summary = "hooks, permission to file and look up" + (", a status line" if status_line else "")

    def fastest(document: Json) -> None:
        # A borrower drops the whole file for a hook in the server, and the person's hooks with it.
        theirs = copy.deepcopy(document)
        entries.remove_hooks(theirs)
        has_theirs = any(child(theirs, "hooks", {}).values())
        groups = _command_groups if is_borrowed and has_theirs else hook_groups
        _add_settings(document, groups, status_line)

    add = rewrite_json(fastest)
    slower = rewrite_json(partial(_add_settings, groups=_command_groups, status_line=status_line))
    remove = _remove_since("")
    return Target(
        path, "hooks", summary, add, remove, remove_since=_remove_since, add_slower=slower
    )


def _add_settings(
    document: Json, groups: Callable[[str], dict[str, list[Json]]], status_line: bool
) -> None:
    entries.add_hooks(document, groups(command_line(HOOK_PROGRAM)))
    allowed = child(child(document, "permissions", {}), "allow", [])
    allowed.extend([rule for rule in ALLOWED if rule not in allowed])
    current = document.get("statusLine")
    if status_line and (not current or runs(current, "byway", "statusline")):
        command = command_line("byway", "statusline")
        line = child(document, "statusLine", {})
        line.update(type="command", command=command)
        line.setdefault("refreshInterval", 30)  # The count also changes while the session is idle.
    else:
        _remove_status_line(document)


def _remove_since(original: str) -> Rewrite:
    """Claude Code writes the same rules when the person answers "don't ask again"."""
    was_installed = HOOK_PROGRAM in original
    theirs = None if was_installed else find(read_json(original), "permissions", "allow")
    added = [rule for rule in ALLOWED if rule not in (theirs or ())]
    return rewrite_json(partial(_remove_settings, rules=added))


def _remove_settings(document: Json, rules: list[str]) -> None:
    entries.remove_hooks(document)
    _remove_status_line(document)
    allowed = find(document, "permissions", "allow")
    if isinstance(allowed, list) and allowed:
        allowed[:] = [rule for rule in allowed if rule not in rules]
        if not allowed:
            discard(document, "permissions", "allow")


def _remove_status_line(document: Json) -> None:
    if runs(document.get("statusLine"), "byway", "statusline"):
        del document["statusLine"]


def _exclusion(project: Project, checkout: Path) -> list[Target]:
    """The local settings hold this machine's paths, so they should not be committed."""
    if not project.in_git:
        return []
    path = (try_git(checkout, "rev-parse", "--git-path", "info/exclude") or "").strip()

    def add(text: str) -> str:
        if EXCLUSION in text or try_git(checkout, "check-ignore", LOCAL_SETTINGS):
            return text
        return text + ("\n" if text and not text.endswith("\n") else "") + EXCLUSION

    def remove(text: str) -> str:
        return text.replace(EXCLUSION, "")

    summary = "a rule that keeps the local settings out of git"
    return [Target(checkout / path, "hooks", summary, add, remove)] if path else []
