"""Lets callers in by token."""

import contextlib

from byway.core.errors import NotPermitted, StoreUnavailable
from byway.inbox import tokens
from byway.project.project import Project
from byway.store.catalogue import Catalogue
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
            return self._caller(cookie)
        except StoreUnavailable:
            # Its reason names the database's hosts, and this caller may be anyone.
            raise StoreUnavailable(
                "The server cannot reach its store.",
                "Try again shortly. On the server, `byway doctor` gives the cause.",
            ) from None

    def _caller(self, secret: str) -> Caller | None:
        with contextlib.closing(Catalogue(self._project)) as catalogue:
            token = tokens.verify(catalogue, secret)
            if token is None:
                return None
            self._limit.spend(token["name"])
            return Caller(tokens.actor_of(token), tokens.projects_of(catalogue, token))
