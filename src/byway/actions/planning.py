"""Turns an action into a plan, reading the files and writing nothing."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from byway.actions.edits import apply_edits, partly_applied, taken_back
from byway.actions.errors import AlreadyApplied
from byway.actions.patch_format import parse_patch
from byway.actions.patching import apply_file_patch
from byway.actions.plan import FileChange, Plan
from byway.actions.staged_files import StagedFiles, encoded
from byway.actions.textfile import TextFile
from byway.core.blobs import blob_id
from byway.core.drafts import MOST_EDITS
from byway.core.errors import Refused
from byway.core.record import Action

Step = Callable[[], None]


def plan_change(action: Action, root: Path, as_filed: Mapping[str, str] | None = None) -> Plan:
    """Refuses a change that does not fit the files, is already in them, or changes nothing.

    `as_filed` gives git's id for each file's content when the action was filed.
    """
    tree = StagedFiles(root, as_filed)
    present = _stage(action, tree)
    for path in list(_removed_since_filing(action, tree)):
        present.append(AlreadyApplied(f"The change is already in {path}."))
        tree.write(path, tree.file(path).before or b"")
    if present and tree.changes():
        raise partly_applied(f"{present[0].cause} That part")
    if present:
        raise present[0]
    if not tree.changes():
        raise Refused(
            "The change would leave every file as it is.",
            "Give the item new text that differs from the old, or close it.",
        )
    return tree.plan()


def _stage(action: Action, tree: StagedFiles) -> list[AlreadyApplied]:
    """Make the change in `tree`, and return the parts that were there already."""
    present = []
    for step in _steps(action, tree):
        try:
            step()
        except AlreadyApplied as error:
            present.append(error)
    return present


def _steps(action: Action, tree: StagedFiles) -> list[Step]:
    """One step for each file."""
    given = [name for name in ("edits", "patch", "content") if action.get(name)]
    if len(given) > 1:
        raise Refused(f"The action has both `{given[0]}` and `{given[1]}`.", "Keep one of them.")
    file_path = action.get("file_path")
    if given == ["patch"]:
        patches = parse_patch(action["patch"])
        if len(patches) > 1 and all(patch.old_name for patch in patches):
            file_path = None  # it cannot be the full name of each
        return [partial(apply_file_patch, tree, patch, file_path) for patch in patches]
    if action.get("type") == "delete-file":
        if given:
            raise Refused(f"The action both deletes a file and has `{given[0]}`.", "Keep one.")
        return [partial(tree.delete, _required(file_path))]
    if given == ["edits"]:
        return _edit_steps(action, tree)
    if "content" in action:
        name = _required(file_path)
        return [partial(tree.create, name, encoded(name, TextFile([action["content"]], ["\n"])))]
    raise Refused("The action holds no change to make.", "Give it `edits`, a `patch` or `content`.")


def _edit_steps(action: Action, tree: StagedFiles) -> list[Step]:
    if len(action["edits"]) > MOST_EDITS:
        raise Refused(f"The action has more than {MOST_EDITS:,} edits.", "Send a `patch` instead.")
    by_file: dict[str, list[tuple[str, str]]] = {}
    for edit in action["edits"]:
        file = tree.file(_required(edit.get("file_path") or action.get("file_path")))
        by_file.setdefault(file.path, []).append((edit["old"], edit["new"]))
    return [partial(_edit, tree, path, edits) for path, edits in by_file.items()]


def _edit(tree: StagedFiles, path: str, edits: list[tuple[str, str]]) -> None:
    if edits[0][0] == "" and not tree.exists(path):
        tree.create(path, b"")
    text = tree.read_text(path, (side for edit in edits for side in edit))
    changed = tree.has_changed(path)
    if changed:
        # Text alone cannot always tell, as when one of several identical lines was removed.
        with contextlib.suppress(UnicodeEncodeError):
            earlier = taken_back(text, edits)
            if earlier and blob_id(earlier.encode()) == tree.as_filed[path]:
                raise AlreadyApplied(f"The change is already in {path}.")
    tree.write(path, encoded(path, apply_edits(path, text, edits, whole_words=changed)))


def _required(file_path: str | None) -> str:
    if not file_path:
        raise Refused("The action does not say which file it changes.", "Set `action.file_path`.")
    return file_path


def _removed_since_filing(action: Action, tree: StagedFiles) -> Iterator[str]:
    """The files in which the action's removal was made since filing, though its text still fits.

    That happens when it took one of several identical lines, or only broke a line in two.
    """
    suspects = [c for c in tree.changes() if tree.has_changed(c.path) and _adds_no_word(c)]
    if not suspects:
        return
    from byway.actions.undo import without  # slow to import, and filing never gets here
    from byway.project.git import file_in_git

    then = StagedFiles(tree.root)
    filed = {}
    for path in filter(tree.has_changed, (change.path for change in tree.changes())):
        if (content := file_in_git(tree.root, tree.as_filed[path])) is not None:
            filed[path] = content
            then.write(path, content)
    try:
        _stage(action, then)
        for path, now in ((c.path, c.before) for c in suspects if c.path in filed):
            there = FileChange(path, filed[path], then.read(path))
            back = FileChange(path, there.after, there.before)
            if without(there, now) != now == without(back, now):
                yield path
    except Refused:
        return


def _adds_no_word(change: FileChange) -> bool:
    before, after = change.before, change.after
    return bool(before and after and Counter(after.split()) <= Counter(before.split()))
