"""Messages about the store itself, kept beside it until a person has seen them."""

import contextlib
from pathlib import Path

_FILE = "notices.txt"


def post(folder: Path, message: str) -> None:
    with contextlib.suppress(OSError), (folder / _FILE).open("ab") as file:
        file.write(f"{message}\n".encode("utf-8", "replace"))


def read(folder: Path) -> list[str]:
    try:
        with (folder / _FILE).open("rb") as file:
            return file.read(16_000).decode("utf-8", "replace").splitlines()
    except OSError:
        return []


def withdraw(folder: Path, start: str) -> None:
    kept = [message for message in read(folder) if not message.startswith(start)]
    clear(folder)
    for message in kept:
        post(folder, message)


def clear(folder: Path) -> None:
    with contextlib.suppress(OSError):
        (folder / _FILE).unlink()
