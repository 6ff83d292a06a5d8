"""Which logs are this project's, judged by where they began."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Iterable

from byway.project.git import try_git
from byway.project.project import Project
from byway.transcripts.checkouts import absolute, below
from byway.transcripts.sources import Opening

_COMMIT = re.compile(r"[0-9a-f]{40,64}")
_BRANCHES_OF_ANY_PROJECT = {"main", "master", "develop", "dev", "trunk"}


def roots_of(checkouts: Iterable[os.PathLike[str]]) -> list[str]:
    """Longest first. macOS opens a name in either Unicode form, and logs may hold the other."""
    roots: set[str] = set()
    for root in map(os.fspath, checkouts):
        forms = {unicodedata.normalize("NFC", root), unicodedata.normalize("NFD", root)}
        same = (it for it in forms if not os.path.exists(it) or _is_same(it, root))
        roots.update(absolute(it, "") for it in (root, *same))
    return sorted(roots, key=lambda root: (-len(root), root))


def _is_same(one: str, other: str) -> bool:
    return os.path.exists(other) and os.path.samefile(one, other)


def belongs(cwd: str, roots: list[str]) -> bool:
    """Whether a folder is in one of these checkouts, and not in a repository nested there."""
    folder = absolute(os.path.realpath(cwd), "")
    if not any(below(root, folder) is not None for root in roots):
        return False
    while folder not in roots:
        if os.path.exists(os.path.join(folder, ".git")):
            return False
        folder = posixpath.dirname(folder)
    return True


def in_removed_worktrees(project: Project, starts: Iterable[Opening]) -> set[Opening]:
    """Those whose folder is gone, and which began on a commit of this repository.

    Where a log names no commit, its branch must be one of this repository's own, and its folder
    must be named after the project.
    """
    gone = [
        it for it in starts if it.cwd and (it.commit or it.branch) and not os.path.exists(it.cwd)
    ]
    if not gone:
        return set()
    asked = "".join(f"{it}\n" for it in {it.commit for it in gone} if _COMMIT.fullmatch(it))
    # In a partial clone, git would ask the remote for each commit that it lacks.
    options = ["--no-walk", "--ignore-missing", "--missing=allow-any", "--stdin"]
    commits = set((try_git(project.root, "rev-list", *options, stdin=asked) or "").split())
    refs = try_git(project.root, "branch", "--all", "--format=%(refname)") or ""
    branches = {re.sub(r"^refs/(?:heads|remotes/[^/]+)/", "", ref) for ref in refs.split()}
    branches -= {"HEAD", *_BRANCHES_OF_ANY_PROJECT}
    names = "|".join(re.escape(root.name) for root in project.worktrees())
    named_after = re.compile(rf"/(?:{names})(?:$|[/._-])")
    return {
        it
        for it in gone
        if it.commit in commits
        or (not it.commit and it.branch in branches and named_after.search(absolute(it.cwd, "")))
    }
