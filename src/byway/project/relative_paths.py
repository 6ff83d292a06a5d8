"""Paths as people and agents give them, made relative to the project."""

import os

from byway.project.project import Project


def relative_path(project: Project, path: str) -> str:
    """A path inside any worktree, from its root and with forward slashes. Others stay as given."""
    if "\0" in path or not path:
        return path
    if os.path.isabs(path):
        folder, name = os.path.split(os.path.normpath(path))
        spellings = (os.path.join(folder, name), os.path.join(os.path.realpath(folder), name))
        # Longest first: a worktree may sit inside another.
        roots = sorted((f"{root}{os.sep}" for root in project.worktrees()), key=len, reverse=True)
        inside = (
            spelled[len(root) :]
            for root in roots
            for spelled in spellings
            if os.path.normcase(spelled).startswith(os.path.normcase(root))
        )
        path = next(inside, path)
    path = path.replace(os.sep, "/")
    while path.startswith("./"):
        path = path[2:].lstrip("/")
    return path
