"""Run a model's client with a time limit, and leave none running when Byway exits."""

import atexit
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from byway.core.secrets import redact
from byway.core.text import one_line, shorten
from byway.llm.model import ModelUnavailable, timed_out

GRACE_SECONDS = 2

_running: set[subprocess.Popen[str]] = set()


def run(
    argv: Sequence[str],
    cwd: Path,
    timeout: float,
    stdin: str = "",
    environ: Mapping[str, str] | None = None,
) -> subprocess.CompletedProcess[str]:
    """Keep stdout apart from stderr: clients print JSON on one and notices on the other."""
    pipe = subprocess.PIPE
    try:
        child = subprocess.Popen(
            argv,
            cwd=cwd,
            env=environ,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        raise ModelUnavailable(f"Cannot start {argv[0]}: {error}.", "Reinstall it.") from None
    _running.add(child)
    try:
        stdout, stderr = child.communicate(stdin, timeout)
    except subprocess.TimeoutExpired:
        raise timed_out(Path(argv[0]).stem, timeout) from None
    finally:
        _stop(child)
        _running.discard(child)
    return subprocess.CompletedProcess(argv, child.returncode, stdout, stderr)


def crashed(done: subprocess.CompletedProcess[str]) -> ModelUnavailable:
    """The error for a client that ended without its usual report."""
    name = Path(done.args[0]).stem
    said = shorten(one_line(redact((done.stderr or done.stdout)[-300:])), 300)
    return ModelUnavailable(
        f"{name} exited with status {done.returncode} and no result: {said}",
        f"Check that `{name}` works by itself, and that it is up to date.",
    )


def _stop(child: subprocess.Popen[str]) -> None:
    """Ask first: an npm launcher passes that on to the real program, which a kill would orphan."""
    child.terminate()
    try:
        child.wait(GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        child.kill()
        child.wait()


@atexit.register
def _stop_all() -> None:
    for child in list(_running):
        _stop(child)
