"""Where decision records are. It loads no parser, so that filing can afford to call it."""

import os
import posixpath
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from byway.core.text import decode
from byway.project.files import names_in

FOLDER = ".decisions"
DOSSIER_FILE = "session.json"

_LARGEST = 2_000_000
_VERSION = r"(?i)adr(?:-v\d+)?\.md"
_NUMBERED = r"(?i)(?:[a-z]{1,8}[-_]?)?\d+[-_. ].*\.md|(?:adr[-_]?)?\d+\.md"
# The whole name, since `0007-use-a-template-engine.md` is a record.
_NO_RECORD = (
    r"(?i)(?:[-_. \d]|m?adr|decision|record|short|long)*"
    r"(?:templates?|index|readme|toc|backlog)(?:[-_. ]|m?adr|bare|minimal|short|long)*\.md"
)
_PARENTS = {"doc", "docs", "documentation", "architecture"}
_USUAL = {"adr", "adrs", "decisions", "decision-record", "decision-records"}
_ADR_FOLDER = r"""adrFolder["']?[ \t]*:\s*(?:"([^"\n]*)"|'([^'\n]*)'|([^,}\r\n]*))"""
_WORKING_PAPERS = {"constraints.md", "evaluation.md", DOSSIER_FILE}


class TeamFolder(NamedTuple):
    """A folder of records outside `.decisions/`. `tool` is the one whose settings name it."""

    path: str
    tool: Literal["adr-tools", "log4brains", ""] = ""


def team_folders(root: Path) -> list[TeamFolder]:
    """Those that a tool's settings name, the main one first, and then the usual places."""
    named = [TeamFolder(path, "log4brains") for path in _log4brains_folders(root)]
    if path := _settings(root, ".adr-dir").strip():
        named.append(TeamFolder(path, "adr-tools"))
    found: dict[Path, TeamFolder] = {}
    for folder in (*named, *map(TeamFolder, _usual_folders(root, ""))):
        if "\0" in folder.path:
            continue
        top = root.resolve()
        real = Path(os.path.realpath(top / folder.path.replace("\\", "/")))
        if real.is_relative_to(top):
            found.setdefault(real, folder._replace(path=real.relative_to(top).as_posix()))
    return list(found.values())


def may_have_records(root: Path) -> bool:
    return (root / FOLDER).is_dir() or bool(team_folders(root))


def records_in(root: Path, folder: TeamFolder) -> Iterator[str]:
    """Numbered files, also one folder down. To log4brains any page is a record."""
    prefix = "" if folder.path == "." else f"{folder.path}/"
    for name in names_in(root / folder.path):
        if name.startswith((".", "_")):
            continue
        if _is_record(name, r".*\.md" if folder.tool == "log4brains" else _NUMBERED):
            yield prefix + name
        elif not re.fullmatch(_NO_RECORD, f"{name}.md"):
            inside = names_in(root / folder.path / name)
            yield from (f"{prefix}{name}/{each}" for each in inside if _is_record(each))


def record_files(root: Path) -> dict[str, list[str]]:
    """Each slug with the paths of its versions, which are none while it is unfinished.

    A decision is a folder with an `adr.md`, or a single file such as `0007-use-sqlite.md`.
    """
    folders: dict[str, list[str]] = {}
    paths = []
    for name in names_in(root / FOLDER):
        if _is_record(name):
            paths.append(f"{FOLDER}/{name}")
        elif not name.startswith((".", "_")):
            inside = names_in(root / FOLDER / name)
            versions = [f"{FOLDER}/{name}/{n}" for n in inside if re.fullmatch(_VERSION, n)]
            if versions or _WORKING_PAPERS.intersection(inside):
                folders[name] = versions
            else:
                paths += [f"{FOLDER}/{name}/{each}" for each in inside if _is_record(each)]
    paths += [path for folder in team_folders(root) for path in records_in(root, folder)]
    single_files: dict[str, list[str]] = {}
    for path in dict.fromkeys(paths):
        slug = posixpath.basename(path)[:-3]
        if slug in single_files:  # each package or category can have its own `0001-…`
            slug = path[:-3].lstrip(".").replace("/", "-")
        single_files[slug] = [path]
    recorded = {slug: versions for slug, versions in folders.items() if versions}
    return {**folders, **single_files, **recorded}


def fingerprint(root: Path, paths: list[str]) -> str:
    """Changes when a record does, and is the same in every worktree that has that record."""
    return " ".join(f"{path} {zlib.crc32(_content(root, path))}" for path in paths)


def _is_record(name: str, pattern: str = _NUMBERED) -> bool:
    return bool(re.fullmatch(pattern, name)) and not re.fullmatch(_NO_RECORD, name)


def _usual_folders(root: Path, parent: str) -> Iterator[str]:
    for name in names_in(root / parent):
        word = name.casefold().replace("_", "-")
        if word.removeprefix("architecture-") in _USUAL and (root / parent / name).is_dir():
            yield parent + name
        elif parent.count("/") < 2 and word in _PARENTS:
            yield from _usual_folders(root, f"{parent}{name}/")


def _log4brains_folders(root: Path) -> list[str]:
    """The project's `adrFolder` is the least indented one; the others are its packages'."""
    if not (text := _settings(root, ".log4brains.yml")):
        return []
    text = re.sub(r"(?m)(?:^|[ \t])#.*", "", text)
    found = re.finditer(_ADR_FOLDER, text)
    ordered = sorted(found, key=lambda each: each.start() - text.rfind("\n", 0, each.start()))
    return [path for each in ordered if (path := "".join(each.groups("")).strip())]


def _settings(root: Path, name: str) -> str:
    return decode(data) if (data := _content(root, name)) else ""


def _content(root: Path, path: str) -> bytes:
    try:
        file = os.path.join(root, path)
        if not (size := os.stat(file).st_size):  # also a pipe, on which opening would wait
            return b""
        with open(file, "rb", buffering=0) as stream:
            return stream.read(min(size, _LARGEST))
    except OSError:
        return b""
