"""The entry point. Whatever goes wrong it exits 0, because a host takes 2 to mean "block"."""

import os
import sys

_LARGEST_PAYLOAD = 64 * 1024 * 1024
USAGE = "byway-hook reads one hook payload on standard input. `byway init` installs it.\n"


def main() -> None:
    status = 0
    try:
        status = _serve()
    finally:
        # Also skips the interpreter's clean-up, which would be a tenth of an idle run.
        os._exit(status)


def _serve() -> int:
    """Arguments other than a host's name are ignored: a newer plugin may pass more."""
    if sys.stdin.isatty():
        os.write(2, USAGE.encode())
        return 0
    from byway.hooks.respond import respond
    from byway.hosts.events import read_object
    from byway.hosts.table import read_event

    data = sys.stdin.buffer.read(_LARGEST_PAYLOAD + 1)
    if len(data) > _LARGEST_PAYLOAD:
        while sys.stdin.buffer.read(_LARGEST_PAYLOAD):  # The host is still writing.
            pass
        os.write(2, b"byway-hook skipped an event of over 64 MB. Messages wait for the next.\n")
        return 0
    event = read_event(read_object(data), os.environ, "".join(sys.argv[1:2]))
    reply = respond(event)
    stream = sys.stderr if reply.wake else sys.stdout
    stream.buffer.write((reply.wake or event.render(reply)).encode("utf-8", "replace"))
    stream.flush()
    return 2 if reply.wake else 0
