"""Which project a checkout is in a store that many use.

A fork or a copied template has the original's root commit, so that alone cannot say. The store
also keeps a digest of each repository's address, and an address that is new to it gets a project
of its own.
"""

import contextlib
import json
import os
from typing import NamedTuple

from byway.core.fingerprint import key_digest
from byway.project import remote
from byway.project.files import write_atomic
from byway.project.project import PROJECT_ID, Project
from byway.store.driver import Statements
from byway.store.local import notices

NOTE = "membership.json"
_OF_A_ROOT = "SELECT name, value FROM state WHERE project = '' AND kind = ?"
_ADD = (
    "INSERT INTO state VALUES ('', ?, ?, ?) "
    "ON CONFLICT (project, kind, name) DO UPDATE SET value = excluded.value"
)


class _Note(NamedTuple):
    """What the store last said. `project` is empty while it knows no address for this root."""

    store: str
    root: str
    address: str
    folder: str
    project: str


def project_of(database: Statements, checkout: Project, root: str, *, used_before: bool) -> str:
    """`used_before`: the checkout has kept `root` as its id, perhaps under an earlier release."""
    if checkout.settings.get_or_default(PROJECT_ID) or not checkout.in_git:
        return root
    here, last = _note(checkout, root, ""), _read(checkout)
    same_inbox = last is not None and last[:2] == here[:2]
    if last and last.project and last[:4] == here[:4]:
        return last.project
    members = {
        name: json.loads(value) for name, value in database.execute(_OF_A_ROOT, (_kind(root),))
    }
    lost_its_remote = last and same_inbox and last.address and not here.address
    if not lost_its_remote and (known := members.get(key_digest(here.address or here.folder))):
        project = str(known)
    elif last and last.project and same_inbox and _is_continued(last, here):
        project = last.project
    elif used_before and last is None:
        project = root
    elif members:
        project = f"{root}-{key_digest(here.address or here.folder)[:8]}"
        _explain(checkout, here)
    elif database.execute("SELECT 1 FROM audit WHERE project = ? LIMIT 1", (root,)):
        # Filled by a release that kept no addresses. A newcomer must not become the original.
        _write(checkout, here)
        return root
    else:
        project = root
    admit(database, checkout, root, project)
    return project


def last_known(checkout: Project) -> str:
    """For a store that cannot be written."""
    last = None if checkout.settings.get_or_default(PROJECT_ID) else _read(checkout)
    return last.project if last else ""


def admit(database: Statements, checkout: Project, root: str, project: str) -> None:
    """From now on this checkout, and clones of its remote or of itself, are that project."""
    here = _note(checkout, root, project)
    for address in filter(None, (here.address, here.folder)):
        database.execute(_ADD, (_kind(root), key_digest(address), json.dumps(project)))
    _write(checkout, here)


def _is_continued(last: _Note, here: _Note) -> bool:
    """A repository with no remote has gained one or has moved. A copy leaves the first in place."""
    return not last.address and (last.folder == here.folder or not os.path.exists(last.folder))


def _explain(checkout: Project, here: _Note) -> None:
    with contextlib.suppress(OSError):
        checkout.make_home()
    notices.post(
        checkout.store_folder,
        f"{here.address or here.folder} shares its first commit with another repository in this "
        "store, as a fork or a template does, so it has an inbox of its own. If they are one "
        "project, run `byway migrate --join --to STORE`.",
    )


def _kind(root: str) -> str:
    return f"address of {root}"


def _note(checkout: Project, root: str, project: str) -> _Note:
    store = key_digest(checkout.store_location)[:4]  # too short to give a password away
    return _Note(store, root, remote.address(checkout), remote.own_address(checkout), project)


def _read(checkout: Project) -> _Note | None:
    try:
        return _Note(*json.loads((checkout.home / NOTE).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def _write(checkout: Project, note: _Note) -> None:
    if checkout.home.is_dir() and not checkout.is_foreign() and note != _read(checkout):
        with contextlib.suppress(OSError):
            write_atomic(checkout.home / NOTE, json.dumps(note))
