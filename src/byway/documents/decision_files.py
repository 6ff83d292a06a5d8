"""Where decision records are. It parses nothing, so that filing can afford to call it."""

import os
import re
from pathlib import Path

from byway.project.files import names_in

FOLDER = ".decisions"
DOSSIER_FILE = "session.json"

_VERSION = re.compile(r"adr(?:-v\d+)?\.md", re.I)
_NUMBERED = re.compile(r"(?:[a-z]{1,8}[-_]?)?\d+[-_. ].*\.md|(?:adr[-_]?)?\d+\.md", re.I)
_WORKING_PAPERS = {"constraints.md", "evaluation.md", DOSSIER_FILE}


def record_files(root: Path) -> dict[str, list[str]]:
    """Each slug with the paths of its versions, which are none while it is unfinished.

    A decision is a folder with an `adr.md`, or a numbered file such as `0007-use-sqlite.md`.
    """
    top = root / FOLDER
    folders: dict[str, list[str]] = {}
    single_files: dict[str, list[str]] = {}
    for name in names_in(top):
        if _NUMBERED.fullmatch(name) and "template" not in name.casefold():
            single_files[name[:-3]] = [f"{FOLDER}/{name}"]
        elif not name.startswith((".", "_")):
            inside = names_in(top / name)
            versions = [f"{FOLDER}/{name}/{each}" for each in inside if _VERSION.fullmatch(each)]
            if versions or _WORKING_PAPERS.intersection(inside):
                folders[name] = versions
                continue
            for each in filter(_NUMBERED.fullmatch, inside):
                single_files.setdefault(each[:-3], [f"{FOLDER}/{name}/{each}"])
    recorded = {slug: paths for slug, paths in folders.items() if paths}
    return {**folders, **single_files, **recorded}


def fingerprint(root: Path) -> str:
    """Changes when any record does."""
    marks = []
    for paths in record_files(root).values():
        for path in paths:
            try:
                status = os.stat(os.path.join(root, path))
            except OSError:
                continue
            marks.append(f"{path} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")
    return "\n".join(marks)
