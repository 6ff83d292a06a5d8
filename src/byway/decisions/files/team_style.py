"""How a team names and lays out its records, as its latest one or its tool shows."""

import posixpath
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from byway.documents import frontmatter
from byway.documents.decision_files import TeamFolder, records_in, team_folders
from byway.documents.decision_status import stated
from byway.documents.outline import Outline
from byway.documents.tree import FileTree
from byway.project.files import names_in

StatusPlace = Literal["section", "frontmatter", "list", "line"]

_DATED = re.compile(r"((?:19|20)\d\d(-?)[01]\d\2[0-3]\d)([-_])")
_NUMBERED = re.compile(r"([A-Za-z]{0,8}[-_]?)(\d+)([-_. ])")
_HEADING_NUMBER = re.compile(r"((?i:A?DR)[- ]?|)(\d+)(\s*[.:—–-]+\s+|\s+)")


@dataclass(frozen=True)
class Style:
    """`start` begins the next record's path, and `label` its heading."""

    start: str
    label: str
    status_place: StatusPlace
    madr: bool
    bullet: str
    navigation: dict[str, object] = field(default_factory=dict)


def main_folder(root: Path) -> TeamFolder | None:
    """Where new records go: the folder that a tool's settings name, or else the fullest."""
    sizes = {each: len(list(records_in(root, each))) for each in team_folders(root)}
    named = next((each for each in sizes if each.tool), None)
    return named or max(filter(sizes.get, sizes), key=sizes.__getitem__, default=None)


def folder_of(root: Path, path: str) -> TeamFolder:
    """A category's folder counts as one of its own, since it can have its own numbers."""
    place = posixpath.dirname(path) or "."
    return next((each for each in team_folders(root) if each.path == place), TeamFolder(place))


def style_of(root: Path, folder: TeamFolder, today: str) -> Style:
    paths = list(records_in(root, folder))
    latest = max(paths, key=lambda path: _number(posixpath.basename(path)), default="")
    text = (FileTree(root).read(latest) if latest else None) or ""
    outline, header = Outline(text), frontmatter.read(text)
    name = posixpath.basename(latest)
    if folder.tool == "log4brains" and not _NUMBERED.match(name):
        name = "20000101-"

    number = 0
    if dated := _DATED.match(name):
        start = today.replace("-", dated[2]) + dated[3]
    else:
        # As adr-tools does, this counts every file, and so also a template's or a picture's number.
        names = [*names_in(root / folder.path), *map(posixpath.basename, paths)]
        number = 1 + max((_number(each) for each in names if not _DATED.match(each)), default=0)
        numbered = _NUMBERED.match(name)
        prefix, digits, dash = numbered.groups() if numbered else ("", "0000", "-")
        start = f"{prefix}{number:0{len(digits)}}{dash.replace('.', '-')}"

    heading = outline.title
    label = f"{number}. " if folder.tool == "adr-tools" and not heading else ""
    if number and (found := _HEADING_NUMBER.match(heading)) and int(found[2]) == _number(name):
        width = len(found[2]) if found[2].startswith("0") else 0
        label = f"{found[1]}{number:0{width}}{found[3]}"

    madr = bool(outline.find("decision outcome", "context and problem statement"))
    bullet = re.search(r"(?m)^([-*]) ", outline.prose(0, len(outline.lines)))
    # The keys by which MADR's own site, and those made like it, order their pages.
    navigation = {"parent": str(header.data.get("parent")), "nav_order": number}
    return Style(
        start=posixpath.normpath(f"{folder.path}/{start}"),
        label=label,
        status_place=status_place(folder, outline),
        madr=madr or (folder.tool == "log4brains" and not text),
        bullet=bullet[1] if bullet else "-",
        navigation={key: value for key, value in navigation.items() if key in header.data},
    )


def status_place(folder: TeamFolder, outline: Outline) -> StatusPlace:
    if folder.tool == "log4brains":
        return "list"  # it reads no other
    header = "\n".join(outline.lines[: outline.body_start])
    if re.search(r"(?im)^status\s*:", header):
        return "frontmatter"
    if lines := stated(outline, "status"):
        line = outline.lines[min(lines)]
        if re.match(r"(?i)\s*[-*+] .*status", line):
            return "list"
        return "line" if re.match(r"(?i)[*_]*status", line) else "section"
    return "frontmatter" if outline.find("decision outcome") else "section"


def _number(name: str) -> int:
    if dated := _DATED.match(name):
        return int(dated[1].replace("-", ""))
    found = _NUMBERED.match(name)
    return int(found[2]) if found else 0
