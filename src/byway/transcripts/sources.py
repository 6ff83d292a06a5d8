"""Find the log files, and learn from a file's first rows whose it is."""

import contextlib
import glob
import os
import stat
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from byway.core.text import in_a_row
from byway.hosts.table import BY_NAME, WITH_LOGS

if TYPE_CHECKING:
    from byway.hosts.transcript import Reader

SHELL_HISTORY = "history"  # stands in for a host's name
HOST_TITLES = in_a_row([host.title for host in WITH_LOGS], "or")
DATABASES = {host.log_database: host.name for host in WITH_LOGS if host.log_database}


class Source(NamedTuple):
    """A file to read. One that the user `named` is this project's, wherever it was written."""

    path: str
    named: bool
    host: str  # in whose folder it was found, if any
    size: int
    modified: int

    @property
    def is_shell_history(self) -> bool:
        return self.host == SHELL_HISTORY


class Opening(NamedTuple):
    host: str
    cwd: str
    timestamp: str
    session: str = ""  # these two where the rows do not say
    agent: str = ""
    branch: str = ""
    commit: str = ""


def usual_logs(environ: Mapping[str, str]) -> Iterator[Source]:
    """Each log in the hosts' own folders."""
    for host in WITH_LOGS:
        folder = host.log_folder(environ)
        for name in (name for it in host.logs for name in glob.glob(it, root_dir=folder)):
            for path in logs_under(os.path.realpath(os.path.join(folder, name))):
                yield from sources_at(path, False, host.name)


def sources_at(path: str, named: bool, host: str) -> Iterator[Source]:
    """A file, or each session in it if it is a host's database. Nothing if it is empty or gone."""
    with contextlib.suppress(OSError):
        status = os.stat(path)
        if not (status.st_size and stat.S_ISREG(status.st_mode)):
            return
        if host != SHELL_HISTORY and (keeper := DATABASES.get(os.path.splitext(path)[1])):
            for log, size, modified in reader_of(keeper).logs_in(path):
                yield Source(log, named, keeper, size, modified)
        else:
            yield Source(path, named, host, status.st_size, status.st_mtime_ns)


def logs_under(place: str, endings: tuple[str, ...] = (".jsonl",)) -> Iterator[str]:
    if os.path.isfile(place):
        yield place
    for folder, subfolders, names in os.walk(place):
        subfolders[:] = [name for name in subfolders if name not in ("tool-results", ".git")]
        yield from (os.path.join(folder, name) for name in names if name.lower().endswith(endings))


def reader_of(host: str) -> "type[Reader]":
    reader = BY_NAME[host].log_reader()
    assert reader, f"{host} has log folders but no reader"
    return reader


def opening(path: str, likely_host: str = "") -> Opening | None:
    """None for a file that is no known host's log, or has no conversation yet."""
    keeper = (
        None if os.path.isfile(path) else DATABASES.get(os.path.splitext(os.path.dirname(path))[1])
    )
    likely_host = keeper or likely_host
    for host in sorted(WITH_LOGS, key=lambda host: host.name != likely_host):
        if it := reader_of(host.name).opening(path):
            return Opening(
                host.name, it.cwd, it.timestamp, it.session, it.agent, it.branch, it.commit
            )
    return None
