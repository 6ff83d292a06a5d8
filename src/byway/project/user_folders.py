"""Byway's own folders for this user. The hook loads this, so it imports only `os`."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


def user_home(environ: "Mapping[str, str]") -> str:
    return environ.get("USERPROFILE" if os.name == "nt" else "HOME") or os.path.expanduser("~")


def config_folder(environ: "Mapping[str, str]") -> str:
    return _own_folder(environ, "XDG_CONFIG_HOME", "APPDATA", ".config")


def cache_folder(environ: "Mapping[str, str]") -> str:
    return _own_folder(environ, "XDG_CACHE_HOME", "LOCALAPPDATA", ".cache")


def state_folder(environ: "Mapping[str, str]") -> str:
    """What Byway records on this machine. Unlike settings, it is not for syncing."""
    return _own_folder(environ, "XDG_STATE_HOME", "LOCALAPPDATA", ".local", "state")


def _own_folder(environ: "Mapping[str, str]", xdg: str, windows: str, *in_home: str) -> str:
    for variable in (xdg, windows) if os.name == "nt" else (xdg,):
        # A relative one would lie in the project, whose files are not trusted.
        if os.path.isabs(base := environ.get(variable, "")):
            return os.path.join(base, "byway")
    return os.path.join(user_home(environ), *in_home, "byway")
