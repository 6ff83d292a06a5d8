"""The site for one person's checkout: a one-use login link, one token and a pool of stores."""

import contextlib
import hashlib
import secrets
import threading
from collections import defaultdict
from collections.abc import Iterator

from byway.core.actors import Actor, require_person
from byway.core.errors import InvalidInput
from byway.inbox.desk import Desk
from byway.inbox.identity import named
from byway.project.locate import STORE_FILE, is_url
from byway.project.options.web import ALLOWED_HOSTS, MAX_BODY, TOKEN
from byway.project.project import Project
from byway.store.opening import open_store
from byway.store.store import Store
from byway.web.site import LOOPBACK_HOSTS, Caller, Site

_SHORTEST_TOKEN = 16


class LocalAccess:
    """Everyone let in acts as whoever started the server. Secrets are held only as digests."""

    hint = "Open the link that `byway serve` printed, or use the API token printed below it."

    def __init__(self, project: Project, actor: Actor) -> None:
        self.token = _fixed_token(project) or _new_secret()
        self._project = project
        self._caller = Caller(actor, {project.id: project.root.name})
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
            return self._caller
        require_person(self._caller.actor, "act under another name")
        return self._caller._replace(actor=named(self._project, acting_as))

    def sign_in(self, secret: str) -> str | None:
        with self._lock:
            if _digest(secret) not in (*self._codes, _digest(self.token)):
                return None
            self._codes.discard(_digest(secret))
            cookie = _new_secret()
            self._sessions.add(_digest(cookie))
        return cookie

    def session(self, cookie: str) -> Caller | None:
        return self._caller if _digest(cookie) in self._sessions else None


class LocalDesks:
    """Keeps stores open between requests, but reads the settings afresh for each."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._idle: defaultdict[str, list[Store]] = defaultdict(list)

    @contextlib.contextmanager
    def open(self, actor: Actor, project: str) -> Iterator[Desk]:
        current = Project.find(self._project.root, self._project.environ)
        idle = self._idle[current.store_location]  # `byway migrate` may have changed it
        try:
            store = idle.pop()
        except IndexError:
            store = open_store(current)
        # Before the first filing, a connection is to an empty stand-in, which is not worth keeping.
        lasting = (current.store_folder / STORE_FILE).exists() or is_url(current.store_location)
        try:
            yield Desk(current, store, actor)
        finally:
            if lasting:
                idle.append(store)
            else:
                store.driver.close()

    def close(self) -> None:
        for idle in self._idle.values():
            while idle:
                idle.pop().driver.close()


@contextlib.contextmanager
def local_site(project: Project, access: LocalAccess) -> Iterator[Site]:
    hosts = (*LOOPBACK_HOSTS, *project.settings.get(ALLOWED_HOSTS))
    with contextlib.closing(LocalDesks(project)) as desks:
        yield Site(access, desks, hosts=hosts, max_body=project.settings.get(MAX_BODY))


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
