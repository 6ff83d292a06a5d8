"""What a check could not read, so that silence is not taken for a clean result."""

import os
from collections.abc import Iterator

from byway.detectors.drift.shown_commands import LONGEST_LINE, commands
from byway.detectors.finding import Finding, Severity
from byway.detectors.git_history import GitHistory
from byway.detectors.observations import Observations
from byway.documents.context_files import imported_paths
from byway.documents.tree import (
    MAX_FILE_BYTES,
    MAX_WALKED_FILES,
    MAX_WILDCARDS,
    NOT_UNICODE,
    has_too_many_wildcards,
)
from byway.hosts.context import candidates, skill_candidates

MOST_IN_A_FILE = 200
_TOO_LARGE = f"over {MAX_FILE_BYTES // 10**6} MB"


def unread_input(seen: Observations) -> Iterator[Finding]:
    tree, files = seen.tree, seen.checked_files
    read = {path for file in files for path in (file.path, *file.aliases)}
    named = [path for path, _, _ in candidates(tree)]
    named += [path for path, _ in skill_candidates(tree) if tree.real_path(path) not in read]
    imported = [
        path
        for file in files
        for path in imported_paths(tree, file)
        if (tree.size(path) or 0) > MAX_FILE_BYTES or tree.is_not_unicode(path)
    ]
    for path in dict.fromkeys([*named, *imported]):
        file = tree.on_disk(path)
        if path in read or tree.real_path(path) is None or os.path.isdir(file):
            continue
        if tree.is_not_unicode(path):
            yield _notice("unreadable", f"Not checked: {NOT_UNICODE}.", "Save it as UTF-8.", path)
        elif os.path.exists(file):
            yield _notice(
                "unreadable",
                f"Not checked: it is unreadable or {_TOO_LARGE}.",
                "Make the file readable, or split it into files that an agent can load.",
                path,
            )
        elif os.path.islink(file):  # otherwise a sparse checkout left it out
            yield Finding(
                kind="BROKEN_LINK",
                subject=os.readlink(file),
                severity="error",
                message=f"It is a symbolic link to `{os.readlink(file)}`, which does not exist.",
                file=path,
                brief="Point the symbolic link at the file that holds the instructions now.",
            )
    if tree.cut_short:
        remedy = "Check a smaller folder, or list the large ones in .gitignore."
        problem = f"Only the first {MAX_WALKED_FILES:,} files were looked at."
        yield _notice("too many files", f"{problem} {remedy}", remedy)
    if files and (complaint := seen.load(GitHistory).complaint):
        problem = f"The history was not read, so some faults may be missed. {complaint}"
        yield _notice("history", problem, "Make `git status` work in this folder.")


def skipped_lines(seen: Observations) -> Iterator[Finding]:
    cut = [(it.file.path, it.line) for it in seen.load(commands) if it.is_cut]
    for path, line in dict.fromkeys(cut):
        problem = f"Only the first {LONGEST_LINE:,} characters of this command were checked."
        yield _notice("long command", problem, "Move it into a script.", path, line, "info")
    for path in seen.tree.named(".gitignore") if seen.context_files else ():
        lines = enumerate((seen.tree.read(path) or "").split("\n"), 1)
        if line := next(
            (n for n, text in lines if "*" in text and has_too_many_wildcards(text)), 0
        ):
            problem = f"Patterns with over {MAX_WILDCARDS} wildcards, like this, excuse no path."
            yield _notice("wildcards", problem, "Write them with fewer.", path, line, "info")


def unreadable(path: str, claims: str) -> Finding:
    """A note on a task file or a manifest. Its own tool will complain, so it is no fault here."""
    problem = f"No {claims} were checked against it: it does not parse, or is too large."
    return _notice(claims, problem, "Correct the file's syntax.", path, severity="info")


def stopped(path: str, claims: str) -> Finding:
    remedy = "Correct these, or split the file, to have the rest checked."
    return _notice(claims, f"Stopped after {MOST_IN_A_FILE} {claims}. {remedy}", remedy, path)


def _notice(
    subject: str,
    message: str,
    brief: str,
    file: str | None = None,
    line: int | None = None,
    severity: Severity = "warning",
) -> Finding:
    return Finding(
        kind="CHECKER_ERROR",
        subject=subject,
        severity=severity,
        message=message,
        file=file,
        line=line,
        brief=brief,
    )
