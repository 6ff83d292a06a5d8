"""What detectors know about a project. Nothing is read until one of them asks for it."""

import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from byway.detectors import registry
from byway.detectors.finding import Finding
from byway.documents.context_files import ContextFile
from byway.documents.tree import FileTree
from byway.hosts.context import find_context_files, find_skills
from byway.project.project import Project

if TYPE_CHECKING:
    from byway.core.record import Suggestion

T = TypeVar("T")


class NotRun(Exception):
    """Raised by a detector whose input is absent. Its earlier findings stay open."""


class Observations:
    """One of these is shared by all the detectors of a run."""

    def __init__(
        self,
        project: Project,
        *,
        logs: Path | None = None,
        shell_history: Path | None = None,
        dry_run: bool = True,
        now: float | None = None,
        cards: "Callable[[str], list[Suggestion]]" = lambda detector: [],
    ) -> None:
        self.project = project
        self.root = project.root
        self.logs = logs
        self.shell_history = shell_history
        self.dry_run = dry_run
        self.now = time.time() if now is None else now
        self.cards = cards
        self.report: Callable[[str], None] = lambda note: None
        self.remarks: list[str] = []
        self.warnings: list[str] = []
        self._loaded: dict[object, Any] = {}
        self._failed: dict[object, Exception] = {}

    @cached_property
    def tree(self) -> FileTree:
        """The files of the working tree."""
        return FileTree(self.root)

    @cached_property
    def context_files(self) -> list[ContextFile]:
        """Instruction files, rules, scaffold pages and the Markdown that they import."""
        return find_context_files(self.tree)

    @cached_property
    def checked_files(self) -> list[ContextFile]:
        """The context files, then the skills, slash commands and subagents."""
        known = {file.path for file in self.context_files}
        return [*self.context_files, *(it for it in find_skills(self.tree) if it.path not in known)]

    def load(self, loader: "Callable[[Observations], T]") -> T:
        """What `loader(self)` returns or raises, worked out once for all detectors."""
        return self._once(loader, lambda: loader(self))

    def findings(self, detector: str) -> list[Finding]:
        """What the detector of that name finds, worked out once."""
        return self._once(detector, lambda: list(registry.load(detector)(self)))

    def _once(self, key: object, work: Callable[[], T]) -> T:
        if key in self._failed:
            raise self._failed[key]
        if key not in self._loaded:
            try:
                self._loaded[key] = work()
            except Exception as error:
                self._failed[key] = error
                raise
        return cast(T, self._loaded[key])
