"""The projects that this user has used: one small file each in the state folder, so no lock."""

import contextlib
import json
import os
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from byway.core.errors import InvalidInput, NotFound
from byway.core.text import did_you_mean, shorten
from byway.project import locate, own_variables
from byway.project.files import names_in, write_atomic
from byway.project.project import Project
from byway.project.user_folders import state_folder

#: A project whose own folder holds a file of this name is never registered.
UNLISTED = "unlisted"
_PASSWORD_PARAMETER = r"(?<=[?&])(?:ssl)?password=[^&]*&?"
_PASSWORD = r"(?<=://)([^:/@]*):.*(?=@)"


class Known(NamedTuple):
    """`variables` named its store when it was last used. `history` stays the same if it moves."""

    id: str
    name: str
    root: str
    variables: dict[str, str]
    history: str = ""

    def find(self, environ: Mapping[str, str]) -> Project:
        own, store = dict(self.variables), environ.get(own_variables.STORE, "")
        if _without_password(store) == own.get(own_variables.STORE):
            own[own_variables.STORE] = store
        environ = own_variables.replaced(environ, own)
        project = Project.find(self.root, environ) if os.path.isdir(self.root) else None
        if project is None or _id(project) != self.id:
            raise self._gone("It", self.root)
        apart = project.store_folder != project.anchor
        if apart and self.history and not project.store_folder.is_dir():
            raise self._gone("Its store", project.store_location)
        if is_outside(project):
            raise self._gone("It", self.root)
        own_variables.note_visit(str(project.anchor), own)
        project.is_visited = True
        return project

    def _gone(self, what: str, place: str) -> NotFound:
        import shlex

        return NotFound(
            f"{what} is no longer at {place}.",
            f"Use Byway in its new place, or run `byway projects drop {shlex.quote(self.name)}`.",
        )


def is_outside(project: Project) -> bool:
    """Whether this is just a folder: in no repository, and nothing was ever filed there."""
    return not (
        project.in_git or project.environ.get(own_variables.PROJECT) or project.home.is_dir()
    )


def entry_for(project: Project) -> Known:
    """The project as it is now, in whichever worktree."""
    given = own_variables.of(project.environ)
    variables = {name: _without_password(value) for name, value in given.items()}
    return Known(_id(project), "", str(project.root), variables)


def remember(project: Project) -> None:
    """A sandbox may forbid it. The next command outside one then does it."""
    if project.registered_in and os.path.exists(project.registered_in):
        return
    entry = entry_for(project)
    path = _path(project.environ, entry.id)
    before = _read(path)
    if before and before.variables == entry.variables and os.path.isdir(before.root):
        project.registered_in = str(path)
        return
    if is_outside(project) or project.is_foreign() or os.path.exists(project.anchor / UNLISTED):
        return
    # A linked worktree comes and goes, so the main one stands for the repository.
    root = _place(project) if project.anchor.parent.name == ".git" else project.root
    kept = (locate.first_line(str(project.home / name)) for name in ("project", "team-project"))
    history = next(filter(None, kept), "")
    with contextlib.suppress(OSError):
        Path(state_folder(project.environ)).mkdir(mode=0o700, parents=True, exist_ok=True)
        saved = {"root": str(root), "variables": entry.variables, "history": history}
        write_atomic(path, json.dumps(saved), 0o600)
        for former in _entries(project.environ) if history else ():
            if former.history == history and not os.path.isdir(former.root):
                drop(project.environ, former)


def drop(environ: Mapping[str, str], entry: Known) -> None:
    _path(environ, entry.id).unlink(missing_ok=True)


def known(environ: Mapping[str, str], here: Project | None = None) -> list[Known]:
    """By name. `here` comes first, known or not, and stands for its repository."""
    entries = {entry.id: entry for entry in _entries(environ)}
    first = entry_for(here) if here else None
    if first:
        entries.setdefault(first.id, first)
    found = sorted(_named(list(entries.values())), key=lambda entry: entry.name.casefold())
    own = [first._replace(name=it.name) for it in found if first and it.id == first.id]
    return own + [it for it in found if not (first and it.id == first.id)]


def choose(entries: Sequence[Known], words: Iterable[str]) -> list[Known]:
    """Each word is a project's name, id or folder."""
    chosen = {_meant(entries, word).id for word in words}
    return [entry for entry in entries if entry.id in chosen]


def _meant(entries: Sequence[Known], word: str) -> Known:
    folder = "" if "\0" in word else os.path.realpath(word)
    for matches in (
        [it for it in entries if word in (it.id, it.name)],
        [it for it in entries if word.casefold() == os.path.basename(it.root).casefold()],
        [it for it in entries if folder == it.root],
    ):
        if len(matches) > 1:
            names = ", ".join(it.name for it in matches)
            raise InvalidInput(f"Several projects are called {word}: {names}.", "Name one of them.")
        if matches:
            return matches[0]
    hint = did_you_mean(word, [it.name for it in entries])
    raise NotFound(
        f"No project is called {shorten(word, 60)!r}.{hint}", "`byway projects` lists them."
    )


def _named(entries: list[Known]) -> list[Known]:
    """Each by its folder, and by as many folders above it as tell it from the others."""
    parts = [Path(entry.root).parts for entry in entries]
    endings = Counter(path[-n:] for path in parts for n in range(1, len(path) + 1))
    named = []
    for entry, path in zip(entries, parts, strict=True):
        unique = (path[-n:] for n in range(1, len(path)) if endings[path[-n:]] == 1)
        named.append(entry._replace(name="/".join(next(unique, [entry.root]))))
    return named


def _entries(environ: Mapping[str, str]) -> list[Known]:
    folder = _folder(environ)
    found = (_read(folder / name) for name in names_in(folder) if name.endswith(".json"))
    return [entry for entry in found if entry]


def _read(path: Path) -> Known | None:
    """A file that is damaged counts as none, and is written again when its project is used."""
    try:
        saved = json.loads(path.read_bytes())
        given = saved["variables"]
        variables = {name: str(given[name]) for name in own_variables.NAMES if name in given}
        return Known(path.stem, "", os.fspath(saved["root"]), variables, saved["history"])
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _folder(environ: Mapping[str, str]) -> Path:
    return Path(state_folder(environ), "projects")


def _path(environ: Mapping[str, str], identifier: str) -> Path:
    return _folder(environ) / f"{identifier}.json"


def _place(project: Project) -> Path:
    """The same from every worktree, and before and after `git init`."""
    holder = project.anchor.parent
    return holder.parent if holder.name == ".git" else holder


def _id(project: Project) -> str:
    return f"{zlib.crc32(os.fsencode(_place(project))):08x}"


def _without_password(store: str) -> str:
    """Whoever keeps a password in the environment does not want it in a file."""
    store = store.strip()
    if not locate.is_url(store):
        return store
    return re.sub(_PASSWORD, r"\1", re.sub(_PASSWORD_PARAMETER, "", store)).rstrip("?&")
