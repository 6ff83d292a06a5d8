"""Starts one of Byway's modules in a process that outlives this one."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Sequence

from byway.project import own_variables


def start(
    module: str, arguments: Sequence[str], cwd: str | os.PathLike[str]
) -> subprocess.Popen[bytes] | None:
    """None if it could not be started."""
    # -P keeps a `byway` folder in the project from being imported in Byway's place.
    command = [sys.executable, "-P", "-m", module, *arguments]
    # On Windows, a process with no console at all would open a window for each child, such as git.
    hidden_console = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    with contextlib.suppress(OSError):
        return subprocess.Popen(
            command,
            cwd=cwd,
            env=own_variables.for_child(cwd),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=hidden_console,
        )
    return None
