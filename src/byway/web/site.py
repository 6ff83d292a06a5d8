"""What a server is made of: who may call it, where its desks come from, and what it may do."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from byway.core.actors import Actor
from byway.inbox.desk import Desk
from byway.project.options.web import ALLOWED_HOSTS, MAX_BODY
from byway.project.project import Project
from byway.runtime.projects import Projects

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")
#: From an actor and a project that they may see, a desk that no other thread uses meanwhile.
OpenDesk = Callable[[Actor, str], AbstractContextManager[Desk]]


class Caller(NamedTuple):
    """`projects` maps the id of each project that the caller may see to its name.

    One who `sees_all` gets them as one inbox, unless a request names one.
    """

    actor: Actor
    projects: Mapping[str, str]
    sees_all: bool = False


class Access(Protocol):
    """Called from worker threads, so it may ask a database. None always means "not valid"."""

    #: Tells someone who is not signed in where to get a link or a token.
    hint: str

    def bearer(self, token: str, acting_as: str | None) -> Caller | None:
        """The caller behind an API token. `acting_as` is the `Byway-Actor` header."""

    def sign_in(self, secret: str, cookie: str) -> bool:
        """Begin a session for `cookie`, if `secret` is a login link's code or a token."""

    def sign_out(self, cookie: str) -> None: ...

    def session(self, cookie: str) -> Caller | None: ...


@dataclass(frozen=True)
class Site:
    """Where its desks have no checkout, a server reads no project files and runs nothing.

    `projects` are those of a person who serves several of their own.
    """

    access: Access
    open_desk: OpenDesk
    hosts: Sequence[str]
    max_body: int
    projects: Projects | None = None

    @classmethod
    def configured(cls, project: Project, access: Access, desks: OpenDesk, *hosts: str) -> "Site":
        allowed = (*LOOPBACK_HOSTS, *hosts, *project.settings.get(ALLOWED_HOSTS))
        return cls(access, desks, allowed, project.settings.get(MAX_BODY))
