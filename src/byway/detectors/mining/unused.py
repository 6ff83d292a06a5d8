"""Context that no session loads: pages never read, and patterns not loaded for 90 days."""

import posixpath
from collections.abc import Iterator

from byway.core.clock import DAY
from byway.core.text import plural
from byway.detectors.finding import Finding
from byway.detectors.git_history import GitHistory
from byway.detectors.mining import moves
from byway.detectors.mining.evidence import CHARACTERS_PER_TOKEN, Evidence, Tally, day_text
from byway.detectors.mining.known import Known
from byway.detectors.observations import Observations
from byway.documents import frontmatter
from byway.documents.scaffold import find_scaffolds
from byway.hosts.table import WITH_LOGS

IDLE_DAYS = 90
# One page passed over while others are read says more than a scaffold that nobody opens.
_SESSIONS_IF_OTHERS_ARE_READ, _SESSIONS_OTHERWISE = 5, 10
_NOTICEABLE_TOKENS = 5000


def loads(seen: Observations) -> dict[str, Tally]:
    """Each time that a Markdown file was read or searched, or a skill, command or agent called."""
    found: dict[str, Tally] = {}
    by_name: dict[str, list[str]] = {}
    for path in seen.load(Known).invokable:
        name = posixpath.basename(path.removesuffix("/SKILL.md").removesuffix(".md"))
        by_name.setdefault(name, []).append(path)
    for trail in seen.load(Evidence).trails(shell_history=False):
        for event in trail.events:
            paths = [event.scope or event.target]
            if event.kind == "invoke":
                paths = by_name.get(event.target.rpartition(":")[2], [])
            for path in paths:
                if path.endswith(".md") and event.outcome != "missing":
                    found.setdefault(path, Tally()).add(trail, event)
    return found


def detect(seen: Observations) -> Iterator[Finding]:
    evidence, known = seen.load(Evidence), seen.load(Known)
    seen.load(loads)  # without logs this stops here, and earlier cards stay
    given = {file.path for file in seen.context_files if file.always_loaded}
    pages: dict[str, list[str]] = {"context": [], "pattern": list(known.invokable)}
    for scaffold in find_scaffolds(seen.context_files):
        for path in scaffold.pages:
            if "/" not in scaffold.folder and path not in given and not _is_given(seen, path):
                pages.get(scaffold.role(path), []).append(path)
    yield from evidence.best(_never_read(seen, path, pages["context"]) for path in pages["context"])
    yield from evidence.best(_idle(seen, path) for path in pages["pattern"])


def _is_given(seen: Observations, path: str) -> bool:
    """Imported with `@`, or copied into a rule. The host then loads it, and logs nothing."""
    name, text = posixpath.basename(path), seen.load(Known).texts[path]
    longest = max(text.split("\n"), key=len)
    return any(
        any(span.text.endswith(name) for _, span in file.imports())
        or (file.text != file.own_text and longest in file.text)
        for file in seen.context_files
        if file.kind != "scaffold"
    )


def _created(seen: Observations, path: str) -> float:
    added = [commit.time for commit, _ in seen.load(GitHistory).log("--diff-filter=A", "--", path)]
    return added[0] if added else (seen.root / path).stat().st_mtime


def _never_read(seen: Observations, path: str, siblings: list[str]) -> Finding | None:
    evidence, loaded = seen.load(Evidence), seen.load(loads)
    if path in loaded:
        return None
    created = _created(seen, path)
    chances = evidence.sessions_since(created)
    in_use = any(sibling in loaded for sibling in siblings)
    enough = _SESSIONS_IF_OTHERS_ARE_READ if in_use else _SESSIONS_OTHERWISE
    if chances.count < enough or not evidence.is_habit(chances):
        return None
    sessions = plural(chances.count, "session")
    message = f"It was read 0 times in the {sessions} since it was written ({day_text(created)})."
    return _finding(seen, "UNREAD_CONTEXT", path, f"No session has read {path}", message)


def _idle(seen: Observations, path: str) -> Finding | None:
    """Counted back from the newest log, and only if there are logs from before and since."""
    evidence, uses = seen.load(Evidence), seen.load(loads).get(path, Tally())
    start = max(evidence.session_ends.values()) - IDLE_DAYS * DAY
    chances = evidence.sessions_since(start)
    last = max((moment for _, moment in uses.sightings), default=0)
    covered = chances.count < len(evidence.session_ends) and evidence.is_habit(chances)
    if not covered or last > start or _created(seen, path) > start or _is_for_others(seen, path):
        return None
    before = f"It was last loaded on {day_text(last)}." if last else "No log shows it loaded."
    message = f"It was loaded 0 times in {plural(chances.count, 'session')} over {IDLE_DAYS} days. "
    if path in seen.load(Known).invokable:  # the host lists its description in every session
        description = frontmatter.read(seen.load(Known).texts[path]).data.get("description", "")
        tokens = len(str(description)) // CHARACTERS_PER_TOKEN * chances.count
        if tokens < _NOTICEABLE_TOKENS:
            return None
        message += f"Its description cost them {tokens:,} tokens. "
    title = f"{path} has not been loaded in {IDLE_DAYS} days"
    return _finding(seen, "IDLE_PATTERN", path, title, message + before)


def _is_for_others(seen: Observations, path: str) -> bool:
    """Byway's own skills, and files of a host whose logs are not here, or that logs no use."""
    if "byway" in seen.load(Known).texts[path].lower():
        return True
    hosts = seen.load(Evidence).hosts
    return any(
        bool(host.skills_folder)
        and path.startswith(f"{host.skills_folder.partition('/')[0]}/")
        and not (host.logs_invocations and host.name in hosts)
        for host in WITH_LOGS
    )


def _finding(seen: Observations, kind: str, path: str, title: str, message: str) -> Finding:
    return Finding(
        kind=kind,
        subject=path,
        title=title,
        message=f"{message} Accepting moves it to the archive and removes its index entries.",
        file=path,
        action=moves.archive(seen, path),
        category="cleanup",
        confidence=0.4,
        private=True,
    )
