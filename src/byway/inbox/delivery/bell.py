"""A file that idle sessions watch. It exists only where `hooks.wake` is on."""

import contextlib
import os
import time

NAME = "bell"


def ring(home: str | os.PathLike[str]) -> None:
    with contextlib.suppress(OSError), open(os.path.join(home, NAME), "r+b") as file:
        file.write(b"%d\n" % time.time_ns())
