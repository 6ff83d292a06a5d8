"""Put a new line of context under the heading where a reader would look for it."""

import re
from typing import TYPE_CHECKING

from byway.detectors import fixes
from byway.detectors.edits import rewrite
from byway.detectors.mining.evidence import Evidence
from byway.detectors.observations import Observations
from byway.documents.context_files import ContextFile, instruction_file

if TYPE_CHECKING:
    from byway.core.record import Action

# Headings to look for, the best first.
STYLE = ("style|convention", "lint", "gotcha|pitfall|notes")
COMMANDS = ("gotcha|pitfall", r"^(?:\w+ )?commands$", "notes")
PLACES = ("director|layout|structure|key files", "gotcha|pitfall|notes")


def _file(seen: Observations) -> ContextFile | None:
    """The instruction file that the logged sessions load, if there is one."""
    hosts = seen.load(Evidence).hosts or {"claude", "codex"}
    loaded = [file for file in seen.context_files if file.host in hosts or file.aliases]
    return instruction_file(loaded) or instruction_file(seen.context_files)


def path(seen: Observations) -> str:
    file = _file(seen)
    return (
        file.path if file else "CLAUDE.md" if "claude" in seen.load(Evidence).hosts else "AGENTS.md"
    )


def add_line(seen: Observations, line: str, headings: tuple[str, ...]) -> "Action":
    """After the text of the first such heading that has some; else at the file's end."""
    if (file := _file(seen)) is None:
        return {"type": "create-file", "file_path": path(seen), "content": f"{line}\n"}
    lines, outline = file.text.split("\n"), file.document.headings
    ends = [*(heading.line - 1 for heading in outline[1:]), len(lines)]
    for wanted in headings:
        for heading, end in zip(outline, ends, strict=False):
            if re.search(wanted, heading.text.lower()) and any(lines[heading.line : end]):
                before = fixes.appended("\n".join(lines[:end]), line)
                after = "\n".join(lines[end:])
                return rewrite(file.path, file.text, f"{before}\n{after}" if after else before)
    return rewrite(file.path, file.text, fixes.appended(file.text, line))
