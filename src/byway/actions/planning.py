"""Turns an action into a plan, reading the files and writing nothing."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from byway.actions.draft import DraftTree, encoded
from byway.actions.edits import apply_edits, partly_applied
from byway.actions.errors import AlreadyApplied, MissingFile, NoMatch
from byway.actions.patch_format import parse_patch
from byway.actions.patching import apply_file_patch
from byway.actions.plan import Plan
from byway.actions.textfile import TextFile
from byway.core.errors import Refused
from byway.core.record import Action

__all__ = ["AlreadyApplied", "MissingFile", "NoMatch", "already_applied", "plan_change"]

Step = Callable[[], None]


def plan_change(action: Action, root: Path) -> Plan:
    """Refuses a change that does not fit the files, is already in them, or changes nothing."""
    tree = DraftTree(root)
    present: list[AlreadyApplied] = []
    for step in _steps(action, tree):
        try:
            step()
        except AlreadyApplied as error:
            present.append(error)
    if present and tree.changes():
        raise partly_applied(f"{present[0].cause} That part")
    if present:
        raise present[0]
    if not tree.changes():
        raise Refused(
            "The change would leave every file as it is.",
            "Give the suggestion new text that differs from the old, or close it.",
        )
    return tree.plan()


def already_applied(action: Action, root: Path) -> bool:
    """Whether the files hold the whole change. False whenever that is in doubt."""
    try:
        plan_change(action, root)
    except Refused as refusal:
        return isinstance(refusal, AlreadyApplied)
    return False


def _steps(action: Action, tree: DraftTree) -> list[Step]:
    """One step for each file."""
    given = [name for name in ("edits", "patch", "content") if action.get(name)]
    if len(given) > 1:
        raise Refused(f"The action has both `{given[0]}` and `{given[1]}`.", "Keep one of them.")
    file_path = action.get("file_path")
    if given == ["patch"]:
        patches = parse_patch(action["patch"])
        return [partial(apply_file_patch, tree, patch, file_path) for patch in patches]
    if action.get("type") == "delete-file":
        return [partial(tree.delete, _required(file_path))]
    if given == ["edits"]:
        return _edit_steps(action, tree)
    if "content" in action:
        name = _required(file_path)
        return [partial(tree.create, name, encoded(name, TextFile([action["content"]], ["\n"])))]
    raise Refused("The action holds no change to make.", "Give it `edits`, a `patch` or `content`.")


def _edit_steps(action: Action, tree: DraftTree) -> list[Step]:
    by_file: dict[str, list[tuple[str, str]]] = {}
    for edit in action["edits"]:
        file = tree.file(_required(edit.get("file_path") or action.get("file_path")))
        by_file.setdefault(file.path, []).append((edit["old"], edit["new"]))
    return [partial(_edit, tree, path, edits) for path, edits in by_file.items()]


def _edit(tree: DraftTree, path: str, edits: list[tuple[str, str]]) -> None:
    if edits[0][0] == "" and not tree.exists(path):
        tree.create(path, b"")
    tree.write(path, encoded(path, apply_edits(path, tree.read_text(path), edits)))


def _required(file_path: str | None) -> str:
    if not file_path:
        raise Refused("The action does not say which file it changes.", "Set `action.file_path`.")
    return file_path
