"""What `init`, `uninstall` and `doctor` ask of a host."""

import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path

from byway.core.checks import Check
from byway.hosts.install.target import Target
from byway.project.project import Project


class Installer(ABC):
    """One host's set-up for one project. `folder` holds the host's files for this user."""

    is_borrowed = False  # whether the person also has a host that loads others' hooks

    def __init__(self, name: str, title: str, folder: str, hooks: str, project: Project) -> None:
        self.name = name
        self.title = title
        self.folder = Path(folder)
        self.hooks_path = Path(hooks)  # for a host that keeps them in one file
        self.project = project

    @abstractmethod
    def targets(self) -> list[Target]:
        """The files to change for this project. `plan` does the writing, and keeps originals."""

    def global_targets(self) -> list[Target]:
        """The files to change for every project. None of them may lie in a project, or name one.

        This default suits a host whose `targets` are all the user's own files, marked `shared`.
        """
        return self.targets()

    def is_found(self) -> bool:
        return bool(
            shutil.which(self.name, path=self.project.environ.get("PATH", os.defpath))
            or os.path.isdir(self.folder)
            or (self.project.root / f".{self.name}").is_dir()
        )

    def plugin_is_on(self) -> bool:
        """Whether the host gets Byway's server and hooks without `init`."""
        return False

    def cautions(self) -> Iterable[str]:
        """What a person should know before agreeing to `init`."""
        return ()

    def next_steps(self) -> Iterable[str]:
        """What is left for them to do after it."""
        return ()

    def hook_checks(self, is_whole: bool) -> Iterable[Check]:
        """Whether the host will run the hooks. `is_whole` says that all targets are in place."""
        return ()
