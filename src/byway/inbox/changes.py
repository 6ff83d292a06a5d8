"""The files in the current diff."""

from byway.core.errors import Refused
from byway.project.git import git
from byway.project.project import Project


def changed_files(project: Project) -> list[str]:
    """Staged, unstaged and untracked. A renamed file counts under both its names."""
    if not project.in_git:
        raise Refused(
            f"{project.root} is not in a git repository, so it has no diff.",
            "Name the files with --file.",
        )
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all")
    return [entry[3:] for entry in git(project.root, "status", *options).split("\0") if entry]
