"""The site for one person's checkouts: a one-use login link, one token and a pool of stores."""

import contextlib
import hashlib
import secrets
import threading
from collections.abc import Iterator
from dataclasses import replace

from byway.core.actors import Actor, require_person
from byway.core.errors import InvalidInput
from byway.inbox.desk import Desk
from byway.inbox.identity import named
from byway.project import register
from byway.project.options.web import TOKEN
from byway.project.project import Project
from byway.runtime import reach
from byway.runtime.pool import DeskPool
from byway.runtime.projects import Projects
from byway.web.site import Caller, Site

_SHORTEST_TOKEN = 16


class LocalAccess:
    """Everyone let in acts as whoever started the server. Secrets are held only as digests."""

    hint = "Open the link that `byway serve` printed, or use the API token printed below it."

    def __init__(self, project: Project, actor: Actor, projects: Projects | None = None) -> None:
        self.token = _fixed_token(project) or _new_secret()
        self._project = project
        self._actor = actor
        self.projects = projects
        self._codes: set[bytes] = set()
        self._sessions: set[bytes] = set()
        self._lock = threading.Lock()

    def new_code(self) -> str:
        code = _new_secret()
        self._codes.add(_digest(code))
        return code

    def bearer(self, token: str, acting_as: str | None) -> Caller | None:
        if _digest(token) != _digest(self.token):
            return None
        if acting_as is None:
            return self._caller(self._actor)
        require_person(self._actor, "act under another name")
        return self._caller(named(self._project, acting_as))

    def sign_in(self, secret: str, cookie: str) -> bool:
        with self._lock:
            if _digest(secret) not in (*self._codes, _digest(self.token)):
                return False
            self._codes.discard(_digest(secret))
            self._sessions.add(_digest(cookie))
        return True

    def sign_out(self, cookie: str) -> None:
        self._sessions.discard(_digest(cookie))

    def session(self, cookie: str) -> Caller | None:
        return self._caller(self._actor) if _digest(cookie) in self._sessions else None

    def _caller(self, actor: Actor) -> Caller:
        if self.projects is None:
            return Caller(actor, {self._project.id: self._project.root.name})
        reaches, here = reach.may_reach(self._project, actor), str(self._project.root)
        seen = {it.id: it.name for it in self.projects.known() if reaches or it.root == here}
        return Caller(actor, seen, reach.sees_all(actor))


@contextlib.contextmanager
def local_site(project: Project, access: LocalAccess) -> Iterator[Site]:
    def open_desk(actor: Actor, chosen: str) -> contextlib.AbstractContextManager[Desk]:
        if access.projects and chosen:
            return access.projects.desk(
                register.choose(access.projects.known(), [chosen])[0], actor
            )
        # Found afresh, since `byway migrate` may have moved the store.
        return desks.open(Project.find(project.root, project.environ), actor)

    with contextlib.closing(DeskPool()) as desks:
        yield replace(Site.configured(project, access, open_desk), projects=access.projects)


def _fixed_token(project: Project) -> str:
    token = project.settings.get(TOKEN).strip()
    if token and (len(token) < _SHORTEST_TOKEN or not token.isascii()):
        raise InvalidInput(
            f"The setting {TOKEN.name} must have at least {_SHORTEST_TOKEN} ASCII characters.",
            "Choose a longer one, or remove it to get a new token for each run.",
        )
    return token


def _new_secret() -> str:
    return secrets.token_hex(20)


def _digest(secret: str) -> bytes:
    """Comparing digests tells a stopwatch nothing about the secret."""
    return hashlib.sha256(secret.encode("utf-8", "replace")).digest()
