"""Which of Byway's hooks Codex will run. It skips the others without a word.

This reads Codex's files, because starting Codex to ask would make it create state of its own.
"""

import hashlib
import json
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from byway.hosts.install.programs import runs
from byway.hosts.install.target import Json, find, read_json
from byway.hosts.settings_files import HOOK_PROGRAM
from byway.project.files import read_text


class Hook(NamedTuple):
    """Codex records `digest` under `key` when the person trusts a hook."""

    key: str
    digest: str
    runs: bool


def own_hooks(folder: Path, environ: Mapping[str, str]) -> list[Hook]:
    """Empty if hooks are switched off. Call it only where `init`'s files are in place."""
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
            if isinstance(handlers, list) and handlers and runs(handlers[0], HOOK_PROGRAM):
                key, digest = f"{path}:{label}:{position}:0", _digest(label, group)
                state = find(config, "hooks", "state", key)
                trusted = find(state, "trusted_hash") == digest
                hooks.append(Hook(key, digest, trusted and find(state, "enabled") is not False))
    return hooks


def _digest(label: str, group: Json) -> str:
    identity = group | {"event_name": label, "hooks": [{"async": False} | group["hooks"][0]]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()
