"""Starts a command as a process group of its own, and ends that group as a whole."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

_GRACE_SECONDS = 1.0


def start_group(
    command: str | list[str], cwd: Path, env: Mapping[str, str] | None
) -> "subprocess.Popen[bytes]":
    """With a session of its own, the command cannot prompt on the terminal either."""
    if not command:
        raise ValueError("it is empty")
    return subprocess.Popen(
        command,
        shell=isinstance(command, str),
        cwd=cwd,
        env=env,
        bufsize=0,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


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
