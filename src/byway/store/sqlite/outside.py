"""A second copy of each backup, in the user's state folder, which outlives the clone.

Each inbox has a folder of its own there, so a new clone never overwrites what an earlier one left.
"""

import contextlib
import json
import os
import zlib
from pathlib import Path

from byway.project.files import names_in, write_atomic
from byway.project.locate import STORE_FILE, first_line
from byway.project.project import Project
from byway.project.user_folders import state_folder
from byway.store.sqlite import backup_files

OFFER = "This project had an inbox before"
_NAME, _OWNER = "backups-name", "owner.json"


def top(project: Project) -> Path:
    return Path(state_folder(project.environ), "backups")


def every_folder(project: Project) -> list[Path]:
    return [top(project) / name for name in names_in(top(project))]


def applies(project: Project) -> bool:
    """Whether deleting the clone would delete the store. Private items are not copied about."""
    folder = project.store_folder
    inside = folder == project.anchor or folder.is_relative_to(project.root)
    return inside and folder.name != "private" and not project.is_foreign()


def own_folder(project: Project) -> Path | None:
    """Its name includes the store's path, since a copied clone carries the rest along."""
    name = first_line(str(project.store_folder / _NAME))
    place = zlib.crc32(os.fsencode(project.store_folder))
    return top(project) / f"{name}-{place:08x}" if name.isalnum() else None


def keep(project: Project, backup: Path) -> None:
    """A sandbox may forbid it. The next command outside one then makes the copy."""
    if not applies(project):
        return
    with contextlib.suppress(OSError):
        if own_folder(project) is None:
            write_atomic(project.store_folder / _NAME, os.urandom(4).hex())
        folder = own_folder(project)
        if folder is None or (folder / backup.name).exists():
            return
        top(project).mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        write_atomic(folder / _OWNER, json.dumps(_owner(project) | {"root": _root(project)}))
        backup_files.copy(backup, folder / backup.name)
        backup_files.prune(folder)


def from_other_clones(project: Project) -> list[Path]:
    """Backups of this repository's other inboxes, newest first, those of deleted clones leading."""
    folders = [it for it in every_folder(project) if it != own_folder(project)]
    if not (folders and applies(project)):
        return []
    here, found = _owner(project), []
    for folder in folders:
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            owner = json.loads((folder / _OWNER).read_bytes())
            # A fork or a template has the same history, but another address.
            by = "address" if owner["address"] else "folder"
            if owner[by] == here[by] and _may_be_same(owner["root"], project):
                in_use = owner["store"] != here["store"] and os.path.exists(owner["store"])
                found += [(in_use, it) for it in backup_files.newest_first(folder)]
    found.sort(key=lambda pair: backup_files.order(pair[1]), reverse=True)
    return [backup for _, backup in sorted(found, key=lambda pair: pair[0])]


def offer(project: Project) -> str | None:
    from byway.core.clock import local_text

    for backup in from_other_clones(project)[:1]:
        return (
            f"{OFFER}, which was backed up at "
            f"{local_text(backup.stat().st_mtime)} as {backup}. `byway restore` brings it back."
        )
    return None


def _owner(project: Project) -> dict[str, str]:
    from byway.project import remote

    return {
        "address": remote.address(project),
        "folder": remote.own_address(project),
        "store": str(project.store_folder / STORE_FILE),
    }


def _root(project: Project) -> str:
    """Empty where it cannot be known: before the first commit, or in a shallow clone."""
    from byway.core.errors import StoreUnavailable
    from byway.project.team_identity import root_commit

    try:
        return root_commit(project)
    except StoreUnavailable:
        return ""


def _may_be_same(root: str, project: Project) -> bool:
    if not root:
        return True
    ours = _root(project)
    return ours == root or (not ours and bool(_owner(project)["address"]))
