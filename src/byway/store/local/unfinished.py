"""Keeps a long import or batch on disk while it is written, so that a crash cannot leave half."""

import contextlib
import os
import time
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path

from byway.core.errors import PartlySaved, Refused, StoreUnavailable
from byway.project.files import Busy, locked, names_in, sync_folder
from byway.project.project import Project
from byway.store.local import notices

IMPORT, BATCH = ".import", ".batch"
_PARTIAL, _LOCK = ".partial", ".lock"
_PARTLY_SAVED = "A part is saved, and a later command will save the rest."


@contextlib.contextmanager
def kept(project: Project, kind: str, content: Iterable[bytes]) -> Iterator[None]:
    """The file stays if the block fails, or the process dies."""
    project.make_home()
    path = project.unfinished_folder / f"{time.time_ns()}-{os.urandom(4).hex()}{_PARTIAL}"
    with _held(path):
        try:
            path.touch(0o600)
            with path.open("wb") as file:
                file.writelines(content)
                file.flush()
                os.fsync(file.fileno())
            whole = path.rename(path.with_suffix(kind))
        finally:
            path.unlink(missing_ok=True)
        sync_folder(path.parent)
        try:
            yield
        except StoreUnavailable as error:
            raise PartlySaved(error.cause, f"{error.remedy} {_PARTLY_SAVED}") from None
        except KeyboardInterrupt:
            notices.post(project.store_folder, f"It is too late to cancel. {_PARTLY_SAVED}")
            raise
        whole.unlink()


def require_none(project: Project) -> None:
    """Before taking items out of the store, which could leave half of one, or be undone by it."""
    if any(name.endswith((IMPORT, BATCH)) for name in names_in(project.unfinished_folder)):
        raise Refused(
            "An import or a batch is only partly saved.",
            f"Wait for it to finish. To give up the rest, empty {project.unfinished_folder}.",
        )


def abandoned(project: Project) -> Generator[Path, None, None]:
    """The files that no process is working on, oldest first. Each is held while it is looked at."""
    for path in (project.unfinished_folder / name for name in names_in(project.unfinished_folder)):
        if path.suffix in (IMPORT, BATCH, _PARTIAL):
            with contextlib.suppress(Busy), _held(path):
                if path.suffix == _PARTIAL:  # nothing of it had been saved
                    path.unlink(missing_ok=True)
                elif path.exists():
                    yield path


@contextlib.contextmanager
def _held(path: Path) -> Iterator[None]:
    lock = path.with_suffix(_LOCK)
    with locked(lock, timeout=0):
        try:
            yield
        finally:
            with contextlib.suppress(OSError):  # Windows refuses, and deletes it on release
                lock.unlink()
