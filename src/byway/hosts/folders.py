"""Where hosts and Byway keep their per-user files. Loaded by the hook, so it imports only `os`."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


ERROR_FILE = "hook-error.txt"  # In a project's local folder: the hook's latest fault.
CODEX_RULES = os.path.join("rules", "byway.rules")


def user_home(environ: "Mapping[str, str]") -> str:
    return environ.get("USERPROFILE" if os.name == "nt" else "HOME") or os.path.expanduser("~")


def claude_folder(environ: "Mapping[str, str]") -> str:
    return environ.get("CLAUDE_CONFIG_DIR") or os.path.join(user_home(environ), ".claude")


def codex_folder(environ: "Mapping[str, str]") -> str:
    return environ.get("CODEX_HOME") or os.path.join(user_home(environ), ".codex")


def state_folder(environ: "Mapping[str, str]") -> str:
    """Byway's records about this user's hosts. Unlike settings, they are not for syncing."""
    base = environ.get("XDG_STATE_HOME") or (os.name == "nt" and environ.get("LOCALAPPDATA"))
    return os.path.join(base or os.path.join(user_home(environ), ".local", "state"), "byway")
