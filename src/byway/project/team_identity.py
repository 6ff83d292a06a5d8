"""A project's id in a team store, which every clone on every machine must arrive at alone.

`Project.id` will not do: a local store is usable at once, so that id may be a guess.
"""

import contextlib

from byway.core.blobs import short_hash
from byway.core.checks import Check
from byway.core.errors import InvalidInput, StoreUnavailable
from byway.project.files import read_text, write_atomic
from byway.project.project import PROJECT_ID, Project

_KEPT = "team-project"
_LOCAL = "local-"
_NAME_IT = "Or set BYWAY_PROJECT to the id that `byway doctor` shows in a full clone."


def team_id(project: Project) -> str:
    """Kept once used, so that rewriting history or moving the folder does not change it."""
    if chosen := project.settings.get_or_default(PROJECT_ID):
        return chosen
    return kept_id(project) or fresh_id(project)


def kept_id(project: Project) -> str:
    with contextlib.suppress(InvalidInput):
        if not project.is_foreign():
            return read_text(project.home / _KEPT, 1000).strip()
    return ""


def fresh_id(project: Project) -> str:
    """What a new clone would use. Without history there is nothing that clones share."""
    chosen = project.settings.get_or_default(PROJECT_ID)
    return chosen or root_commit(project) or _local_id(project)


def id_to_move_to(project: Project) -> str:
    fresh = fresh_id(project)
    return team_id(project) if fresh.startswith(_LOCAL) else fresh


def keep(project: Project, identity: str) -> None:
    if not (project.is_foreign() or project.settings.get_or_default(PROJECT_ID)):
        with contextlib.suppress(OSError):
            write_atomic(project.home / _KEPT, identity)


def root_commit(project: Project) -> str:
    from byway.project.git import try_git  # subprocess is slow to import

    if not project.in_git:
        return ""
    shallow = try_git(project.root, "rev-parse", "--is-shallow-repository")
    if shallow is None:
        raise StoreUnavailable(
            "git cannot read this repository, so its project in the team store is unknown.",
            f"See what `git status` says. {_NAME_IT}",
        )
    if shallow.strip() == "true":
        raise StoreUnavailable(
            "This is a shallow clone, so its project in the team store is unknown.",
            f"Run `git fetch --unshallow`. {_NAME_IT}",
        )
    # The default branch first: the one checked out may have a root of its own.
    for branch in ("refs/remotes/origin/HEAD", "HEAD"):
        roots = ("rev-list", "--first-parent", "--max-parents=0", branch, "--")
        if root := try_git(project.root, "--no-replace-objects", *roots):  # clones get no grafts
            return root[:16]
    return ""


def _local_id(project: Project) -> str:
    import socket
    import uuid

    # Two machines may well have the same path.
    place = ascii((socket.gethostname(), uuid.getnode(), str(project.anchor)))
    return _LOCAL + short_hash(place)


def check(project: Project, shown: str) -> Check:
    used = team_id(project)
    with contextlib.suppress(StoreUnavailable):
        fresh = fresh_id(project)
        if fresh != used and not fresh.startswith(_LOCAL):
            return Check(
                "team",
                False,
                f"this checkout uses the project {used}, but a new clone would use {fresh}",
                "Move its items there with `byway migrate --to URL`, giving the same URL.",
            )
    alone = " (no commits, so no other machine shares it)" if used.startswith(_LOCAL) else ""
    return Check("team", True, f"project {shown}{alone}")
