"""A quick look into hosts' settings. `list` takes one, so this imports nothing heavy."""

import json
from pathlib import Path
from typing import Any

from byway.core.errors import InvalidInput
from byway.project.files import read_text
from byway.project.project import Project

HOOK_PROGRAM = "byway-hook"
SERVER = "byway"


def has_hooks(settings: dict[str, Any]) -> bool:
    return HOOK_PROGRAM in str(settings.get("hooks"))


def has_warm_hooks(settings: dict[str, Any]) -> bool:
    return f"'server': '{SERVER}'" in str(settings.get("hooks"))


def names_hook(path: str) -> bool:
    try:
        return Path(path).is_file() and HOOK_PROGRAM in read_text(Path(path))
    except (InvalidInput, OSError):
        return False


def main_checkout(project: Project) -> Path:
    """Where a project's set-up goes, so that it serves the linked worktrees too."""
    return next((root for root in project.worktrees() if (root / ".git").is_dir()), project.root)


def read_leniently(folder: str | Path, name: str | Path) -> dict[str, Any]:
    path = Path(folder, name)
    try:
        document = json.loads(read_text(path)) if path.is_file() else {}
    except (InvalidInput, OSError, ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}
