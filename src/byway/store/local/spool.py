"""Holds filings as files while the store cannot take them."""

import contextlib
import os
import time
from pathlib import Path

from byway.core.errors import StoreUnavailable
from byway.project.files import names_in, write_atomic
from byway.project.locate import WORKTREE_SPOOL
from byway.project.project import Project

_FOLDER = "spool"


def _folders(project: Project) -> list[Path]:
    """A sandbox may allow writing nowhere but the worktree. A link could lead anywhere."""
    folders = [project.home / _FOLDER, project.root / WORKTREE_SPOOL]
    return [folder for folder in folders if not os.path.islink(folder)]


def write(project: Project, filing: str, limit: int) -> None:
    if len(waiting(project)) >= limit:
        raise StoreUnavailable(
            f"The store cannot be written and its spool is full ({limit:,} filings). "
            "This filing was not saved.",
            "Run `byway doctor` to see what is wrong with the store, then file it again.",
        )
    name = f"{time.time_ns()}-{os.urandom(4).hex()}.json"
    reason = "no folder is writable"
    for folder in _folders(project):
        try:
            if folder.name != WORKTREE_SPOOL:
                project.make_home()
            elif not os.path.lexists(folder / ".gitignore"):
                folder.mkdir(mode=0o700, exist_ok=True)
                write_atomic(folder / ".gitignore", "*\n")
            write_atomic(folder / name, filing, 0o600)
        except OSError as error:
            reason = error.strerror or str(error)
        else:
            return
    raise StoreUnavailable(
        f"Neither the store nor its spool can be written: {reason}. This filing was not saved.",
        "Free some space, or set BYWAY_STORE to a writable folder, then file it again.",
    )


def waiting(project: Project) -> list[Path]:
    """Spooled filings, oldest first, from every worktree."""
    folders = [os.path.join(project.home, _FOLDER)]
    folders += [os.path.join(tree, WORKTREE_SPOOL) for tree in project.worktree_paths()]
    found = [Path(folder, name) for folder in folders for name in names_in(folder)]
    plain = (
        it for it in found if it.suffix == ".json" and not any(map(os.path.islink, (it.parent, it)))
    )
    return sorted(plain, key=lambda path: path.name)


def remove(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()


def set_aside(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.rename(path.with_suffix(".unreadable"))


def remove_empty_folders(project: Project) -> None:
    """Only on leaving a project: at any other time a sandboxed agent may be about to write."""
    for tree in {project.root, *project.worktrees()}:
        folder = tree / WORKTREE_SPOOL
        if not folder.is_symlink() and list(names_in(folder)) == [".gitignore"]:
            with contextlib.suppress(OSError):
                (folder / ".gitignore").unlink()
                folder.rmdir()
