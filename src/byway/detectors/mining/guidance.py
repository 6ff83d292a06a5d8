"""Put a lesson where the host that it was learnt from will read it."""

import posixpath
import re

from byway.core.record import Action, Edit
from byway.detectors import fixes
from byway.detectors.edits import rewrite
from byway.detectors.mining.evidence import Evidence, Tally
from byway.detectors.observations import Observations
from byway.documents.context_files import ContextFile, imported_paths
from byway.hosts.base import Host
from byway.hosts.context import instruction_file
from byway.hosts.table import BY_NAME

# Whole headings, the best first. "Testing conventions" or "Bun rules" is about something else.
_GENERAL = r"(?:(?:key|important|general|common|project|development|agent|other) )*"
_NOTES = f"{_GENERAL}(?:gotchas|pitfalls|notes)"
WORKFLOW = (f"{_GENERAL}(?:workflow|guidelines|rules|instructions)", _NOTES)
STYLE = (r"(?:(?:\w+ )?cod(?:e|ing) )?(?:style|conventions|standards)\b.*", r"lint.*", _NOTES)
COMMANDS = (rf"(?:{_GENERAL}|build.*)commands", _NOTES)
PLACES = (
    f"{_GENERAL}(?:(?:repo\\w*|code\\w*|directory) )?(?:directories|layout|structure|files)",
    _NOTES,
)
_OPENS_THE_NEXT = re.compile(r"(?i)\s*(?:-{3,}|<!--.*(?:begin|start).*-->)?\s*")


def _hosts(seen: Observations, tally: Tally) -> list[Host]:
    return [BY_NAME[name] for name in seen.load(Evidence).hosts_of(tally)]


def loaded_by(seen: Observations, host: Host) -> list[ContextFile]:
    """What it puts into every session: by name, through a link, or through an import."""

    def named(*names: str) -> set[str]:
        wanted = {name.lower() for name in names}
        return {
            file.path
            for file in seen.context_files
            if any(posixpath.basename(it).lower() in wanted for it in (file.path, *file.aliases))
        }

    always = [file for file in seen.context_files if file.always_loaded]
    paths = named(*host.own_instructions, *host.other_instructions)
    if paths.isdisjoint(file.path for file in always):
        paths = named(host.fallback_instructions)
    paths |= {file.path for file in always if file.host == host.name}
    for file in [file for file in always if file.path in paths]:
        paths.update(imported_paths(seen.tree, file))
    return [file for file in always if file.path in paths]


def file_for(seen: Observations, tally: Tally) -> ContextFile | None:
    """One that the commonest of its hosts loads, and the others too if there is such a one."""
    first, *others = [loaded_by(seen, it) for it in _hosts(seen, tally)] or [seen.context_files]
    shared = [file for file in first if all(file in loaded for loaded in others)]
    return instruction_file(shared) or instruction_file(first)


def path(seen: Observations, tally: Tally) -> str:
    if file := file_for(seen, tally):
        return file.path
    return next(filter(None, (it.instruction_file for it in _hosts(seen, tally))), "AGENTS.md")


def add_skill(seen: Observations, tally: Tally, name: str, use: str, body: str) -> Action | None:
    """None if there is one of that name."""
    hosts = _hosts(seen, tally)
    if seen.tree.exists(fixes.pattern_path(seen, name, hosts)):
        return None
    return fixes.add_pattern(seen, name, use, body, hosts)


def add_line(seen: Observations, tally: Tally, line: str, headings: tuple[str, ...]) -> Action:
    """After the text under such a heading; else above all sections, so that it joins none.

    A new heading will not do: each card that is accepted before the next scan would add its own.
    """
    if (file := file_for(seen, tally)) is None:
        return {"type": "create-file", "file_path": path(seen, tally), "content": f"{line}\n"}
    end = _end_of_section(file, headings) or _end_of_opening(file)
    if not (before := "\n".join(file.text.split("\n")[:end]).rstrip("\n")):
        return rewrite(file.path, file.text, f"{line}\n\n{file.text}")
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
        for heading, end in zip(outline, ends, strict=False):
            if heading.level <= 2 and re.fullmatch(rf"\W*(?:{wanted})\W*", heading.text.lower()):
                end = _end_of_text(lines, heading.line, end)
                if end > heading.line:
                    return end
    return None


def _end_of_opening(file: ContextFile) -> int:
    """The opening is the front matter, and the title with its text if no tool manages those."""
    lines, outline = file.text.split("\n"), file.document.headings
    if not outline[1:]:
        return len(lines)
    front = re.match(r"(?s)---\n.*?\n---\n", file.text)
    start = front[0].count("\n") if front else 0
    is_managed = "<!--" in "".join(
        lines[_end_of_text(lines, start, outline[0].line - 1) : outline[0].line]
    )
    has_title = outline[0].level < outline[1].level and not is_managed
    return _end_of_text(lines, start, outline[has_title].line - 1)


def _end_of_text(lines: list[str], start: int, end: int) -> int:
    while end > start and _OPENS_THE_NEXT.fullmatch(lines[end - 1]):
        end -= 1
    return end


def _unique_ending(before: str, text: str) -> str:
    words = before.rpartition("\n")[2].split(" ")
    endings = (" ".join(words[-count:]) for count in range(2, len(words) + 2))
    return next((ending for ending in endings if ending.strip() and text.count(ending) == 1), "")
