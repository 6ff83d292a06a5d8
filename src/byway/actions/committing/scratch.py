"""A throwaway worktree in which to commit, so that hooks see one change and can harm nothing."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from byway.project import git as gits
from byway.project import locate, refs
from byway.project.git import git, try_git

# Hooks and checks call the tools that are installed in these, which git does not check out.
_TOOL_FOLDERS = ("node_modules", ".venv", "venv", "vendor")
# Installing a Python project can leave modules among its sources, such as `_version.py`.
_MODULES = (".py", ".so", ".pyd")
_STARTUP = Path(__file__).with_name("startup")
_SETTINGS = ("core.logAllRefUpdates=true", "i18n.commitEncoding=UTF-8")
_CHECKOUT_SECONDS = 600


class Scratch:
    def __init__(self, source: Path, root: Path, name: str) -> None:
        self.root = root
        self._source = source
        self._name = name

    def reset(self, commit: str) -> None:
        """Make the files and the index those of the commit. It moves no branch and runs no hook."""
        git(self.root, "read-tree", "--reset", "-u", commit, timeout=_CHECKOUT_SECONDS)

    def write_staged(self, before: str) -> None:
        """Make the files those of the index. They are now those of the commit `before`."""
        tree = git(self.root, "write-tree").strip()
        git(self.root, "read-tree", before)
        self.reset(tree)

    def stand_on(self, branch: str) -> None:
        """Hooks may go by the branch's name. A commit made here then moves that branch."""
        git(self.root, "symbolic-ref", "HEAD", refs.HEADS + branch)
        self.link_tools()

    def link_tools(self) -> None:
        ignored = ("--others", "--ignored", "--exclude-standard", "--directory", "-z")
        for name in git(self._source, "ls-files", *ignored).split("\0"):
            with contextlib.suppress(OSError):
                if name.endswith(_MODULES) and not os.path.lexists(self.root / name):
                    shutil.copy(self._source / name, self.root / name)  # a check may write it anew
                elif Path(name).name in _TOOL_FOLDERS:
                    # Linked one by one: a pattern such as `venv/` would not ignore a link.
                    (self.root / name).mkdir()
                    for entry in (self._source / name).iterdir():
                        (self.root / name / entry.name).symlink_to(entry, entry.is_dir())

    def environment(self) -> dict[str, str]:
        # uv would otherwise point the linked environment at this folder.
        return environment(self.root) | {"GIT_REFLOG_ACTION": self._name, "UV_NO_SYNC": "1"}

    def commit_command(self, message: str, *more: str) -> list[str]:
        """A relative `core.hooksPath` may name a folder that git ignores, as husky's does."""
        hooks = self._source / git(self._source, "rev-parse", "--git-path", "hooks").rstrip("\n")
        file = self.root.parent / f"{self._name}.txt"
        file.write_bytes(message.encode())
        settings = (f"core.hooksPath={hooks}", *_SETTINGS)
        options = [*more, *(word for setting in settings for word in ("-c", setting))]
        # The default cleanup can drop a title that starts with `#`.
        return ["git", *options, "commit", "--quiet", "--cleanup=whitespace", f"--file={file}"]


def environment(root: Path) -> dict[str, str]:
    """In which Python imports the project from this worktree, not from where it is installed."""
    environ = gits.environment()
    return environ | {
        "PYTHONPATH": os.pathsep.join(filter(None, [str(_STARTUP), environ.get("PYTHONPATH")])),
        "BYWAY_CHECKOUTS": "\n".join(
            locate.worktrees(str(root), locate.common_git_folder(str(root)))
        ),
    }


def new_name() -> str:
    return f"byway-commit-{os.urandom(6).hex()}"


@contextlib.contextmanager
def checkout(source: Path, commit: str, name: str) -> Iterator[Scratch]:
    """The caller has noted `name`, by which `remove` finds it after a kill."""
    root = Path(tempfile.mkdtemp(prefix=name)).resolve() / source.name
    try:
        git(source, "worktree", "add", "--quiet", "--detach", "--no-checkout", str(root), commit)
        made = Scratch(source, root, name)
        made.reset(commit)
        yield made
    finally:
        _remove(source, root)


def remove(source: Path, name: str) -> None:
    """The worktree that a killed process left under this name. Its folder may be gone."""
    for line in git(source, "worktree", "list", "--porcelain").splitlines():
        root = Path(line.removeprefix("worktree "))
        if line.startswith("worktree ") and root.parent.name.startswith(name):
            _remove(source, root)


def remove_worktree(source: Path, root: Path) -> None:
    try_git(source, "worktree", "remove", "--force", "--force", str(root))


def _remove(source: Path, root: Path) -> None:
    remove_worktree(source, root)
    shutil.rmtree(root.parent, ignore_errors=True)
