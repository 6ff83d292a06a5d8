"""Starts a command as a process group of its own, and ends that group as a whole."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import IO

from byway.project import own_variables

_GRACE_SECONDS = 1
# Reads a group's number. If its input then ends without another line, Byway has died.
_WATCHER = f"""read group || exit; read done && exit
kill -s TERM -- -$group && sleep {_GRACE_SECONDS} && kill -s KILL -- -$group"""

Stream = int | IO[bytes]


@contextlib.contextmanager
def running(
    command: str | list[str],
    cwd: Path,
    env: Mapping[str, str] | None,
    *,
    stdin: Stream = subprocess.DEVNULL,
    stdout: Stream = subprocess.PIPE,
    stderr: Stream = subprocess.STDOUT,
) -> "Iterator[subprocess.Popen[bytes]]":
    """Start a command, and end its group if the body raises, leaves it running, or is killed.

    With a session of its own, the command cannot prompt on the terminal either.
    """
    if not command:
        raise ValueError("it is empty")
    if sys.platform == "win32" and isinstance(command, str) and "\n" in command.rstrip():
        raise ValueError(
            "it has several lines, and Windows' shell would run only the first. "
            "Join them with &&, or put them in a script"
        )
    with _watcher() as tell:
        process = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=cwd,
            env=own_variables.for_child(cwd, env),
            bufsize=0,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        finished = False
        try:
            tell(process.pid)
            yield process
            finished = process.poll() is not None
        finally:
            if not finished:
                end_group(process)
            tell("done")


@contextlib.contextmanager
def _watcher() -> Iterator[Callable[[object], None]]:
    """No process can clean up after its own SIGKILL, so a shell outside its group stands by."""
    if sys.platform == "win32":
        yield lambda line: None
        return
    with subprocess.Popen(
        ["/bin/sh", "-c", _WATCHER],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as shell:

        def tell(line: object) -> None:
            assert shell.stdin
            with contextlib.suppress(BrokenPipeError):
                shell.stdin.write(f"{line}\n".encode())

        yield tell


def end_group(process: "subprocess.Popen[bytes]") -> None:
    """Ask every process in the group to stop, then kill those that have not."""
    if sys.platform == "win32":
        kill_tree = ["taskkill", "/F", "/T", "/PID", str(process.pid)]
        subprocess.run(kill_tree, capture_output=True, check=False)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGTERM)
            deadline = time.monotonic() + _GRACE_SECONDS
            with contextlib.suppress(KeyboardInterrupt):  # a second Ctrl-C skips the wait
                while time.monotonic() < deadline:
                    process.poll()
                    os.killpg(process.pid, 0)
                    time.sleep(0.01)
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


@contextlib.contextmanager
def exit_on_signals() -> Iterator[None]:
    """Turn a request to stop, or a closed terminal, into an exception, so that clean-up runs."""

    def stop(number: int, _frame: object) -> None:
        raise SystemExit(128 + number)

    watched = []
    if threading.current_thread() is threading.main_thread():
        numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
        watched = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in watched:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in watched:
            signal.signal(number, signal.SIG_DFL)
