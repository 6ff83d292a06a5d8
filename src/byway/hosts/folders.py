"""Where hosts keep their per-user files. The hook loads this, so it stays light."""

import os

from byway.project.user_folders import user_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


ERROR_FILE = "hook-error.txt"  # In a project's local folder: the hook's latest fault.
CODEX_RULES = os.path.join("rules", "byway.rules")


def claude_folder(environ: "Mapping[str, str]") -> str:
    return environ.get("CLAUDE_CONFIG_DIR") or os.path.join(user_home(environ), ".claude")


def codex_folder(environ: "Mapping[str, str]") -> str:
    return environ.get("CODEX_HOME") or os.path.join(user_home(environ), ".codex")
