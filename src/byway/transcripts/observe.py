"""Bring a project's observations up to date. A file that has not changed is not opened."""

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from byway.core.errors import InvalidInput, StoreUnavailable
from byway.core.text import decode, first_few
from byway.project.options.mining import HISTORY, LOGS
from byway.project.project import Project
from byway.store.log_tables import DAMAGED, FILE_NAME, Failure, erase
from byway.transcripts import sources
from byway.transcripts.log_index import LogIndex
from byway.transcripts.sources import Source

# A compressed log cannot be read, but is looked at so that it can be reported.
_NAMED_ENDINGS = (".jsonl", ".ndjson", ".json", ".jsonl.zst", ".jsonl.gz", *sources.DATABASES)


def observe(
    project: Project,
    *,
    logs: Path | None = None,
    history: Path | None = None,
    with_shell_history: bool = True,
    keep: bool = True,
    counts_only: bool = False,
    report: Callable[[str], None] = lambda note: None,
) -> LogIndex:
    """The index, with whatever is new read into it. With `keep` false nothing is written.

    With `counts_only`, the events of a new log wait for a reading that needs them.
    """
    found = list(find_logs(project, logs))
    histories = list(_shell_histories(project, history)) if with_shell_history else []
    found += histories
    try:
        try:
            index = _update(project, found, keep, report, counts_only)
        except DAMAGED:
            if keep:
                erase(project.home)
            index = _update(project, found, keep, report, counts_only, afresh=True)
        index.warnings += _left_out(index, found, logs, history)
        if with_shell_history and project.settings.get(HISTORY) and not (history or histories):
            index.warnings.append(
                f"{HISTORY.name} is on, but no shell history was found in the usual places. "
                "Name the file with --history FILE; in your shell, `echo $HISTFILE` shows it."
            )
    except (Failure, OSError) as error:
        raise StoreUnavailable(
            f"Cannot update {project.home / FILE_NAME}: {error}.",
            "Check that the folder is writable and the disk is not full.",
        ) from None
    return index


def _left_out(
    index: LogIndex, found: list[Source], logs: Path | None, history: Path | None
) -> Iterator[str]:
    """Nothing that the person named may give nothing without a word, in any scan."""
    for path, problem in index.problems.items():
        yield f"Cannot read {path}: {problem}."
    used = {*index.fruitful(), *index.problems} if logs or history else set()
    if history and os.path.realpath(history) not in used:
        yield (
            f"{history} holds no commands to learn from. "
            "--history takes the history file of bash, zsh, fish or PowerShell, in UTF-8."
        )
    named = [it.path for it in found if it.named and not it.is_shell_history]
    unused = [os.path.basename(it) for it in named if it not in used and _may_be_a_log(it)]
    if logs and (unused or used.isdisjoint(named)):
        yield (
            f"No session was found in {logs if used.isdisjoint(named) else first_few(unused, 3)}. "
            f"--logs takes logs as {sources.HOST_TITLES} writes them: uncompressed, in UTF-8, "
            "with one JSON row a line."
        )


def _may_be_a_log(path: str) -> bool:
    """Hosts keep other JSON files beside their logs. Those have no rows with a time."""
    if not path.lower().endswith(".json"):
        return True
    with contextlib.suppress(OSError), open(path, "rb") as file:
        return '"timestamp"' in decode(file.read(4096))
    return False


def _update(
    project: Project,
    found: list[Source],
    keep: bool,
    report: Callable[[str], None],
    counts_only: bool,
    afresh: bool = False,
) -> LogIndex:
    if project.is_foreign():
        keep, afresh = False, True  # a folder that came in a download is not trusted
    path = project.home / FILE_NAME
    if keep and not path.exists() and not _any_ours(project, found):
        keep = False
    if keep:
        project.make_home()
    index = LogIndex(None if afresh and not keep else path, keep)
    stamps = index.stamps()
    counted = set() if counts_only else index.only_counted()
    changed = [
        it for it in found if it.path in counted or stamps.get(it.path) != (it.size, it.modified)
    ]
    for named_before in sorted(counted.difference(it.path for it in found)):
        changed += sources.sources_at(named_before, False, host="")
    if changed:
        from byway.transcripts.catch_up import take_in  # the readers take a while to import

        take_in(index, project, changed, report, counts_only)
    return index


def _any_ours(project: Project, found: list[Source]) -> bool:
    """A project with no logs gets no folder of state."""
    if not found or project.home.is_dir() or any(it.named or it.is_shell_history for it in found):
        return bool(found)
    from byway.transcripts.catch_up import any_ours

    return any_ours(project, found)


def find_logs(project: Project, named: Path | None) -> Iterator[Source]:
    if named is not None:
        if not named.exists():
            raise InvalidInput(f"There is no folder {named}.", "Give --logs a folder of logs.")
        for path in sources.logs_under(os.path.realpath(named), _NAMED_ENDINGS):
            if not path.endswith(".meta.json"):
                yield from sources.sources_at(path, True, host="")
    elif project.settings.get(LOGS):
        yield from sources.usual_logs(project.environ)


def _shell_histories(project: Project, named: Path | None) -> Iterator[Source]:
    if named is not None:
        if not named.is_file():
            raise InvalidInput(f"There is no file {named}.", "Give --history a shell's history.")
        yield from sources.sources_at(os.path.realpath(named), True, host=sources.SHELL_HISTORY)
    elif project.settings.get(HISTORY):
        from byway.transcripts.shell_history import usual_files

        for path in usual_files(project.environ):
            yield from sources.sources_at(path, False, host=sources.SHELL_HISTORY)
