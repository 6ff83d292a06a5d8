"""Put a new line of context under the heading where a reader would look for it."""

import re

from byway.core.record import Action, Edit
from byway.detectors import fixes
from byway.detectors.edits import rewrite
from byway.detectors.mining.evidence import Evidence
from byway.detectors.observations import Observations
from byway.documents.context_files import ContextFile
from byway.hosts.context import instruction_file, is_read_by
from byway.hosts.table import WITH_LOGS

# Headings to look for, the best first.
STYLE = ("style|convention", "lint", "gotcha|pitfall|notes")
COMMANDS = ("gotcha|pitfall", r"^(?:\w+ )?commands$", "notes")
PLACES = (
    r"directories|layout|(?:project|repo\w*|code\w*|directory) structure|key files",
    "gotcha|pitfall|notes",
)


def _file(seen: Observations) -> ContextFile | None:
    """The instruction file that the logged sessions load, if there is one."""
    hosts = seen.load(Evidence).hosts or {host.name for host in WITH_LOGS}
    loaded = [file for file in seen.context_files if is_read_by(file, hosts)]
    return instruction_file(loaded) or instruction_file(seen.context_files)


def path(seen: Observations) -> str:
    if file := _file(seen):
        return file.path
    logged = (host for host in WITH_LOGS if host.name in seen.load(Evidence).hosts)
    return next((host.instruction_file for host in logged), "AGENTS.md")


def add_line(seen: Observations, line: str, headings: tuple[str, ...]) -> Action:
    """After the first text under such a heading; else at the file's end."""
    if (file := _file(seen)) is None:
        return {"type": "create-file", "file_path": path(seen), "content": f"{line}\n"}
    lines = file.text.split("\n")
    before = "\n".join(lines[: _end_of_section(file, headings) or len(lines)]).rstrip("\n")
    after = file.text[len(before) :]
    addition = fixes.appended(before, line)[len(before) :].rstrip("\n")
    # Quoting little, and the next heading if there is one, keeps it valid after other cards' edits.
    heading = re.match(r"\n+.+", after)
    if heading and file.text.count(heading[0]) == 1 and f"\n{heading[0]}" not in file.text:
        edit: Edit = {"old": heading[0], "new": addition + heading[0]}
    elif ending := _unique_ending(before, file.text):
        edit = {"old": ending, "new": ending + addition}
    else:
        return rewrite(file.path, file.text, before + addition + (after or "\n"))
    return {"type": "edit-file", "file_path": file.path, "edits": [edit]}


def _end_of_section(file: ContextFile, headings: tuple[str, ...]) -> int | None:
    lines, outline = file.text.split("\n"), file.document.headings
    ends = [*(heading.line - 1 for heading in outline[1:]), len(lines)]
    for wanted in headings:
        is_under = False
        for heading, end in zip(outline, ends, strict=False):
            is_under |= bool(re.search(wanted, heading.text.lower()))
            if is_under and any(lines[heading.line : end]):
                return end
    return None


def _unique_ending(before: str, text: str) -> str:
    words = before.rpartition("\n")[2].split(" ")
    endings = (" ".join(words[-count:]) for count in range(2, len(words) + 2))
    return next((ending for ending in endings if ending.strip() and text.count(ending) == 1), "")
