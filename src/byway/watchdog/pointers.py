"""When an agent searches for what a context file already says, point it there, once."""

import os
import re
import time

from byway.core.secrets import redact
from byway.core.text import decode, shorten
from byway.hosts.events import Event, as_context
from byway.transcripts import searches
from byway.watchdog import state
from byway.watchdog.gauge import number

_MOST_POINTERS = 5
_MOST_MENTIONS = 6  # a word that is all over the context has no one answer there
_LISTING_SECONDS = 3600
_LARGEST_FILE = 512 * 1024
# Not after a pipe: that filters output and searches no files.
_SHELL_SEARCH = (
    r"(?:^|[;\n]|&&)\s*(?:rtk )?(?:git grep|e?grep|rg)(?:\s+(?:-[ABCmgt]\s+\S+|-\S+))*\s+"
    r"""("[^"]*"|'[^']*'|[^\s|;&]+)[ \t]*([^\s|;&]*)"""
)
_PATH = r"[\w.-]/|\w\.[a-z]{1,4}[`)]"


def point(event: Event, root: str, home: str, notes: state.Notes) -> str:
    pattern, scope = _search(event)
    subject = searches.subject_of(pattern)
    if not subject or os.path.isfile(os.path.join(event.cwd, scope)) or redact(subject) != subject:
        return ""
    path, line, text = _best_mention(subject, root, _context_files(root, home))
    os.makedirs(state.of_project(home).folder, 0o700, exist_ok=True)
    searches.record(home, event.session_id, int(time.time()), subject, path)
    if not path or len(notes.names("pointed")) >= _MOST_POINTERS:
        return ""
    if not notes.claim(state.safe_name(f"pointed-{event.subagent_id}-{line}-{path}")):
        return ""
    pointer = f'Byway: {path}:{line} already covers "{subject}". It reads: '
    return as_context(pointer + shorten(as_context(redact(text[:2000])), 240))


def _search(event: Event) -> tuple[str, str]:
    """The pattern, and where it is looked for."""
    if event.command:
        found = re.search(_SHELL_SEARCH, event.command[:2000])
        return (found[1].strip("\"'"), found[2].strip("\"'")) if found else ("", "")
    return event.search() or ("", "")


def _context_files(root: str, home: str) -> list[str]:
    """Finding them takes git and a Markdown parser, so the list is kept for a while."""
    notes = state.of_project(home)
    kept = notes.read("context-files")
    if kept.get("root") != root or number(kept.get("time")) < time.time() - _LISTING_SECONDS:
        from pathlib import Path

        from byway.documents.tree import FileTree
        from byway.hosts.context import find_context_files

        paths = [file.path for file in find_context_files(FileTree(Path(root)))]
        kept = {"root": root, "time": time.time(), "paths": paths}
        notes.write("context-files", kept)
    return list(kept["paths"])


def _best_mention(subject: str, root: str, paths: list[str]) -> tuple[str, int, str]:
    """A line that says where the subject is; else a heading, trigger or code span naming it."""
    is_name = not subject.islower() or "_" in subject
    whole = re.compile(rf"(?<!\w){re.escape(subject)}(?!\w)", re.IGNORECASE)
    mentions = [
        (path, position, line)
        for path in paths
        if subject.lower() in (text := _read(os.path.join(root, path))).lower()
        for position, line in enumerate(text.split("\n"), 1)
        if whole.search(line)
    ]
    located = [mention for mention in mentions if re.search(_PATH, mention[2])]
    titled = [it for it in mentions if it[2].strip("#-*\"' ").lower() == subject.lower()]
    quoted = [mention for mention in mentions if is_name and f"`{subject}" in mention[2]]
    if not is_name and len(mentions) > _MOST_MENTIONS:
        located = []
    return next(iter([*located, *titled, *quoted]), ("", 0, ""))


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return decode(file.read(_LARGEST_FILE))
    except OSError:
        return ""
