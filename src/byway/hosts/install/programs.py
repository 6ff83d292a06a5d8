"""Byway's executables by full path, since a host's PATH may lack them."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

from byway.core.errors import NotFound


def program(name: str) -> str:
    beside = [sysconfig.get_path("scripts"), os.path.dirname(os.path.abspath(sys.argv[0]))]
    found = shutil.which(name, path=os.pathsep.join(beside)) or shutil.which(name)
    if found is None:
        raise NotFound(
            f"Cannot find the program {name}.", "Install Byway with pip, pipx or `uv tool install`."
        )
    return Path(found).absolute().as_posix()


def command_line(name: str, *arguments: str) -> str:
    path = program(name)
    if os.name == "nt":
        return " ".join([f'"{path}"' if " " in path else path, *arguments])
    return shlex.join([path, *arguments])


def runs(entry: object, name: str, *arguments: str) -> bool:
    """Whether a host's command entry runs just this, from whichever folder Byway was in."""
    command = entry.get("command") if isinstance(entry, dict) else None
    try:
        path, *rest = shlex.split(command) if isinstance(command, str) else []
    except ValueError:
        return False
    is_program = re.fullmatch(rf"(.*/)?{re.escape(name)}(\.exe)?", path, re.IGNORECASE)
    return bool(is_program) and tuple(rest) == arguments


def mcp_server() -> dict[str, object]:
    return {"command": program("byway"), "args": ["mcp"]}
