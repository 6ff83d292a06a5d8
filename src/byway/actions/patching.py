"""Applies one file's part of a patch to a draft: which file it means, and what becomes of it."""

import hashlib
import os
from dataclasses import replace

from byway.actions.errors import AlreadyApplied, NoMatch
from byway.actions.hunks import apply_hunks
from byway.actions.patch_format import FilePatch
from byway.actions.plan import SYMLINK
from byway.actions.staged_files import StagedFiles, encoded
from byway.actions.textfile import TextFile
from byway.core.blobs import blob_id
from byway.core.errors import Refused

_SCRATCH_SUFFIXES = (".orig", ".old", ".bak", ".new", "~")


def apply_file_patch(tree: StagedFiles, patch: FilePatch, file_path: str | None) -> None:
    """`file_path` stands in where the patch names no file, or only the end of its path."""
    old, new = names(tree, patch, file_path)
    if patch.git_mode in ("120000", "160000"):
        raise Refused(f"The patch sets a link or submodule, {new}.", "Make that change yourself.")
    if patch.deletes:
        _delete(tree, patch, old)
    elif patch.creates or (starts_from_nothing(patch) and not tree.exists(old)):
        empty = TextFile([""], ["\n"])
        tree.create(new, encoded(new, apply_hunks(new, empty, patch.hunks, pristine=True)))
    elif old == new:
        tree.write(new, _patched(tree, patch, old))
    else:
        _move(tree, patch, old, new)
    if patch.git_mode and not patch.deletes:
        _set_executable(tree, new, patch.git_mode == "100755")


def _patched(tree: StagedFiles, patch: FilePatch, name: str) -> bytes:
    data = tree.read(name)
    if not patch.hunks:
        return data
    is_old, is_new = (is_content(blob, data) for blob in patch.blobs)
    if is_new and not is_old:
        raise AlreadyApplied(f"The change is already in {name}.")
    hunks = patch.hunks
    if tree.has_changed(name) and not is_old:
        hunks = [replace(hunk, outdated=True) for hunk in hunks]
    text = apply_hunks(name, _text(tree, patch, name), hunks, pristine=is_old)
    return encoded(name, text)


def is_content(blob: str, data: bytes) -> bool:
    """A repository names contents by SHA-1 or by SHA-256, and a patch does not say which."""
    ids = blob_id(data), hashlib.sha256(b"blob %d\0%b" % (len(data), data)).hexdigest()
    return any(one.startswith(blob) for one in ids)


def _text(tree: StagedFiles, patch: FilePatch, name: str) -> TextFile:
    return tree.read_text(name, (line.text for hunk in patch.hunks for line in hunk.lines))


def _delete(tree: StagedFiles, patch: FilePatch, name: str) -> None:
    file = tree.file(name, follow=False)
    if patch.hunks and file.after is not None and file.mode != SYMLINK:
        rest = apply_hunks(name, _text(tree, patch, name), patch.hunks, pristine=True)
        if any(line.strip() for line in rest.lines):
            raise NoMatch(
                f"The patch deletes {name}, but the file has lines that the patch does not show.",
                "Check that they can go too, then suggest a `delete-file`.",
            )
    tree.delete(name)


def _move(tree: StagedFiles, patch: FilePatch, old: str, new: str) -> None:
    if not tree.exists(old) and tree.exists(new):
        _patched(tree, patch, new)
        if not patch.hunks:
            raise AlreadyApplied(f"{old} has already been moved to {new}.")
    if tree.file(old, follow=False).mode == SYMLINK:
        raise Refused(f"The patch moves a link, {old}.", "Make that change yourself.")
    source = tree
    if patch.copies:
        source = StagedFiles(tree.root)  # git copies from the file as it was before the patch
    tree.create(new, _patched(source, patch, old), source.file(old).mode)
    if not patch.copies:
        tree.delete(old)


def _set_executable(tree: StagedFiles, name: str, executable: bool) -> None:
    mode = tree.file(name).mode
    if mode is None:
        if executable:
            tree.set_mode(name, 0o755)
    elif os.name != "nt":
        tree.set_mode(name, mode | (mode & 0o444) >> 2 if executable else mode & ~0o111)


def starts_from_nothing(patch: FilePatch) -> bool:
    return len(patch.hunks) == 1 and patch.hunks[0].old_start == 0 and not patch.hunks[0].old


def names(tree: StagedFiles, patch: FilePatch, file_path: str | None) -> tuple[str, str]:
    old, new = patch.old_name or file_path, patch.new_name or file_path
    if not old or not new or (patch.creates and patch.deletes):
        raise Refused(
            "The patch does not say which file it changes.",
            "Begin it with `--- a/PATH` and `+++ b/PATH`, or set `action.file_path`.",
        )
    if not patch.old_name:
        return old, new
    if not patch.plain_names:
        old, new = _without_prefixes(tree, old, new, patch)
    if not (patch.plain_names or patch.creates or patch.deletes):
        if old.endswith(_SCRATCH_SUFFIXES) and old.startswith(new):
            old = new
        elif new.endswith(_SCRATCH_SUFFIXES) and new.startswith(old):
            new = old
    if old != new or not file_path or not file_path.endswith(f"/{old}"):
        return old, new
    if tree.exists(old) and not patch.creates and (patch.from_git or not tree.exists(file_path)):
        raise Refused(
            f"The patch names {old}, but `action.file_path` names {file_path}.",
            "Give the same path in both.",
        )
    return file_path, file_path


def _without_prefixes(tree: StagedFiles, old: str, new: str, patch: FilePatch) -> tuple[str, str]:
    """Take off `a/` and `b/` or their like, unless they are real folders that the patch means."""
    (old_top, _, old_rest), (new_top, _, new_rest) = old.partition("/"), new.partition("/")
    if (old_top, new_top) == ("a", "b"):
        return old_rest, new_rest
    if old_rest and old_rest == new_rest and old_top != new_top:
        is_move = not patch.from_git and (tree.exists(old) or tree.exists(new))
        return (old, new) if is_move else (old_rest, new_rest)
    meant_whole = patch.creates or tree.exists(old) or not tree.exists(old_rest)
    if patch.unprefixed and old == new and meant_whole:
        return old, new

    def bare(name: str) -> str:
        top, _, rest = name.partition("/")
        if top not in ("a", "b") or not rest:
            return name
        real = (tree.root / top).is_dir() and not tree.exists(rest)
        return name if real and not (patch.from_git and old != new) else rest

    return bare(old), bare(new)
