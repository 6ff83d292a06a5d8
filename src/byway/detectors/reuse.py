"""Reuse the last scan's findings while nothing that they came from has changed."""

import contextlib
import hashlib
import os
import time
from collections.abc import Iterator

import byway
from byway.core import jsontext
from byway.detectors import registry
from byway.detectors.finding import Finding
from byway.detectors.mining.known import invokable
from byway.detectors.observations import Observations
from byway.project.git import try_git
from byway.transcripts import searches
from byway.transcripts.log_index import LogIndex
from byway.transcripts.observe import observe

# These ask another program, or read the inbox. Nothing is known of a third party's inputs.
_ALWAYS_RUN = ("decisions", "logs-follow-up", "logs-rtk")


def journal(seen: Observations) -> LogIndex:
    """The observations, brought up to date. Get them with `seen.load(journal)`."""
    found = observe(
        seen.project,
        logs=seen.logs,
        history=seen.shell_history,
        keep=not seen.dry_run,
        report=lambda note: seen.report(note),
    )
    seen.notices += found.warnings
    return found


@contextlib.contextmanager
def reusing(seen: Observations) -> Iterator[None]:
    """Around a run of the detectors. Findings are kept with the observations, and go with them."""
    try:
        key = _key(seen)
    except Exception:
        key = None  # each detector that needs the same input meets it again, and reports it
    saved = seen.load(journal).saved_findings(key) if key else None
    for name, found in jsontext.loads(saved or "{}").items():
        seen.finished[name] = [Finding(**fields) for fields in found]
    yield
    if key and not saved:
        finished = {
            name: [vars(finding) for finding in found]
            for name, found in seen.finished.items()
            if registry.is_built_in(name) and name not in _ALWAYS_RUN
        }
        seen.load(journal).save_findings(key, jsontext.dumps(finished))


def _key(seen: Observations) -> str | None:
    """None without logs, when a scan is quick anyway, or where git cannot say what changed."""
    stamps = seen.load(journal).stamps() if seen.project.in_git else None
    if not stamps or seen.tree.exists(".gitmodules"):
        return None
    answers = [
        try_git(seen.root, *question.split())
        for question in (
            "status --porcelain -z --no-renames --untracked-files=all --ignored=matching",
            "show-ref --head",
            "rev-parse --git-path hooks/pre-commit --git-path shallow",
        )
    ]
    changes, _, git_files = answers
    if changes is None or git_files is None:
        return None
    project = seen.project
    paths = [entry[3:] for entry in changes.split("\0")[:-1]] + git_files.splitlines()
    paths += [str(file.path) for file in project.settings.files]
    paths += [os.path.join(project.home, searches.FILE)]
    # Agents' files are often ignored by git, which then reports nothing below their folder.
    paths += invokable(seen)
    inputs = (
        byway.__version__,
        str(seen.root),
        time.localtime(seen.now)[:4],  # ages change by themselves, so not beyond the hour
        sorted(it for it in project.environ.items() if it[0].startswith("BYWAY_")),
        [(file.path, file.text, file.aliases) for file in seen.context_files],
        stamps,
        answers,
        [_stamp(os.path.join(seen.root, path)) for path in paths],
    )
    return hashlib.sha256(ascii(inputs).encode()).hexdigest()


def _stamp(path: str) -> tuple[str, int, int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return path, status.st_size, status.st_mtime_ns, status.st_ctime_ns
