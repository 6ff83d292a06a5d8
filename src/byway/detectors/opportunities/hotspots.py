"""Source files that change all the time and that no context file mentions."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from byway.core.text import plural
from byway.detectors.drift import spelling
from byway.detectors.finding import Finding
from byway.detectors.fixes import guidance_path, main_scaffold
from byway.detectors.git_history import GitHistory
from byway.detectors.mining.evidence import Evidence, file_sessions
from byway.detectors.observations import NotRun, Observations
from byway.project.options.detectors import HOTSPOT_COMMITS

WINDOW_DAYS = 180
_MOST_COMMITS = 2000
_BUSIEST = 15
_MOST_REPORTED = 5
_ENOUGH_SESSIONS = 20
_SWEEPING = 50  # a commit that touches more files is a reformat or a move
_NOT_WORTH_DESCRIBING = re.compile(
    r"(?:^|/)(?:tests?|__tests__|specs?|e2e|docs?|examples?|fixtures|testdata|migrations|locales?"
    r"|i18n|\w+_tests?)/|(?:^|/)(?:test_|conftest\.|_*(?:version|about)_*\.|setup\.py)"
    r"|[._-](?:test|spec|gen|generated|pb|pb2|min|d)\.\w+$|Tests?\.\w+$|\.(?:s?css|less)$"
)


def detect(seen: Observations) -> Iterator[Finding]:
    if not seen.project.in_git:
        raise NotRun("this is not a git repository")
    commits, changes = _churn(seen)
    fewest = seen.project.settings.get(HOTSPOT_COMMITS)
    text = "\n".join(file.text for file in seen.context_files)
    sessions, enough_sessions = _sessions(seen)
    hot = [
        (path, count)
        for path, count in changes.most_common(_BUSIEST)
        if count >= fewest
        and (sessions[path] or not enough_sessions)
        and not _mentions(text, path)
        and not _is_generated(seen, path)
    ]
    home = _home(seen)
    for path, count in hot[:_MOST_REPORTED]:
        opened = f", was opened in {plural(sessions[path], 'session')}" if sessions[path] else ""
        covering = _covering_document(seen, path, text)
        yield Finding(
            kind="HOTSPOT",
            subject=path,
            title=f"Document {posixpath.basename(path)}: {count:,} commits and no mention",
            message=f"`{path}` changed in {count:,} of {plural(commits, 'recent commit')}{opened} "
            "and is in no context file." + (f" Link to {covering}." if covering else ""),
            file=home,
            related_files=[path],
            private=bool(opened),
            brief=f"Read each of these files and its recent history. In {home}, say in two or "
            "three lines what it is for and what else has to change with it. Where a document is "
            "named, it covers the file already: link to it instead.",
        )


def _home(seen: Observations) -> str:
    scaffold = main_scaffold(seen)
    page = f"{scaffold.folder}/context/architecture.md" if scaffold else ""
    return page if page in seen.tree.files else guidance_path(seen)


def _sessions(seen: Observations) -> tuple[Counter[str], bool]:
    """How many agent sessions opened each file, and whether there are enough to trust a zero."""
    try:
        return seen.load(file_sessions), len(seen.load(Evidence).session_ends) >= _ENOUGH_SESSIONS
    except Exception:  # no logs, or a failure that the log detectors report
        return Counter(), False


def _churn(seen: Observations) -> tuple[int, Counter[str]]:
    """Counted back from the newest commit, so a project on hold keeps its hotspots."""
    history = seen.load(GitHistory)
    log = list(history.log(f"-{_MOST_COMMITS}", history.recent(WINDOW_DAYS)))
    changes = Counter(path for _, paths in log if len(paths) <= _SWEEPING for path in paths)
    kept = {
        path: count
        for path, count in sorted(changes.items())
        if path in seen.tree.files
        and spelling.extension(path) in spelling.SOURCE_EXTENSIONS
        and not _NOT_WORTH_DESCRIBING.search(path)
        and not spelling.is_made_by_tools(path)
    }
    return len(log), Counter(kept)


def _mentions(text: str, path: str) -> bool:
    """By name, or as a module or class where the name is distinctive."""
    name = posixpath.basename(path)
    stem = name.partition(".")[0]
    spellings = [
        name,
        "/".join(posixpath.splitext(path)[0].split("/")[-2:]) if "/" in path else name,
    ]
    spellings += [spellings[1].replace("/", ".")]
    if re.search(r"[a-z][_A-Z]", stem):
        spellings.append(stem)
    if stem in ("index", "__init__", "mod", "lib") and "/" in path:
        spellings.append("/".join(path.split("/")[-3:-1]))
    return any(re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text) for word in spellings)


def _is_generated(seen: Observations, path: str) -> bool:
    head = (seen.tree.read(path) or "")[:600]
    return bool(re.search(r"do not edit|@generated|auto-?generated|code generated", head, re.I))


def _covering_document(seen: Observations, path: str, context: str) -> str | None:
    """A document about the file that no context file leads to."""
    name = posixpath.basename(path)
    if len(seen.tree.named(name)) > 1:
        return None
    found = seen.load(GitHistory).ask("grep", "-c", "-z", "-w", "-F", "-e", name, "--", "*.md")
    counts = {
        doc: int(n) for doc, _, n in (line.partition("\0") for line in found.split("\n")) if n
    }
    for document in sorted(counts, key=lambda document: -counts[document]):
        passing = re.search("change|release|plan|task|spec|issue|review|archive", document, re.I)
        if counts[document] >= 2 and not passing and document not in context:
            return document
    return None
