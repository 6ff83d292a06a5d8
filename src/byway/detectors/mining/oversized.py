"""Large context files of which sessions use little."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from byway.core.text import plural
from byway.detectors import fixes
from byway.detectors.finding import Finding
from byway.detectors.mining import guidance, moves
from byway.detectors.mining.evidence import (
    CALL_TOKENS,
    CHARACTERS_PER_TOKEN,
    Evidence,
    Tally,
    by_cost,
)
from byway.detectors.mining.moves import Section
from byway.detectors.mining.naming import code
from byway.detectors.observations import Observations
from byway.documents.context_files import ContextFile
from byway.hosts.table import BY_NAME

_LARGE = 6000  # characters
_WORTH_MOVING = 4000
_LITTLE = 0.35
_LARGE_SECTION = 0.25
_OFTEN_UNNEEDED = 0.3
_LEAST_SESSIONS = 5
_POINTER_TOKENS = 40
_MOST_FOLDERS = 5
_PATH = re.compile(r"(?<![\w.-])[\w.-]+/[\w./-]*")

_Reads = tuple[Tally, list[tuple[int, int] | None]]  # with the lines of each partial read


def detect(seen: Observations) -> Iterator[Finding]:
    evidence = seen.load(Evidence)
    seen.load(_reads)  # without logs this stops here, and earlier cards stay
    large = [file for file in seen.context_files if len(file.text) >= _LARGE]
    yield from evidence.best(_partly_read(seen, file) for file in large if not file.always_loaded)
    loaded = [file for host in evidence.hosts for file in guidance.loaded_by(seen, BY_NAME[host])]
    yield from evidence.best(_narrow_section(seen, file) for file in large if file in loaded)


def _reads(seen: Observations) -> dict[str, _Reads]:
    found: dict[str, _Reads] = defaultdict(lambda: (Tally(), []))
    for trail in seen.load(Evidence).trails(shell_history=False):
        for event in trail.events:
            if event.kind == "read" and event.outcome == "ok" and event.target.endswith(".md"):
                found[event.target][0].add(trail, event)
                found[event.target][1].append(event.lines)
    return found


def _partly_read(seen: Observations, file: ContextFile) -> Finding | None:
    """A page that is loaded on demand, and nearly always as the same few lines."""
    tally, reads = seen.load(_reads)[file.path]
    spans = [span for span in reads if span]
    if not seen.load(Evidence).is_habit(tally) or len(spans) < 0.8 * len(reads):
        return None
    length = file.text.count("\n") + 1
    used = {line for first, last in spans for line in range(max(first, 1), min(last, length) + 1)}
    if not used or len(used) > _LITTLE * length:
        return None
    unread: list[Section] = []
    for section in moves.sections(file):
        inside_another = unread and section.start < unread[-1].end
        if not inside_another and used.isdisjoint(range(section.start, section.end)):
            unread.append(section)
    target = f"{posixpath.splitext(file.path)[0]}-details.md"
    if seen.tree.exists(target):
        return None
    return Finding(
        kind="LITTLE_USED",
        subject=file.path,
        title=f"Split {file.path}: sessions read {len(used)} of its {length} lines",
        message=f"It was read {tally.counted()}, mostly within lines {min(used)} to {max(used)}. "
        f"Such reads left out {plural(len(unread), 'section')}.",
        file=file.path,
        evidence=tally.evidence(),
        action=moves.move_sections(file, unread, target, "for this") if unread else None,
        brief="Keep the lines that are read, move the rest to a page of its own, and link to it.",
        category="cleanup",
        private=True,
    )


def _narrow_section(seen: Observations, file: ContextFile) -> Finding | None:
    """No log shows the use of an always-loaded section. Visits to its folders stand in."""
    least = max(_WORTH_MOVING, _LARGE_SECTION * len(file.text))
    candidates = [it for it in moves.sections(file) if least <= it.size < 0.9 * len(file.text)]
    for section in sorted(
        candidates, key=lambda it: (not _folders_in(seen, it.title), it.start - it.end)
    ):
        folders = _subject_folders(seen, file, section)
        if 0 < len(folders) <= _MOST_FOLDERS:
            return _weigh(seen, file, section, folders)
    return None


def _subject_folders(seen: Observations, file: ContextFile, section: Section) -> list[str]:
    """Those in its headings; else all that it names, if it keeps coming back to them."""
    titles = (it.text for it in file.document.headings if section.start <= it.line < section.end)
    named = _folders_in(seen, section.text(file.text.split("\n")))
    in_text = named if len(named) >= 3 * len(set(named)) else []
    return sorted(set(_folders_in(seen, " ".join(titles)) or in_text))


def _folders_in(seen: Observations, text: str) -> list[str]:
    paths = [path.removeprefix("./").rstrip("/") for path in _PATH.findall(text)]
    folders = [posixpath.dirname(path) if path in seen.tree.files else path for path in paths]
    return [folder for folder in folders if folder and folder in seen.tree.folders]


def _weigh(
    seen: Observations, file: ContextFile, section: Section, folders: list[str]
) -> Finding | None:
    evidence, elsewhere, total = seen.load(Evidence), Tally(), 0
    prefixes = tuple(f"{folder}/" for folder in folders)
    for trail in evidence.trails(shell_history=False):
        total += 1
        if not any(
            f"{event.scope or event.target}/".startswith(prefixes) for event in trail.events
        ):
            elsewhere.add(trail, trail.events[-1])
    title = re.sub(r"\s*\(.*\)|[`*]", "", section.title).strip()
    target = f"docs/{fixes.slug(title) or 'details'}.md"
    often = elsewhere.count >= max(_OFTEN_UNNEEDED * total, _LEAST_SESSIONS)
    if not often or not evidence.is_habit(elsewhere) or seen.tree.exists(target):
        return None
    parts = moves.descriptions_in(file, section)
    if (size := sum(part.size for part in parts)) < _WORTH_MOVING:
        return None
    tokens, places = size // CHARACTERS_PER_TOKEN, ", ".join(code(prefix) for prefix in prefixes)
    cost = total * _POINTER_TOKENS + (total - elsewhere.count) * CALL_TOKENS
    return Finding(
        kind="NARROW_SECTION",
        subject=title,
        title=f'Load "{title}" on demand: that saves {size / len(file.text):.0%} of {file.path}',
        message=f"Every session loads this section, yet {elsewhere.count} of {total} opened "
        f"nothing in {places}. Accepting moves what it describes to {target} and leaves a pointer. "
        "Each part that holds a rule or a warning stays.",
        file=file.path,
        line=section.start,
        related_files=[target],
        action=moves.move_sections(file, parts, target, f"before working in {places}"),
        saving={
            "amount": elsewhere.count * tokens,
            "unit": "tokens",
            "arithmetic": f"at most {elsewhere.count} sessions × {tokens:,} tokens; the pointer "
            f"and the other sessions' reads would have cost {cost:,}",
        },
        cost=cost,
        category="optimization",
        confidence=by_cost(elsewhere.count),
        private=True,
    )
