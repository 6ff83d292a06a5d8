"""Looks a setting up in the environment, then in each settings file."""

import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from byway.core.errors import InvalidInput
from byway.project.files import MEGABYTE, read_text
from byway.project.option import Option

T = TypeVar("T")
LOCAL_FILE = "config.toml"
COMMITTED_FILE = "byway.toml"


class SettingsFile(NamedTuple):
    path: Path
    trusted: bool


def user_folder(environ: Mapping[str, str]) -> Path:
    """The user's own folder of Byway settings."""
    on_windows = environ.get("APPDATA") if sys.platform == "win32" else None
    base = environ.get("XDG_CONFIG_HOME") or on_windows
    home = environ.get("HOME") or os.path.expanduser("~")
    return (Path(base) if base else Path(home, ".config")) / "byway"


class Settings:
    """Files are read again when they change, so a long-running server follows them."""

    def __init__(self, files: list[SettingsFile], environ: Mapping[str, str]) -> None:
        self.files = files
        self.passed_over: set[str] = set()
        self._environ = environ
        self._parsed: dict[Path, tuple[tuple[int, int], dict[str, Any]]] = {}

    def get(self, option: Option[T]) -> T:
        values = list(self._values(option))
        if isinstance(option.default, dict):
            merged = dict(option.default)
            for table in reversed(values):
                merged.update(cast(dict[str, Any], table))
            return cast(T, merged)
        return values[0] if values else option.default

    def get_or_default(self, option: Option[T]) -> T:
        """For filing and hooks, which a broken settings file must not stop."""
        try:
            return self.get(option)
        except InvalidInput as error:
            self.passed_over.add(error.cause)
            return option.default

    def _values(self, option: Option[T]) -> Iterator[T]:
        if option.variable in self._environ:
            yield _read(option, self._environ[option.variable], option.variable)
        for file in self.files:
            if file.trusted or option.shared:
                value: Any = self.table(file.path)
                for part in option.name.split("."):
                    value = _entry(value, part)
                if value is not None:
                    yield _read(option, value, str(file.path))

    def table(self, path: Path) -> dict[str, Any]:
        try:
            status = path.stat()
        except OSError:
            return {}
        version = (status.st_mtime_ns, status.st_size)
        if path not in self._parsed or self._parsed[path][0] != version:
            self._parsed[path] = (version, _parse(path) if path.is_file() else {})
        return self._parsed[path][1]


def key_form(key: str) -> str:
    return key.lower().replace("-", "_")


def _entry(table: Any, name: str) -> Any:
    if not isinstance(table, dict):
        return None
    return next((value for key, value in table.items() if key_form(key) == key_form(name)), None)


def _read(option: Option[T], value: Any, source: str) -> T:
    try:
        return option.read(value)
    except ValueError as error:
        raise InvalidInput(
            f"The setting {option.name} in {source} {error}.", "Correct it or remove it."
        ) from None


def _parse(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(read_text(path, MEGABYTE))
    except (ValueError, RecursionError) as error:
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise InvalidInput(f"{path} is not valid TOML: {reason}.", "Correct the file.") from None
