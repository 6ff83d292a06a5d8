"""Codex's wiring. It is per user, because Codex asks for hook trust anew in each file."""

import hashlib
import json
import re
import shutil
import tomllib
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from byway.core.checks import Check
from byway.core.text import plural
from byway.hosts.codex.config import add_server, remove_server
from byway.hosts.codex.hook import RULES_FILE
from byway.hosts.install import entries
from byway.hosts.install.entries import native_line
from byway.hosts.install.installer import Installer
from byway.hosts.install.target import (
    Json,
    Target,
    find,
    read_json,
    rewrite_json,
    skill_targets,
    whole_file,
)
from byway.hosts.settings_files import HOOK_PROGRAM
from byway.project.files import read_text

# A hook cannot make Codex ask the person. A rule can.
RULES = """\
prefix_rule(
    pattern = ["byway", "--as", "user"],
    decision = "prompt",
    justification = "Byway will record this as your own decision",
)
"""


class CodexInstaller(Installer):
    def targets(self) -> list[Target]:
        folder = self.folder
        server = "the MCP server, permission to use it, and 10 s for servers to start"
        config, slower_config = (add_server, remove_server), partial(add_server, for_hook=False)
        hooks = rewrite_json(_add_hooks), rewrite_json(entries.remove_hooks)
        slower_hooks = rewrite_json(partial(_add_hooks, warm=False))
        rule = "a rule that asks you before `byway --as user`"
        shared = partial(Target, shared=True)
        return [
            shared(folder / "config.toml", "MCP server", server, *config, add_slower=slower_config),
            shared(self.hooks_path, "hooks", "hooks", *hooks, add_slower=slower_hooks),
            whole_file(folder / RULES_FILE, "hooks", rule, RULES, "# {}"),
            *skill_targets(folder / "skills"),
        ]

    def next_steps(self) -> Iterator[str]:
        yield "Codex skips hooks until you trust them: type /hooks there."

    def hook_checks(self, is_whole: bool) -> Iterator[Check]:
        if not is_whole:
            return
        name, hooks = "Codex hook trust", own_hooks(self.folder, self.project.environ)
        if not hooks:
            yield Check(name, False, "hooks are switched off", "Remove `features.hooks = false`.")
        elif skipped := sum(not hook.runs for hook in hooks):
            detail = f"Codex skips {skipped} of {plural(len(hooks), 'hook')} as untrusted or off"
            remedy = "Type /hooks in Codex, and trust and enable Byway's hooks."
            yield Check(name, not self._is_used(), f"{detail}, so answers may not reach it", remedy)
        else:
            yield Check(name, True, f"all {len(hooks)} hooks are trusted")

    def _is_used(self) -> bool:
        """Its editor extension and its app put no program on the PATH, but leave sessions."""
        program = shutil.which("codex", path=self.project.environ.get("PATH"))
        return bool(program) or (self.folder / "sessions").is_dir()


def _add_hooks(document: Json, warm: bool = True) -> None:
    groups = entries.usual_groups(native_line(HOOK_PROGRAM))
    if warm:
        guard = entries.warm_group("codex", ["turn_id"], timeout=2)  # It waits for no store.
        groups["PreToolUse"] = guard | {"matcher": "^(Bash|PowerShell)$"}
        groups["PostToolUse"] = entries.warm_group("codex", ["turn_id"])
    entries.add_hooks(document, groups)


class Hook(NamedTuple):
    """Codex records `digest` under `key` when the person trusts a hook."""

    key: str
    digest: str
    runs: bool


def own_hooks(folder: Path, environ: Mapping[str, str]) -> list[Hook]:
    """Empty if hooks are switched off. Call it only where `init`'s files are in place.

    This reads Codex's files, because starting Codex to ask would make it create state of its own.
    """
    config = tomllib.loads(read_text(folder / "config.toml"))
    if find(config, "features", "hooks") is False:
        return []
    # Codex follows links in CODEX_HOME, and not in the default.
    path = (folder.resolve() if environ.get("CODEX_HOME") else folder) / "hooks.json"
    hooks = []
    for event, groups in read_json(read_text(path))["hooks"].items():
        label = re.sub("(?<=.)(?=[A-Z])", "_", event).lower()
        for position, group in enumerate(groups if isinstance(groups, list) else ()):
            handlers = find(group, "hooks")
            if isinstance(handlers, list) and handlers and entries.is_own(handlers[0]):
                key, digest = f"{path}:{label}:{position}:0", _digest(label, group)
                state = find(config, "hooks", "state", key)
                trusted = find(state, "trusted_hash") == digest
                hooks.append(Hook(key, digest, trusted and find(state, "enabled") is not False))
    return hooks


def _digest(label: str, group: Json) -> str:
    handler = group["hooks"][0]
    defaults = {"async": False} if handler.get("type") == "command" else {}
    identity = group | {"event_name": label, "hooks": [defaults | handler]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()
