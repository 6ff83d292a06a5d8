"""A build's commit as a patch that Byway can apply and undo, and the files that it cannot carry."""

from dataclasses import dataclass, field
from pathlib import Path

from byway.actions.plan import FileChange
from byway.actions.planning import plan_change
from byway.core.blobs import blob_id
from byway.core.drafts import MAX_SIZE
from byway.core.errors import BywayError
from byway.project.git import git

_LONGEST_PATCH = MAX_SIZE // 2
_PLAIN_MODES = {"000000", "100644", "100755"}  # absent, or a file: no link and no submodule
_COMPARE = ("diff-tree", "-r", "-M", "--ignore-submodules=none")
_AS_PATCH = ("-p", "--full-index", "--no-ext-diff", "--no-textconv")


@dataclass
class Change:
    """`before` has git's id for the former content of each file in the patch."""

    patch: str = ""
    files: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    before: dict[str, str] = field(default_factory=dict)


def between(worktree: Path, start: str, commit: str) -> Change:
    """The worktree is at `start`. A file is carried if its patch is shown to give its content."""
    change = Change()
    fields = iter(git(worktree, *_COMPARE, "-z", start, commit).split("\0")[:-1])
    for header in fields:
        old_mode, new_mode, _, blob, status = header.removeprefix(":").split()
        paths = [next(fields) for _ in range(2 if status[0] == "R" else 1)]
        wanted = dict.fromkeys(paths, "") | ({} if status == "D" else {paths[-1]: blob})
        named = (f":(literal){path}" for path in paths)
        patch = git(worktree, *_COMPARE, *_AS_PATCH, start, commit, "--", *named)
        fits = len(change.patch) + len(patch) <= _LONGEST_PATCH
        planned = _plan(worktree, patch) if fits and {old_mode, new_mode} <= _PLAIN_MODES else []
        change.files += [_as_text(path) for path in paths]
        if {file.path: _id_after(worktree, file) for file in planned} == wanted:
            change.patch += patch
            change.before |= {f.path: blob_id(f.before) for f in planned if f.before is not None}
        else:
            change.left_out += [_as_text(path) for path in paths]
    return change


def _plan(worktree: Path, patch: str) -> list[FileChange]:
    if patch != _as_text(patch) or "\0" in patch:
        return []
    try:
        return list(plan_change({"type": "edit-file", "patch": patch}, worktree).changes)
    except BywayError:
        return []


def _id_after(worktree: Path, file: FileChange) -> str:
    """As git would store it, which may be with other line endings."""
    if file.after is None:
        return ""
    content = file.after.decode("utf-8", "surrogateescape")
    return git(worktree, "hash-object", "--stdin", f"--path={file.path}", stdin=content).strip()


def _as_text(text: str) -> str:
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
