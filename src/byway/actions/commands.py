"""Runs a command with no input, a time limit and a cap on the output that is kept."""

import codecs
import contextlib
import os
import queue
import re
import shlex
import subprocess
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, NamedTuple

from byway.actions.kept_output import KeptOutput
from byway.actions.process_group import end_group, exit_on_signals, running

_POLL_SECONDS = 0.05
_LAST_OUTPUT_SECONDS = 0.25
_QUEUED_CHUNKS = 16
_SINGLE_QUOTED_OR_PLAIN = re.compile(r"""'[^']*'|"[^"$`\\]*"|[^\n\r|&;<>()$`\\"'*?\[\]{}]""")
_SHELL_WORDS = frozenset(
    {".", "!", "alias", "case", "cd", "eval", "exec", "exit", "export", "for", "if", "set"}
    | {"source", "trap", "ulimit", "umask", "unset", "until", "while"}
)


class CommandResult(NamedTuple):
    """`output` is stdout and stderr as they interleaved. Signal N gives exit code 128 + N."""

    exit_code: int
    output: str
    timed_out: bool = False


def run(
    command: str | list[str],
    cwd: Path,
    *,
    timeout: float,
    max_output: int,
    env: Mapping[str, str] | None = None,
    on_output: Callable[[str], None] | None = None,
) -> CommandResult:
    """Run a string through the shell, or a list without one.

    `env` is the whole environment (None: this process's). `on_output` gets all text as it comes,
    uncapped, in the calling thread, and empty text while there is none, so that it can raise to
    stop the command. A command that cannot start exits 126 or 127, as in a shell.
    """
    with contextlib.ExitStack() as stack:
        stack.enter_context(exit_on_signals())
        try:
            process = stack.enter_context(running(command, cwd, env))
        except (OSError, ValueError) as error:
            code = 127 if isinstance(error, FileNotFoundError) else 126
            text = f"Cannot start the command: {error}\n"
            if on_output:
                on_output(text)
            return CommandResult(code, text)
        assert process.stdout is not None
        output = _Output(process.stdout, max_output, on_output)
        stack.callback(output.abandon)
        timed_out = not _follow(process, output, time.monotonic() + timeout)
        if timed_out:
            end_group(process)
        output.finish()
    code = process.wait()
    code = 128 - code if code < 0 else code
    # A command may answer the request to stop by exiting with 0.
    return CommandResult(code or 124 * timed_out, output.kept.text(), timed_out)


def split(command: str) -> list[str] | None:
    """The arguments of a command that means the same without a shell, else None."""
    command = command.strip()
    if "\0" in command or _SINGLE_QUOTED_OR_PLAIN.sub("", command):
        return None
    if re.search(r"(^|\s)[#~]", re.sub(r"""'[^']*'|"[^"]*\"""", "_", command)):
        return None
    words = shlex.split(command)
    if not words or words[0] in _SHELL_WORDS or re.match(r"\w+=", command):
        return None
    return words


def _follow(process: "subprocess.Popen[bytes]", output: "_Output", deadline: float) -> bool:
    """Collect output until the command exits (True) or its time is up (False)."""
    while process.poll() is None:
        if time.monotonic() >= deadline:
            return False
        if output.closed:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
        output.collect(0 if output.closed else _POLL_SECONDS)
    return True


class _Output:
    """What a pipe delivers, read by a thread so that waits can end."""

    def __init__(self, pipe: IO[bytes], limit: int, listener: Callable[[str], None] | None) -> None:
        self.closed = False
        self.kept = KeptOutput(limit)
        self._listener = listener
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._chunks: queue.Queue[bytes] = queue.Queue(_QUEUED_CHUNKS)
        self._abandoned = threading.Event()
        threading.Thread(target=self._read, args=(pipe,), daemon=True).start()

    def collect(self, wait: float) -> None:
        text = ""
        with contextlib.suppress(queue.Empty):
            chunk = self._chunks.get(timeout=wait)
            self.closed = not chunk
            text = self._decoder.decode(chunk, final=self.closed)
        self.kept.add(text)
        if self._listener:
            self._listener(text)

    def finish(self) -> None:
        """Take what is left, but wait only briefly on a background child that holds the pipe."""
        deadline = time.monotonic() + _LAST_OUTPUT_SECONDS
        backlog = 2 * _QUEUED_CHUNKS
        while not self.closed and (time.monotonic() < deadline or backlog > 0):
            backlog = 0 if self._chunks.empty() and time.monotonic() > deadline else backlog - 1
            self.collect(_POLL_SECONDS)

    def abandon(self) -> None:
        self._abandoned.set()

    def _read(self, pipe: IO[bytes]) -> None:
        # Reading goes on after the result is in, so that a background child never blocks.
        with pipe:
            while chunk := os.read(pipe.fileno(), 65536):
                self._offer(chunk)
        self._offer(b"")

    def _offer(self, chunk: bytes) -> None:
        while not self._abandoned.is_set():
            with contextlib.suppress(queue.Full):
                return self._chunks.put(chunk, timeout=_POLL_SECONDS)
        return None
