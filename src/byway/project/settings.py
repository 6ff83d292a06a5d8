"""Looks a setting up in the environment, then in each settings file."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from byway.core.errors import InvalidInput
from byway.project.files import MEGABYTE, read_text
from byway.project.option import Option, key_form

T = TypeVar("T")
LOCAL_FILE = "config.toml"
COMMITTED_FILE = "byway.toml"


class SettingsFile(NamedTuple):
    path: Path
    trusted: bool


class Settings:
    """Files are read again when they change, so a long-running server follows them."""

    def __init__(self, files: list[SettingsFile], environ: Mapping[str, str]) -> None:
        self.files = files
        self.passed_over: set[str] = set()
        self._environ = environ
        self._parsed: dict[Path, tuple[tuple[int, int], dict[str, Any]]] = {}
        self._held: dict[object, Any] | None = None

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """Inside, `get_or_default` looks each setting up once. A batch asks for every item."""
        if is_first := self._held is None:
            self._held = {}
        try:
            yield
        finally:
            if is_first:
                self._held = None

    def get(self, option: Option[T]) -> T:
        return self._look_up(option, forgiving=False)

    def get_or_default(self, option: Option[T]) -> T:
        """For filing and hooks, which a broken file must not stop. The other places still count."""
        if (held := self._held) is None:
            return self._look_up(option, forgiving=True)
        if option not in held:
            held[option] = self._look_up(option, forgiving=True)
        return cast(T, held[option])

    def _look_up(self, option: Option[T], *, forgiving: bool) -> T:
        """Each place overrides those after it. A table does so entry by entry."""
        paths = [file.path for file in self.files if file.trusted or option.shared]
        found: Any = option.default
        for path in reversed([None, *paths]):
            try:
                if (written := self._written(option, path)) is not None:
                    value = _read(option, written, str(path or option.variable))
                    found = found | value if isinstance(value, dict) else value
            except InvalidInput as error:
                if not forgiving:
                    raise
                self.passed_over.add(error.cause)
        return cast(T, found.copy() if isinstance(found, dict) else found)

    def _written(self, option: Option[T], path: Path | None) -> Any:
        """What a file says, or with no file the environment."""
        if path is None:
            return self._environ.get(option.variable)
        value: Any = self.table(path)
        if not value:
            return None
        for part in option.name.split("."):
            value = _entry(value, part)
        return value

    def table(self, path: Path) -> dict[str, Any]:
        try:
            status = path.stat()
        except OSError:
            return {}
        version = (status.st_mtime_ns, status.st_size)
        if path not in self._parsed or self._parsed[path][0] != version:
            self._parsed[path] = (version, _parse(path) if path.is_file() else {})
        return self._parsed[path][1]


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
