"""News that waits to be sent. A filing leaves a file here, and a short-lived process sends it."""

import contextlib
import json
import os
import time
from pathlib import Path

from byway.project.files import names_in
from byway.project.project import Project

FOLDER = "notify"
#: A burst is over after this many seconds without news.
QUIET = 2.0
_SENDER_SLEEPS = 1.0  # as runtime/notifier.py does, before it looks
_SUFFIX = ".news"


def add(project: Project, news: list[tuple[str, str]]) -> None:
    """Each is an item's id and a kind of news. The change has committed, so nothing is raised."""
    folder = project.home / FOLDER
    with contextlib.suppress(OSError):
        project.make_home()
        folder.mkdir(exist_ok=True)
        # Without a flush to the disk: a filing should not wait for one more.
        path = folder / f"{time.time_ns()}-{os.urandom(4).hex()}"
        path.write_text(json.dumps(news), "utf-8")
        path.replace(path.with_suffix(_SUFFIX))
        start_sender(project)


def waiting(project: Project) -> list[Path]:
    folder = project.home / FOLDER
    return [folder / name for name in names_in(folder) if name.endswith(_SUFFIX)]


def start_sender(project: Project) -> None:
    """Unless one was started so lately that it has yet to look."""
    started = project.home / FOLDER / "started"
    with contextlib.suppress(OSError):
        if started.exists() and abs(time.time() - started.stat().st_mtime) < _SENDER_SLEEPS:
            return
        started.touch()
        from byway.project import background

        background.start("byway.runtime.notifier", [], project.root)


def read(path: Path) -> list[tuple[str, str]]:
    with contextlib.suppress(OSError, ValueError):  # a power cut can leave it empty
        return [(identifier, kind) for identifier, kind in json.loads(path.read_bytes())]
    return []
