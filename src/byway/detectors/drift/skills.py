"""The stricter rules for skills, slash commands and subagents.

Many were written for any project, and most describe work whose files come and go.
"""

import re

from byway.detectors.drift import cues, references, spelling
from byway.detectors.drift.lookup import Lookup, Verdict
from byway.detectors.drift.shown_commands import commands
from byway.detectors.drift.targets import sure_target
from byway.detectors.drift.wording import Wording
from byway.detectors.git_history import GitHistory
from byway.detectors.observations import Observations
from byway.documents.tree import ancestors

WELL_GROUNDED = 3
# Any project of their kind has these, so naming them shows no knowledge of this one.
_IN_ANY_PROJECT = re.compile(
    r".*/(?:index|main|app|page|layout|utils|globals|middleware|schema|conftest|readme)\.\w+"
    r"|(?:src/)?components/ui|src/app/api",
    re.I,
)


def grounding(seen: Observations) -> dict[str, int]:
    """How many of this project's own paths each skill names; 0 if it names more of others."""
    history = seen.load(GitHistory)
    skills = [file for file in seen.checked_files if file.kind == "skill"]
    found = [it for file in skills for it in references.in_text(file)]
    shown = [command for command in seen.load(commands) if command.file.kind == "skill"]
    found += references.in_commands(shown, seen.tree)
    known: dict[str, set[str]] = {file.path: set() for file in skills}
    unknown: dict[str, set[str]] = {file.path: set() for file in skills}
    for reference in found:
        lookup, path = Lookup(reference, seen.tree, history), reference.file.path
        is_specific = lookup.tail.count("/") >= (1 if spelling.extension(lookup.tail) else 2)
        if not is_specific or lookup.is_glob or _IN_ANY_PROJECT.fullmatch(lookup.tail):
            continue
        real = lookup.elsewhere or ([lookup.former] if lookup.former else [])
        if not real:
            unknown[path].add(lookup.tail)
        elif not all(place.startswith(".") or "/." in place for place in real):
            known[path].add(lookup.tail)  # not the files that came with the skill
    return {path: len(own) * (len(own) >= len(unknown[path])) for path, own in known.items()}


def holds_in_skill(seen: Observations, lookup: Lookup, verdict: Verdict) -> bool:
    """Whether a path that would be a fault in an instruction file is one in a skill too."""
    reference = lookup.reference
    has_target = sure_target(lookup, verdict.place) is not None
    has_moved = has_target and verdict.ended is not None
    if reference.is_bare and not has_moved:
        return False
    if has_moved and not reference.is_bare and not _IN_ANY_PROJECT.fullmatch(lookup.tail):
        return True
    grounded = seen.load(grounding)[reference.file.path]
    if has_target:
        return bool(grounded or (lookup.anchor and lookup.tail.count("/") > 2))
    if not grounded or not reference.wording.is_plain_claim or _is_its_output(lookup):
        return False
    if verdict.ended:
        return True
    return (
        grounded >= WELL_GROUNDED
        and lookup.anchor is not None
        and reference.origin in ("code", "link")
        and spelling.extension(lookup.tail) in spelling.SOURCE_EXTENSIONS
        and (reference.origin == "link" or reference.wording.starts_its_item)
    )


def _is_its_output(lookup: Lookup) -> bool:
    """Whether any line has the agent make it, or a missing folder above it, or look if it is."""
    names = {lookup.tail, *(it for it in ancestors(lookup.tail) if not lookup.tree.ending_with(it))}
    wordings = (
        Wording.in_block(block, span.offset, len(span.text))
        for block in lookup.reference.file.document.blocks
        for span in block.spans
        if span.kind == "code" and span.text.removeprefix("./").strip("/") in names
    )
    return any(it.is_conditional or it.follows(cues.WRITTEN_THERE) for it in wordings)
