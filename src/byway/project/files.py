"""Reading people's files, and writing so that a crash leaves the old or the new content."""

import contextlib
import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from byway.core.errors import InvalidInput, Refused
from byway.core.text import decode_exactly

MEGABYTE = 1024 * 1024
TEXT_LIMIT = 16 * MEGABYTE


def read_text(path: Path, limit: int = TEXT_LIMIT) -> str:
    with reading(path, limit) as file:
        return read_stream(file, str(path), limit)


@contextlib.contextmanager
def reading(path: Path, limit: int) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            _check_size(os.fstat(file.fileno()).st_size, str(path), limit)
            yield file
    except OSError as error:
        raise InvalidInput(
            f"Cannot read {path}: {error.strerror}.", "Check the path and its permissions."
        ) from None


def read_stream(stream: BinaryIO, name: str, limit: int = TEXT_LIMIT) -> str:
    read = limited(stream, name, limit)
    return decode_exactly(b"".join(iter(lambda: read(MEGABYTE), b"")), name)


def limited(stream: BinaryIO, name: str, limit: int) -> Callable[[int], bytes]:
    """The stream's `read`, which refuses to go past the limit."""
    size = 0

    def read(count: int) -> bytes:
        nonlocal size
        size += len(chunk := stream.read(count))
        _check_size(size, name, limit)
        return chunk

    return read


def _check_size(size: int, name: str, limit: int) -> None:
    if size > limit:
        raise InvalidInput(
            f"{name} is larger than the limit of {limit / MEGABYTE:g} MB.",
            "Split it, or leave out what is not needed.",
        )


def write_atomic(path: Path, data: bytes | str, mode: int | None = None) -> None:
    """Replace a file durably, through a symlink if it is one. It keeps its mode by default."""
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    if mode is None and target.exists():
        mode = stat.S_IMODE(target.stat().st_mode)
    temporary = target.with_name(f".byway-{os.urandom(6).hex()}.tmp")
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    try:
        with open(os.open(temporary, flags, 0o666 if mode is None else 0o600), "wb") as file:
            file.write(data.encode("utf-8") if isinstance(data, str) else data)
            file.flush()
            os.fsync(file.fileno())
        if mode is not None:
            temporary.chmod(mode)
        temporary.replace(target)
    except BaseException:
        with contextlib.suppress(OSError):
            temporary.unlink()
        raise
    sync_folder(target.parent)


def remove_leftovers(folder: Path) -> None:
    """Delete what a killed `write_atomic` left here or below. The caller is the only writer."""
    with contextlib.suppress(OSError):
        for leftover in () if folder.is_symlink() else folder.rglob(f".byway-{'?' * 12}.tmp"):
            leftover.unlink()


def sync_folder(folder: Path) -> None:
    # Windows and some network file systems cannot sync a folder.
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def names_in(folder: Path | str) -> list[str]:
    """The sorted entries of a folder that may not exist."""
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


class Busy(Refused):
    """Another process holds the lock."""


@contextlib.contextmanager
def locked(path: Path, timeout: float = 30) -> Iterator[None]:
    """Hold an exclusive lock, which the system releases if the process dies."""
    from filelock import FileLock, Timeout

    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path, timeout=timeout)
    try:
        lock.acquire(poll_interval=0.02)
    except Timeout:
        raise Busy(
            f"Another Byway process holds {path}.", "Wait for it to finish, then try again."
        ) from None
    try:
        yield
    finally:
        lock.release()
