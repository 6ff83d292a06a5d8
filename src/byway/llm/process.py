"""Runs a client that reports on stdout, within limits on its time and its output."""

import atexit
import contextlib
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import IO

from byway.actions import process_group
from byway.core.secrets import redact
from byway.core.text import one_line, shorten
from byway.llm.model import MAX_OUTPUT, ModelUnavailable, timed_out, too_large

_POLL_SECONDS = 0.1

_running: set[subprocess.Popen[bytes]] = set()


@contextlib.contextmanager
def empty_folder() -> Iterator[Path]:
    """Somewhere to start a client, so that it finds no project's settings or instructions."""
    with tempfile.TemporaryDirectory(prefix="byway-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def run(
    argv: list[str],
    cwd: Path,
    timeout: float,
    stdin: str = "",
    environ: Mapping[str, str] | None = None,
    check: Callable[[], None] = lambda: None,
) -> subprocess.CompletedProcess[str]:
    """Unlike `actions.commands.run`, this takes input and keeps stdout whole and apart.

    `check` is called while the client runs, and stops it by raising.
    """
    name, deadline = Path(argv[0]).stem, time.monotonic() + timeout
    with contextlib.ExitStack() as stack:
        given, out, err = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(3))
        given.write(stdin.encode(errors="replace"))
        given.seek(0)
        started = process_group.running(argv, cwd, environ, stdin=given, stdout=out, stderr=err)
        try:
            child = stack.enter_context(started)
        except OSError as error:
            raise ModelUnavailable(f"Cannot start {argv[0]}: {error}.", "Reinstall it.") from None
        _running.add(child)
        stack.callback(_running.discard, child)
        while child.returncode is None:
            check()
            if time.monotonic() > deadline:
                raise timed_out(name, timeout)
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(_POLL_SECONDS)
            if sum(os.fstat(file.fileno()).st_size for file in (out, err)) > MAX_OUTPUT:
                raise too_large(name)
        return subprocess.CompletedProcess(argv, child.returncode, _text(out), _text(err))


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(MAX_OUTPUT).decode(errors="replace")


def crashed(done: subprocess.CompletedProcess[str]) -> ModelUnavailable:
    """The error for a client that ended without its usual report."""
    name = Path(done.args[0]).stem
    said = shorten(one_line(redact(done.stderr or done.stdout)[-300:]), 300)
    return ModelUnavailable(
        f"{name} exited with status {done.returncode} and no result: {said}",
        f"Check that `{name}` works by itself, and that it is up to date.",
    )


@atexit.register
def _stop_all() -> None:
    """Calls run in daemon threads, which do not unwind when Byway exits."""
    for child in list(_running):
        process_group.end_group(child)
