"""News that waits to be sent. A filing leaves a file here, and a short-lived process sends it."""

import contextlib
import json
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from byway.project.files import names_in
from byway.project.project import Project

FOLDER = "notify"
#: A burst is over after this many seconds without news.
QUIET = 2.0
_SENDER_SLEEPS = 1.0  # as runtime/notifier.py does, before it looks
_SUFFIX = ".news"


class Piece(NamedTuple):
    """`only_to` has the digests of the URLs that refused it, and is empty before the first try."""

    identifier: str
    kind: str
    only_to: Sequence[str] = ()
    first_tried: float = 0


def add(project: Project, news: list[tuple[str, str]]) -> None:
    """Each is an item's id and a kind of news. The change has committed, so nothing is raised."""
    with contextlib.suppress(OSError):
        keep(project, [Piece(*each) for each in news])
        start_sender(project)


def keep(project: Project, pieces: Sequence[Piece], *, wait: float = 0) -> None:
    """A file's name starts with the time at which it is due."""
    folder = project.make_home() / FOLDER
    folder.mkdir(exist_ok=True)
    # Without a flush to the disk: a filing should not wait for one more.
    path = folder / f"{time.time_ns() + int(wait * 1e9)}-{os.urandom(4).hex()}"
    path.write_text(json.dumps(pieces), "utf-8")
    path.replace(path.with_suffix(_SUFFIX))


def waiting(project: Project) -> list[Path]:
    folder, now = project.home / FOLDER, str(time.time_ns() + 1)
    return [folder / name for name in names_in(folder) if name.endswith(_SUFFIX) and name < now]


def start_sender(project: Project) -> None:
    """Unless one was started so lately that it has yet to look."""
    started = project.home / FOLDER / "started"
    with contextlib.suppress(OSError):
        if started.exists() and abs(time.time() - started.stat().st_mtime) < _SENDER_SLEEPS:
            return
        started.touch()
        from byway.project import background

        background.start("byway.runtime.notifier", [], project.root)


def read(path: Path) -> list[Piece]:
    with contextlib.suppress(OSError, ValueError):  # a power cut can leave it empty
        return [Piece(*fields) for fields in json.loads(path.read_bytes())]
    return []
