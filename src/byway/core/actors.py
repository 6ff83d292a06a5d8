"""Who is acting, and what each role may do."""

from typing import TYPE_CHECKING, NamedTuple

from byway.core import items
from byway.core.errors import InvalidInput, NotPermitted
from byway.core.text import shorten

if TYPE_CHECKING:
    from byway.core.record import Suggestion

USER = "user"
LONGEST_NAME = 200


class Actor(NamedTuple):
    """`host` names the agent client that the call came through, if any.

    A person who acts through a host is `verified` only if that host is known to have asked them.
    """

    name: str
    is_person: bool = False
    is_orchestrator: bool = False
    is_executor: bool = False
    host: str = ""
    session_id: str = ""
    subagent_id: str = ""
    verified: bool = False
    token: str = ""

    @property
    def may_review(self) -> bool:
        return self.is_person or self.is_orchestrator


PERSON = Actor(USER, is_person=True)
SYSTEM = Actor("byway")


def valid_name(name: str) -> str:
    """The name of an agent, trimmed."""
    name = name.strip()
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise InvalidInput(
            f"{name[:40]!r} cannot be a name.", f"Use 1 to {LONGEST_NAME} printable characters."
        )
    return name


def signature(record: "Suggestion") -> str:
    """The author, whom a filing may name freely, and whoever really filed it."""
    author, filer = items.author(record), record["metadata"].get("filed_by", USER)
    if filer.casefold() in (author.casefold(), USER, SYSTEM.name):
        return author
    return f"{shorten(author, 40)} (filed by {filer})"


def require_reviewer(actor: Actor, verb: str) -> None:
    if not actor.may_review:
        raise _refusal(actor, f"Only the user and orchestrators may {verb} an item")


def require_acceptor(actor: Actor, record: "Suggestion", verb: str = "accept") -> None:
    _refuse_own(actor, record, verb)
    require_reviewer(actor, verb)


def require_executor(actor: Actor, record: "Suggestion", verb: str = "execute") -> None:
    _refuse_own(actor, record, verb)
    if not (actor.is_person or actor.is_executor):
        raise _refusal(actor, f"Only the user and executors may {verb} an item")


def require_person(actor: Actor, what: str) -> None:
    if not actor.is_person:
        raise _refusal(actor, f"Only the user may {what}")


def require_author(actor: Actor, record: "Suggestion", verb: str) -> None:
    if not items.is_by(record, actor.name):
        raise NotPermitted(
            f"Only its author, {items.author(record)}, may {verb} {record['suggestion_id']}.",
            f"A reviewer can turn it down with `byway reject {record['suggestion_id']}`.",
        )


def _refuse_own(actor: Actor, record: "Suggestion", verb: str) -> None:
    if not actor.is_person and items.is_by(record, actor.name):
        raise _refusal(actor, f"No agent may {verb} its own item")


def _refusal(actor: Actor, rule: str) -> NotPermitted:
    if actor.token:
        cause = f"{rule}, and you are using the token {actor.token}."
        return NotPermitted(cause, "Leave it to someone whose token has that role.")
    return NotPermitted(
        f"{rule}, and you are acting as {actor.name}.",
        "Ask the person to decide. If they already have, run `byway --as user ...`, "
        "which the audit trail records.",
    )
