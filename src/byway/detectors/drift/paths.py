"""Paths, links and imports that lead nowhere."""

import posixpath
from collections.abc import Iterator
from urllib.parse import quote

from byway.detectors.drift import references, spelling
from byway.detectors.drift.drawn_trees import in_listings
from byway.detectors.drift.lookup import Lookup, Verdict
from byway.detectors.drift.references import Reference
from byway.detectors.drift.shown_commands import commands
from byway.detectors.drift.skills import holds_in_skill
from byway.detectors.drift.targets import sure_target
from byway.detectors.drift.unread_files import MOST_IN_A_FILE, stopped
from byway.detectors.drift.verdicts import judge
from byway.detectors.edits import replace_on_line
from byway.detectors.finding import Finding
from byway.detectors.git_history import GitHistory
from byway.detectors.observations import Observations
from byway.documents.scaffold import find_scaffolds
from byway.documents.tree import ancestors

BRIEF = (
    "Each line below names a path that is not there. Find where that code or document lives now "
    "(`git log --stat -- PATH` shows how it left) and correct the line. If it is gone for good, "
    "remove the statement and whatever depends on it. Change nothing else."
)


def detect(seen: Observations) -> Iterator[Finding]:
    history = seen.load(GitHistory)
    scaffolds = find_scaffolds(seen.context_files)
    indexes = {scaffold.index.path for scaffold in scaffolds if scaffold.index}
    patterns = {page.path for scaffold in scaffolds for page in scaffold.patterns}
    reported: dict[str, set[tuple[int, str]]] = {file.path: set() for file in seen.checked_files}
    for reference in _references(seen, history):
        path = reference.file.path
        if path in indexes and reference.origin == "link":
            continue  # the index has a check of its own
        if len(reported[path]) == MOST_IN_A_FILE:
            continue
        lookup = Lookup(reference, seen.tree, history)
        verdict = judge(lookup)
        if verdict is None or (reference.line, verdict.place) in reported[path]:
            continue
        if reference.file.kind == "skill" and not holds_in_skill(seen, lookup, verdict):
            continue
        reported[path].add((reference.line, verdict.place))
        if verdict.severity == "error" and not verdict.ended and path in patterns:
            verdict = verdict._replace(severity="warning")  # patterns describe work to come
        yield _finding(lookup, verdict)
        if len(reported[path]) == MOST_IN_A_FILE:
            yield stopped(path, "missing paths")


def _references(seen: Observations, history: GitHistory) -> Iterator[Reference]:
    for file in seen.checked_files:
        yield from references.in_text(file)
        yield from references.in_rule_header(file)
        yield from in_listings(file, seen.tree, lambda path: path in history.gone)
    yield from references.in_commands(seen.load(commands), seen.tree)
    for file in seen.checked_files:
        yield from references.in_fences(file)


def _finding(lookup: Lookup, verdict: Verdict) -> Finding:
    reference = lookup.reference
    now_at = sure_target(lookup, verdict.place)
    missing = [path for path in ancestors(verdict.place) if path and path not in lookup.tree.paths]
    action = None
    if lookup.is_glob and (new := _glob_in_renamed_folder(lookup)):
        names = {reference.written: new}
        action = replace_on_line(reference.file.path, reference.file.text, reference.line, names)
    elif now_at and (new := _respelled(lookup, verdict.place, now_at)):
        names = {reference.written: new}
        if reference.origin == "link":  # its label often repeats the path or the file's name
            names = {posixpath.basename(verdict.place): posixpath.basename(now_at)}
            names |= {
                verdict.place: now_at,
                reference.written: new,
                quote(reference.written): quote(new),
            }
        action = replace_on_line(reference.file.path, reference.file.text, reference.line, names)
    return Finding(
        kind="BROKEN_LINK" if reference.origin == "link" else "MISSING_PATH",
        subject=reference.path,
        severity=verdict.severity,
        message=_message(lookup, verdict, now_at),
        file=reference.file.path,
        line=reference.line,
        evidence=[] if now_at else _namesakes(lookup),
        related_files=[] if lookup.is_glob else [verdict.place],
        cause=missing[-1] if missing else verdict.place,
        action=action,
        brief=BRIEF,
    )


def _message(lookup: Lookup, verdict: Verdict, now_at: str | None) -> str:
    reference = lookup.reference
    name = f"`{reference.path}`"
    name = {"link": f"The link target {name}", "import": f"The import `@{reference.path}`"}.get(
        reference.origin, name
    )
    if lookup.is_glob:
        since = f"; its last match went in {verdict.ended}" if verdict.ended else ""
        return f"{name} matches nothing{since}."
    if verdict.ended and now_at and now_at == lookup.history.moved_to(verdict.place):
        return f"{name} moved to `{now_at}` in {verdict.ended}."
    problem = f"was deleted in {verdict.ended}" if verdict.ended else "does not exist"
    noun = "folder" if now_at in lookup.tree.folders else "file"
    return f"{name} {problem}" + (f"; the {noun} is `{now_at}`." if now_at else ".")


def _namesakes(lookup: Lookup) -> list[str]:
    found = lookup.tree.named(posixpath.basename(lookup.tail))
    return [f"The same name is at {', '.join(found)}."] if 0 < len(found) <= 3 else []


def _glob_in_renamed_folder(lookup: Lookup) -> str | None:
    written, folder = lookup.reference.written, lookup.fixed_part
    moved = lookup.history.moved_to(folder) if written.startswith(f"{folder}/") else None
    if moved is None:
        return None
    glob = moved + written[len(folder) :]
    patterns = map(spelling.glob_pattern, spelling.alternatives(glob))
    return glob if any(it.match(path) for it in patterns for path in lookup.tree.paths) else None


def _respelled(lookup: Lookup, old: str, new: str) -> str | None:
    """The new place, written the way that the old one was. None where that takes judgement."""
    reference = lookup.reference
    written = reference.written
    slash = "/" * written.endswith("/")
    if len(spelling.alternatives(written)) > 1:
        return None
    if reference.origin == "listing":
        base = old.removesuffix(written.strip("/"))
        return new[len(base) :] + slash if new.startswith(base) else None
    if written.startswith("/"):
        return f"/{new}{slash}"
    bases = [b for b in reference.bases if posixpath.normpath(posixpath.join(b, written)) == old]
    base = bases[0] if bases else old.removesuffix(lookup.tail).rstrip("/")
    relative = posixpath.relpath(f"/{new}", f"/{base}")
    if relative.startswith("../") and reference.origin not in ("link", "import", "argument"):
        return new + slash
    dotted = written.startswith("./") and not relative.startswith("../")
    return "./" * dotted + relative + slash
