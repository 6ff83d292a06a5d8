"""Works out which file a relative path means, when its author works below the project's root."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from byway.core.errors import Fault, Refused
from byway.core.items import LINE_SUFFIX
from byway.project.project import Project

_HEADER = r"(?m)^[ \t]*(?:diff --git |--- .*\n[ \t]*\+\+\+ |\*\*\* [A-Z][\w ]+:|(?:rename|copy) ).*"


def settle_paths(
    project: Project, body: dict[str, Any], known: Collection[str] = ()
) -> list[Fault]:
    """Make each path relative to the root. The faults name those that could mean two files.

    Paths in `known` are the root's already.
    """
    if project.working_folder == project.root:
        return []
    paths = _Paths(project, known)
    action, context = body["action"], body["context"]
    typed = action.get("file_path")
    edits = action.get("edits", [])
    if typed:
        creates = "content" in action or any(not e["old"] and "file_path" not in e for e in edits)
        action["file_path"] = paths.meant(typed, "action.file_path", creates=creates)
    for edit in edits:
        if "file_path" in edit:
            edit["file_path"] = paths.meant(
                edit["file_path"], "action.edits", creates=not edit["old"]
            )
    if "patch" in action:
        action["patch"] = _settled_patch(paths, action["patch"], action.get("file_path"))
    for position, path in enumerate(context.get("related_files", ())):
        name = re.sub(f"{LINE_SUFFIX}$", "", path)
        meant = paths.meant(name, "context.related_files")
        context["related_files"][position] = meant + path.removeprefix(name)
    return list(paths.faults.values())


class _Paths:
    def __init__(self, project: Project, known: Collection[str]) -> None:
        self.root, self.folder = project.root, project.working_folder
        self.faults: dict[str, Fault] = {}
        self._settled = {path: path for path in known}

    def meant(self, path: str, field: str, *, creates: bool = False) -> str:
        if path not in self._settled:
            self._settled[path] = self._choose(path, field, creates)
        return self._settled[path]

    def _choose(self, path: str, field: str, creates: bool) -> str:
        name = path.replace("\\", "/")
        if not name or os.path.isabs(path) or name.startswith("~"):
            return path
        here = Path(os.path.relpath(self.folder / name, self.root)).as_posix()
        # A new file is placed by the folder that it goes into.
        probe = name.partition("/")[0] if creates else name
        at_root, below = (os.path.lexists(top / probe) for top in (self.root, self.folder))
        if name.startswith("../") or (name.startswith("./") and (below or not at_root)):
            return here
        if at_root != below and not (creates and probe == name):
            return here if below else path
        is_one_file = os.path.realpath(self.root / name) == os.path.realpath(self.folder / name)
        if (at_root or creates) and not is_one_file:
            other = Path(os.path.relpath(self.root / name, self.folder)).as_posix()
            advice = f"write ./{name} for the first, or {other} for the second"
            cause = f"could mean {here} or the root's {name}; {advice}"
            self.faults[path] = Fault(field, cause)
        return path


def _settled_patch(paths: _Paths, text: str, file_path: str | None) -> str:
    # Slow to import, and seldom needed.
    from byway.actions.patch_format import parse_patch
    from byway.actions.patching import is_content, names, starts_from_nothing
    from byway.actions.staged_files import StagedFiles

    tree = StagedFiles(paths.root)
    try:
        patches = parse_patch(text)
        named = [names(tree, one, file_path if len(patches) == 1 else None) for one in patches]
    except Refused:
        return text  # Filing says what is wrong with it.
    pairs = list(zip(patches, named, strict=True))
    if any(
        tree.exists(old) and is_content(one.blobs[0], tree.read(old)) for one, (old, _) in pairs
    ):
        return text  # Git made it, and names files from the root.
    moves = {}
    for one, (old, new) in pairs:
        for name in {old, new} - {file_path}:
            creates = one.creates or starts_from_nothing(one) or name != old
            moves[name] = paths.meant(name, "action.patch", creates=creates)
    moves = {name: meant for name, meant in moves.items() if name != meant}
    if not moves:
        return text
    choices = "|".join(map(re.escape, sorted(moves, key=len, reverse=True)))
    name_pattern = rf'((?<=[\s:])"?(?:[abciow]/)??)({choices})(?="?(?:\s|$))'
    return re.sub(
        _HEADER,
        lambda header: re.sub(name_pattern, lambda at: at[1] + moves[at[2]], header[0]),
        text,
    )
