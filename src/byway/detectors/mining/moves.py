"""Edits that take context out of agents' way without losing it: archive a page, move a section."""

import posixpath
import re
from itertools import accumulate
from typing import NamedTuple

from byway.actions.diffing import unified_hunks
from byway.core.record import Action
from byway.detectors import fixes
from byway.detectors.edits import edits_in
from byway.detectors.observations import Observations
from byway.documents.context_files import ContextFile
from byway.transcripts.requests import orders_in

_RULE = re.compile(
    r"(?i)\b(?:never|(?<!is )always|must|shall|should|do not|don['’]t|avoid|important|critical"
    r"|mandatory|required?|forbidden|prohibited|not allowed|warning|caution|danger\w*|careful"
    r"|safety|security|secrets?|rules?|polic(?:y|ies)|conventions?|guidelines?|ask|ensure)\b"
    r"|⚠|❌|🚫|^\W*(?:no|only) "
)
_ENGLISH = re.compile(r"(?i)\b(?:the|and|is|of|to|for|with)\b")
_CODE_BLOCK = re.compile(r"(?ms)^ *```.*?^ *```")


class Section(NamedTuple):
    """From its heading's line up to the line before `end`."""

    title: str
    start: int
    end: int
    size: int  # characters

    def text(self, lines: list[str]) -> str:
        return "\n".join(lines[self.start - 1 : self.end - 1])


def sections(file: ContextFile) -> list[Section]:
    """Every heading with all that stands under it."""
    offsets = [0, 0, *accumulate(len(line) + 1 for line in file.text.split("\n"))]  # by line number
    found, ends = [], dict.fromkeys(range(1, 7), len(offsets) - 1)
    for heading in reversed(file.document.headings):
        end = ends[heading.level]
        size = offsets[end] - offsets[heading.line] - 1
        found.append(Section(heading.text, heading.line, end, size))
        ends.update(dict.fromkeys(range(heading.level, 7), heading.line))
    return found[::-1]


def descriptions_in(file: ContextFile, section: Section) -> list[Section]:
    """Its subsections that only describe. Rules in another language could not be told."""
    lines = file.text.split("\n")
    inside = [it for it in sections(file) if section.start <= it.start < section.end]
    found: list[Section] = []
    barred_until = 0
    for it in inside:
        text = it.text(lines)
        if _RULE.search(it.title):
            barred_until = max(barred_until, it.end)
        elif it.start >= barred_until and not _instructs(text):
            found.append(it)
            barred_until = it.end
    whole = section.text(lines)
    return found if len(_ENGLISH.findall(whole)) * 50 > len(whole.split()) else []


def _instructs(text: str) -> bool:
    prose = re.sub(r"[*_]|`[^`\n]*`", "", _CODE_BLOCK.sub("", text))
    return any(map(_RULE.search, text.split("\n"))) or any(orders_in(prose))


def move_sections(file: ContextFile, moved: list[Section], target: str, when: str) -> Action:
    """Each heading stays, with a link in place of its text."""
    lines = file.text.split("\n")
    link = fixes.markdown_link(target, posixpath.relpath(target, file.folder or "."))
    content = "\n\n".join(section.text(lines).strip("\n") for section in moved) + "\n"
    for section in reversed(moved):
        is_underlined = not lines[section.start - 1].lstrip().startswith("#")
        lines[section.start + is_underlined : section.end - 1] = ["", f"Read {link} {when}.", ""]
    edits = edits_in(target, "", _relinked(content, file.folder, target))
    edits += edits_in(file.path, file.text, "\n".join(lines))
    return {"type": "edit-file", "file_path": file.path, "edits": edits}


def _relinked(text: str, folder: str, target: str) -> str:
    def from_new_place(link: re.Match[str]) -> str:
        path = posixpath.join(folder, link[1])
        return f"]({posixpath.relpath(path, posixpath.dirname(target) or '.')}"

    return re.sub(r"\]\((?![\w+.-]+:|[#/<])([^\s)#]+)", from_new_place, text)


def archive(seen: Observations, path: str) -> Action:
    """Move a file into `archive/` of its tool's folder, and drop the rows and edges to it."""
    folder, _, inside = path.partition("/")
    target = f"{folder}/archive/{inside}"
    patch = f"diff --git a/{path} b/{target}\nrename from {path}\nrename to {target}\n"
    for file in seen.context_files:
        if file.path != path and (text := _unlinked(file, path, inside)) != file.text:
            hunks = unified_hunks(_lines(file.text), _lines(text))
            name = file.path
            patch += f"diff --git a/{name} b/{name}\n--- a/{name}\n+++ b/{name}\n{''.join(hunks)}"
    return {"type": "edit-file", "file_path": path, "patch": patch}


def _lines(text: str) -> list[str]:
    """As a patch counts them: a form feed or a Unicode separator ends no line."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _unlinked(file: ContextFile, path: str, inside: str) -> str:
    spellings = {path, inside, posixpath.relpath(path, file.folder or ".")}
    named = rf"(?<![\w./-])(?:\./)?(?:{'|'.join(map(re.escape, sorted(spellings)))})(?![\w/-])"
    edge = rf"(?m)^( *)- +target: *[\"']?{named}.*\n(?:\1  +[^\s-].*\n)*"
    lines = _lines(re.sub(edge, "", file.text))

    def is_its_entry(line: str) -> bool:
        others = re.search(r"\.md\b", re.sub(named, "", line).replace(posixpath.basename(path), ""))
        return bool(re.match(r"\s*[|*-]", line) and re.search(named, line) and not others)

    return "".join(line for line in lines if not is_its_entry(line))
