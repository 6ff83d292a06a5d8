"""Much-changed source files that no context file mentions, and that agents hunt for."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from byway.core.text import plural
from byway.detectors.drift import spelling
from byway.detectors.finding import Finding
from byway.detectors.fixes import main_scaffold
from byway.detectors.git_history import GitHistory
from byway.detectors.mining import guidance
from byway.detectors.mining.evidence import CALL_TOKENS, Evidence, Tally, by_cost
from byway.detectors.observations import NotRun, Observations
from byway.project.options.detectors import HOTSPOT_COMMITS

WINDOW_DAYS = 180
_MOST_COMMITS = 2000
_BUSIEST = 15
_MOST_REPORTED = 5
_FEWEST_HUNTS, _HUNTED_SHARE = 5, 0.02  # sessions
_WORTH_A_NOTE = 20  # hunts for all the files together; an agent has to write it
_SWEEPING = 50  # a commit that touches more files is a reformat or a move
_NOT_WORTH_DESCRIBING = re.compile(
    r"(?:^|/)(?:tests?|__tests__|specs?|e2e|docs?|examples?|fixtures|testdata|migrations|locales?"
    r"|i18n|\w+_tests?)/|(?:^|/)(?:test_|conftest\.|_*(?:version|about)_*\.|setup\.py)"
    r"|[._-](?:test|spec|gen|generated|pb|pb2|min|d)\.\w+$|Tests?\.\w+$|\.(?:s?css|less)$"
)


def detect(seen: Observations) -> Iterator[Finding]:
    if not seen.project.in_git:
        raise NotRun("this is not a git repository")
    evidence, hunts = seen.load(Evidence), _hunts(seen)
    if not (home := _home(seen, Tally.sum_of(hunts.values()))):
        return
    commits, changes = _churn(seen)
    fewest = seen.project.settings.get(HOTSPOT_COMMITS)
    text = "\n".join(file.text for file in seen.context_files)
    often = max(_FEWEST_HUNTS, _HUNTED_SHARE * len(evidence.session_ends))
    hot = [
        path
        for path, count in changes.most_common(_BUSIEST)
        if count >= fewest
        and hunts[path].count >= often
        and not _mentions(text, path)
        and not _is_generated(seen, path)
    ]
    if sum(hunts[path].count for path in hot) < _WORTH_A_NOTE:
        return
    for path in sorted(hot, key=lambda path: -hunts[path].tokens)[:_MOST_REPORTED]:
        covering, tally = _covering_document(seen, path, text), hunts[path]
        searches = tally.tokens // CALL_TOKENS
        yield Finding(
            kind="HOTSPOT",
            subject=path,
            title=f"Document {posixpath.basename(path)}: {tally.count} sessions searched for it",
            message=f"`{path}` took {searches} searches to find in {tally.count} sessions, changed "
            f"in {changes[path]:,} of {plural(commits, 'recent commit')} and is in no context file."
            + (f" Link to {covering}." if covering else ""),
            file=home,
            related_files=[path],
            category="optimization",
            confidence=by_cost(searches),
            private=True,
            brief=f"Read each of these files and its recent history. In {home}, say in two or "
            "three lines what it is for and what else has to change with it. Where a document is "
            "named, it covers the file already: link to it instead.",
        )


def _home(seen: Observations, tally: Tally) -> str:
    """Empty if these agents load no file that could take the note."""
    scaffold, file = main_scaffold(seen), guidance.file_for(seen, tally)
    page = f"{scaffold.folder}/context/architecture.md" if scaffold else ""
    return page if page in seen.tree.files else file.path if file else ""


def _hunts(seen: Observations) -> dict[str, Tally]:
    """Each file's first reads that came straight after searches which did not know its name."""
    hunts: dict[str, Tally] = defaultdict(Tally)
    for trail in seen.load(Evidence).trails(shell_history=False):
        opened: set[str] = set()
        searches: dict[str, list[str]] = defaultdict(list)  # by agent
        for event in trail.events:
            if event.kind in ("search", "list"):
                searches[event.agent] += [event.target.lower()] * (
                    event.scope not in seen.tree.files
                )
                continue
            before, name = searches.pop(event.agent, []), posixpath.basename(event.target)
            is_named = any(name.partition(".")[0].lower() in it for it in before)
            if event.kind == "read" and event.target not in opened and before and not is_named:
                hunts[event.target].add(trail, event, len(before) * CALL_TOKENS)
            opened.add(event.target)
    return hunts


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
