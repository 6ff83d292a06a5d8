"""Find the log files, and learn from a file's first rows whose it is."""

import os
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from byway.hosts.table import BY_NAME, WITH_LOGS

if TYPE_CHECKING:
    from byway.hosts.transcript import Reader

SHELL_HISTORY = "history"  # stands in for a host's name
HOST_TITLES = " or ".join(host.title for host in WITH_LOGS)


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


def usual_logs(environ: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each log in the hosts' own folders, with its host."""
    for host in WITH_LOGS:
        for name in host.log_folders:
            folder = os.path.realpath(os.path.join(host.folder(environ), name))
            yield from ((path, host.name) for path in logs_under(folder))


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
    for host in sorted(WITH_LOGS, key=lambda host: host.name != likely_host):
        if place := reader_of(host.name).opening(path):
            return Opening(host.name, place.cwd, place.timestamp)
    return None
