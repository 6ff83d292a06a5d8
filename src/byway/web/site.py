"""What a server is made of: who may call it, where its desks come from, and what it may do."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from byway.core.actors import Actor
from byway.inbox.desk import Desk
from byway.project.options.web import MAX_BODY

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")


class Caller(NamedTuple):
    """`projects` maps the id of each project that the caller may see to its name."""

    actor: Actor
    projects: Mapping[str, str]


class Access(Protocol):
    """Called from worker threads, so it may ask a database. None always means "not valid"."""

    #: Tells someone who is not signed in where to get a link or a token.
    hint: str

    def bearer(self, token: str, acting_as: str | None) -> Caller | None:
        """The caller behind an API token. `acting_as` is the `Byway-Actor` header."""

    def sign_in(self, secret: str) -> str | None:
        """Trade a login link's code, or a token, for the value of a session cookie."""

    def session(self, cookie: str) -> Caller | None: ...


class Desks(Protocol):
    def open(self, actor: Actor, project: str) -> AbstractContextManager[Desk]:
        """A desk that no other thread uses meanwhile. The caller's access is already checked."""


@dataclass(frozen=True)
class Site:
    """Where its desks have no checkout, a server reads no project files and runs nothing."""

    access: Access
    desks: Desks
    hosts: Sequence[str] = LOOPBACK_HOSTS
    max_body: int = MAX_BODY.default
