"""The files in the current diff."""

from byway.core.errors import Refused
from byway.project.git import uncommitted
from byway.project.project import Project


def changed_files(project: Project) -> list[str]:
    if not project.in_git:
        raise Refused(
            f"{project.root} is not in a git repository, so it has no diff.",
            "Name the files with --file.",
        )
    return uncommitted(project.root)
