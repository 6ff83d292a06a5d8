"""Tells this clone from the others that share a store."""

import os

from byway.project.files import locked, write_atomic
from byway.project.project import Project

FILE = "checkout"


def checkout_id(project: Project) -> str:
    """Random, since host names change and paths repeat. Empty if it cannot be kept."""
    path = project.home / FILE
    try:
        if not path.exists():
            with locked(project.make_home() / f"{FILE}.lock"):
                if not path.exists():
                    write_atomic(path, os.urandom(6).hex())
        return path.read_text("ascii", "replace").strip()
    except OSError:
        return ""
