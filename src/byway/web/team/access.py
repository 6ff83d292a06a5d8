"""Lets callers in by token."""

from byway.core.errors import NotPermitted, StoreUnavailable
from byway.inbox.admin import tokens
from byway.project.project import Project
from byway.web.site import Caller
from byway.web.team.limits import RateLimit


class TokenAccess:
    """A browser's cookie is its token, so any replica can check it, and revoking ends both."""

    hint = "Use a token from `byway token create`. Whoever runs this server can make you one."

    def __init__(self, project: Project, limit: RateLimit) -> None:
        self._project = project
        self._limit = limit

    def bearer(self, token: str, acting_as: str | None) -> Caller | None:
        caller = self.session(token)
        if caller and acting_as not in (None, caller.actor.name):
            raise NotPermitted(
                "A token acts only under its own name.", "Leave out the Byway-Actor header."
            )
        return caller

    def sign_in(self, secret: str) -> str | None:
        return secret if self.session(secret) else None

    def session(self, cookie: str) -> Caller | None:
        try:
            holder = tokens.holder_of(self._project, cookie)
        except StoreUnavailable:
            # Its reason names the database's hosts, and this caller may be anyone.
            raise StoreUnavailable(
                "The server cannot reach its store.",
                "Try again shortly. On the server, `byway doctor` gives the cause.",
            ) from None
        if holder is None:
            return None
        caller = Caller(*holder)
        self._limit.spend(caller.actor.token)
        return caller
