"""Tokens and sessions for the shared server. The store holds only a digest of each."""

import contextlib
import hashlib
import re
import secrets
from collections.abc import Iterator, Sequence

from byway.core import actors
from byway.core.actors import SYSTEM, USER, Actor
from byway.core.clock import DAY, stamp
from byway.core.errors import InvalidInput, NotFound, Refused
from byway.core.text import did_you_mean, shorten
from byway.inbox.desk import Desk
from byway.project.project import Project
from byway.store.catalogue import Catalogue, Token

WORKER, ORCHESTRATOR = "worker", "orchestrator"
ROLES = (WORKER, ORCHESTRATOR, USER)
_PREFIX = "byway_"
_SECRET = _PREFIX + "[0-9a-f]{64}"
_NAME = r"\w[\w.@+ -]{0,99}"
_SESSION_SECONDS = 30 * DAY
#: Who holds a token in use, and the id and name of each project that they may see.
Holder = tuple[Actor, dict[str, str]]


def create(desk: Desk, name: str, role: str, projects: Sequence[str] | None) -> tuple[Token, str]:
    """The token and its secret. No `projects` is this checkout's; None is all of them."""
    name = name.strip()
    if not re.fullmatch(_NAME, name) or name.casefold() in (USER, SYSTEM.name):
        raise InvalidInput(
            f"{shorten(name, 40)!r} cannot be a token's name.",
            "Name its holder, in up to 100 letters, digits, spaces and . @ + - _",
        )
    with _catalogue(desk) as catalogue:
        if projects is not None and not projects:
            with desk.transaction():  # lists the project, if nothing was filed in it yet
                projects = [desk.store.project_id]
        token: Token = {
            "name": name,
            "role": role,
            "projects": None if projects is None else _ids(catalogue.projects(), projects),
            "created_at": stamp(desk.now()),
            "revoked_at": None,
        }
        secret = _PREFIX + secrets.token_hex(32)
        with catalogue.transaction():
            if _live(catalogue, name):
                raise Refused(
                    f"There is already a token named {name}.",
                    "Choose another name, or revoke that one first.",
                )
            catalogue.add_token(_digest(secret), token)
    return token, secret


def listed(desk: Desk) -> tuple[list[Token], dict[str, str]]:
    """Every token, revoked ones too, and the name of each project."""
    with _catalogue(desk) as catalogue:
        return catalogue.tokens(), catalogue.projects()


def revoke(desk: Desk, name: str) -> Token:
    with _catalogue(desk) as catalogue:
        token = _live(catalogue, name.strip())
        if token is None:
            raise NotFound(
                f"No token in use is named {shorten(name, 40)!r}.", "See `byway token list`."
            )
        token["revoked_at"] = moment = stamp(desk.now())
        with catalogue.transaction():
            catalogue.revoke_token(token["name"], moment)
    return token


def verify(catalogue: Catalogue, secret: str) -> Token | None:
    """Asks the store each time, so that a revocation holds on every replica at once."""
    return catalogue.live_token(_digest(secret)) if re.fullmatch(_SECRET, secret) else None


def holder_of(project: Project, secret: str) -> Holder | None:
    with contextlib.closing(Catalogue(project)) as catalogue:
        return _holder(catalogue, verify(catalogue, secret))


def begin_session(project: Project, secret: str, cookie: str, now: float) -> None:
    with contextlib.closing(Catalogue(project)) as catalogue, catalogue.transaction():
        catalogue.remove_ended_sessions(now)
        catalogue.add_session(_digest(cookie), _digest(secret), now + _SESSION_SECONDS)


def end_session(project: Project, cookie: str) -> None:
    with contextlib.closing(Catalogue(project)) as catalogue, catalogue.transaction():
        catalogue.remove_session(_digest(cookie))


def holder_of_session(project: Project, cookie: str, now: float) -> Holder | None:
    with contextlib.closing(Catalogue(project)) as catalogue:
        return _holder(catalogue, catalogue.session_token(_digest(cookie), now))


def _holder(catalogue: Catalogue, token: Token | None) -> Holder | None:
    if token is None:
        return None
    known = catalogue.projects()
    role, name, allowed = token["role"], token["name"], token["projects"]
    actor = Actor(name, is_person=role == USER, is_orchestrator=role == ORCHESTRATOR, token=name)
    return actor, {key: known[key] for key in known if allowed is None or key in allowed}


@contextlib.contextmanager
def _catalogue(desk: Desk) -> Iterator[Catalogue]:
    actors.require_person(desk.actor, "manage tokens")
    with contextlib.closing(Catalogue(desk.project)) as catalogue:
        yield catalogue


def _live(catalogue: Catalogue, name: str) -> Token | None:
    in_use = (token for token in catalogue.tokens() if token["revoked_at"] is None)
    return next((token for token in in_use if token["name"].casefold() == name.casefold()), None)


def _ids(known: dict[str, str], wanted: Sequence[str]) -> list[str]:
    found = []
    for given in wanted:
        matches = [given] if given in known else [k for k, name in known.items() if name == given]
        if not matches:
            hint = did_you_mean(given, [*known, *known.values()])
            raise NotFound(
                f"The store has no project {shorten(given, 60)!r}.{hint}",
                "`byway token projects` lists them. For a new one, run this in its checkout.",
            )
        if len(matches) > 1:
            raise InvalidInput(
                f"Several projects are named {given}: {', '.join(matches)}.", "Give one's id."
            )
        found += matches
    return list(dict.fromkeys(found))


def _digest(secret: str) -> str:
    """256 random bits cannot be guessed, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode()).hexdigest()
