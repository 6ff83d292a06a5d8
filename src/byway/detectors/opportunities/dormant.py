"""Sections of context that are all about code which has stopped changing."""

import re
from collections.abc import Iterator

from byway.core.text import plural
from byway.detectors.drift import references, spelling
from byway.detectors.finding import Finding
from byway.detectors.git_history import GitHistory, literal
from byway.detectors.observations import NotRun, Observations
from byway.documents.context_files import ContextFile
from byway.documents.markdown import Heading
from byway.documents.tree import ancestors, join
from byway.project.options.detectors import DORMANT_DAYS

_FEWEST_COMMITS = 20
_MOST_COMMITS = 5000
# Scripts that work are run every day and changed seldom.
_NEEDED_ANYWAY = re.compile("set-?up|install|command|script|started|running", re.I)


def detect(seen: Observations) -> Iterator[Finding]:
    history = seen.load(GitHistory)
    if not seen.project.in_git or history.is_shallow:
        raise NotRun("it needs the whole git history")
    sections = [
        (file, heading, paths)
        for file in seen.context_files
        if "/context/" in file.path or file.always_loaded
        for heading, paths in _code_by_section(seen, file).items()
    ]
    if not sections:
        return
    days = seen.project.settings.get(DORMANT_DAYS)
    since = history.recent(days)
    commits = int(history.ask("rev-list", "--count", "--no-merges", since, "HEAD", "--") or 0)
    # Where nothing changes, or too much to read, one quiet corner says nothing.
    if not _FEWEST_COMMITS <= commits <= _MOST_COMMITS:
        return
    files = {path for _, paths in history.log(since) for path in paths}
    changed = files.union(*map(ancestors, files))
    for file, heading, paths in sections:
        if not paths & changed and history.ask("ls-files", "--", *map(literal, paths)):
            listed = ", ".join(f"`{path}`" for path in sorted(paths)[:5])
            yield Finding(
                kind="DORMANT_CONTEXT",
                subject=heading.text,
                title=f"Consider trimming “{heading.text}” in {file.path}",
                message=f"“{heading.text}” is about {listed}, which none of the "
                f"{plural(commits, 'commit')} of the last {days} days touched.",
                file=file.path,
                line=heading.line,
                category="cleanup",
                confidence=0.4,
                brief="Check that each section is still true. If agents seldom need it, move it "
                "to a page of its own and leave one line that points there.",
            )


def _code_by_section(seen: Observations, file: ContextFile) -> dict[Heading, set[str]]:
    """One passing mention does not make an instruction file's section be about that code."""
    sections: dict[Heading, set[str]] = {}
    for reference in references.in_text(file):
        places = (join(base, reference.path.strip("/")) for base in reference.bases)
        path = next((p for p in places if p in seen.tree.paths), None)
        if path and reference.place and reference.place.headings:
            sections.setdefault(reference.place.headings[-1], set()).add(path)
    fewest = 1 if file.kind == "scaffold" else 2
    return {
        heading: paths
        for heading, paths in sections.items()
        if sum(_is_code(seen, path) for path in paths) >= fewest
        and not _NEEDED_ANYWAY.search(heading.text)
    }


def _is_code(seen: Observations, path: str) -> bool:
    in_folder = path in seen.tree.folders and not path.startswith((".", "doc"))
    return in_folder or spelling.extension(path) in spelling.SOURCE_EXTENSIONS
