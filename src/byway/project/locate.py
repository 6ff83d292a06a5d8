"""Finds a project and its store without running git.

The hook loads this on every tool call, so it imports nothing that start-up has not.
"""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

BUILD_SCRATCH = "byway-do-"  # starts the name of the folder that holds a build's worktrees
FOLDER_OUTSIDE_GIT = ".byway"
STORE_FILE = "byway.db"
WORKTREE_SPOOL = ".byway-spool"
SAVED_LOCATION = "store-location"
STORE_WENT_BACK = "store-went-back"
REFTABLE_HEAD = ".invalid"
_ORIGIN, _SEAL = "origin", "seal"


class Location:
    """Where things are. None of the folders need exist yet.

    `anchor` is the project's own folder, `.git/byway` or `.byway`. `store` is the folder or URL
    of the database, and `home` holds this checkout's local state. By default all three are one.
    `unused` is a `.byway` folder in the repository that holds an inbox which is not read.
    """

    __slots__ = ("anchor", "home", "in_git", "root", "store", "unused")

    def __init__(self, root: str, in_git: bool, anchor: str, store: str, unused: str = "") -> None:
        self.unused = unused
        self.root = root
        self.in_git = in_git
        self.anchor = anchor
        self.store = store
        self.home = anchor if store == anchor or is_url(store) else _home_in(store, anchor)


def is_url(store: str) -> bool:
    return "://" in store


def locate(start: str, environ: "Mapping[str, str]") -> Location:
    root, git_folder, with_inbox = _find_root(os.path.realpath(start))
    anchor = os.path.join(root, FOLDER_OUTSIDE_GIT)
    if git_folder:
        beside_git = os.path.join(git_folder, "byway")
        # An inbox begun before `git init` stays in use until it has been moved.
        if os.path.isdir(beside_git) or not is_sealed(anchor):
            anchor = beside_git
    store = environ.get("BYWAY_STORE", "").strip()
    if not store and not is_foreign(anchor):
        store = saved_location(anchor)
    if store and not is_url(store):
        store = os.path.realpath(os.path.join(root, os.path.expanduser(store)))
    early = os.path.join(with_inbox or root, FOLDER_OUTSIDE_GIT)
    holds = (os.path.isfile(os.path.join(early, name)) for name in (STORE_FILE, SAVED_LOCATION))
    unused = early if early != anchor and any(holds) else ""
    return Location(root, git_folder is not None, anchor, store or anchor, unused)


def saved_location(anchor: str) -> str:
    path = os.path.join(anchor, SAVED_LOCATION)
    return first_line(path) if os.path.isfile(path) else ""


def _find_root(start: str) -> tuple[str, str | None, str | None]:
    """The worktree, its common git folder, and the nearest folder with a `.byway` in it."""
    with_inbox = None
    folder = start
    while True:
        if git_folder := common_git_folder(folder):
            return folder, git_folder, with_inbox
        if with_inbox is None and os.path.isdir(os.path.join(folder, FOLDER_OUTSIDE_GIT)):
            with_inbox = folder
        parent = os.path.dirname(folder)
        if parent == folder:
            return with_inbox or start, None, with_inbox
        folder = parent


def own_git_folder(worktree: str) -> str:
    """In a linked worktree or a submodule, `.git` is a file that names it."""
    folder = os.path.join(worktree, ".git")
    if os.path.isfile(folder):
        return os.path.join(worktree, first_line(folder).removeprefix("gitdir:").strip())
    return folder


def head_of(worktree: str) -> str:
    """Its branch, or a commit's id. With reftable storage it is `REFTABLE_HEAD`: only git knows."""
    head = first_line(os.path.join(own_git_folder(worktree), "HEAD"))
    return head.removeprefix("ref: refs/heads/")


def common_git_folder(worktree: str) -> str | None:
    folder = own_git_folder(worktree)
    if not os.path.isfile(os.path.join(folder, "HEAD")):
        return None
    common = first_line(os.path.join(folder, "commondir"))
    return os.path.realpath(os.path.join(folder, common))


def worktrees(root: str, common: str | None) -> list[str]:
    """The worktree at `root`, then the repository's others, read from git's own records."""
    found = [root]
    if common:
        if os.path.basename(common) == ".git":
            found.append(os.path.dirname(common))
        records = os.path.join(common, "worktrees")
        for name in sorted(os.listdir(records)) if os.path.isdir(records) else ():
            if link := first_line(os.path.join(records, name, "gitdir")):
                found.append(os.path.dirname(os.path.realpath(os.path.join(records, name, link))))
    return list(dict.fromkeys(found))


def _home_in(store: str, anchor: str) -> str:
    import zlib

    return os.path.join(store, "checkouts", f"{zlib.crc32(os.fsencode(anchor)):08x}")


def first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(8192)).strip()
    except OSError:
        return ""


def is_foreign(anchor: str) -> bool:
    """Whether this is a `.byway` folder that was copied or downloaded rather than made here."""
    in_worktree = os.path.basename(anchor) == FOLDER_OUTSIDE_GIT
    return in_worktree and os.path.lexists(anchor) and not is_sealed(anchor)


def is_sealed(folder: str) -> bool:
    recorded = first_line(os.path.join(folder, _SEAL))
    return bool(recorded) and not os.path.islink(folder) and recorded == _identity(folder)


def seal(folder: str) -> None:
    with open(os.path.join(folder, _ORIGIN), "ab"):
        pass
    with open(os.path.join(folder, _SEAL), "w", encoding="ascii") as file:
        file.write(_identity(folder))


def _identity(folder: str) -> str:
    """What no archive or clone can carry: a file's inode and the time the system gave it."""
    try:
        status = os.lstat(os.path.join(folder, _ORIGIN))
    except OSError:
        return ""
    return f"{status.st_ino}:{status.st_ctime_ns}"
