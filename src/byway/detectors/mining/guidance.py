"""Put a new line of context under the heading where a reader would look for it."""

import re
from typing import TYPE_CHECKING

from byway.detectors import fixes
from byway.detectors.edits import rewrite
from byway.detectors.observations import Observations
from byway.documents.context_files import instruction_file

if TYPE_CHECKING:
    from byway.core.record import Action

# Headings to look for, the best first.
STYLE = ("style|convention", "lint", "gotcha|pitfall|notes")
COMMANDS = ("gotcha|pitfall", r"^(?:\w+ )?commands$", "notes")
PLACES = ("director|layout|structure|key files", "gotcha|pitfall|notes")


def add_line(seen: Observations, line: str, headings: tuple[str, ...]) -> "Action":
    """After the text of the first such heading that has some; else at the file's end."""
    file = instruction_file(seen.context_files)
    if file is None:
        return fixes.add_guidance(seen, line)
    lines, outline = file.text.split("\n"), file.document.headings
    ends = [*(heading.line - 1 for heading in outline[1:]), len(lines)]
    for wanted in headings:
        for heading, end in zip(outline, ends, strict=False):
            if re.search(wanted, heading.text.lower()) and any(lines[heading.line : end]):
                before = fixes.appended("\n".join(lines[:end]), line)
                after = "\n".join(lines[end:])
                return rewrite(file.path, file.text, f"{before}\n{after}" if after else before)
    return fixes.add_guidance(seen, line)
