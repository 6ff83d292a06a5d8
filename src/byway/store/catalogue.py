"""What a store holds beyond any one project: the projects, and the server's tokens and sessions."""

import json
from contextlib import AbstractContextManager
from typing import TypedDict, cast

from byway.core import jsontext
from byway.project.project import Project
from byway.store.opening import open_driver

_NO_PROJECT = ""
_FIELDS = ("name", "role", "projects", "created_at", "revoked_at")


class Token(TypedDict):
    """`projects` holds ids. None stands for every project, present and future."""

    name: str
    role: str
    projects: list[str] | None
    created_at: str
    revoked_at: str | None


class Catalogue:
    """Change it inside `transaction()`."""

    def __init__(self, project: Project) -> None:
        self._driver = open_driver(project, _NO_PROJECT)

    def transaction(self) -> AbstractContextManager[None]:
        return self._driver.transaction()

    def projects(self) -> dict[str, str]:
        """Each id with its name, in order of name."""
        return dict(
            self._driver.execute("SELECT project, name FROM projects ORDER BY name, project")
        )

    def tokens(self) -> list[Token]:
        return self._tokens("ORDER BY created_at, name")

    def live_token(self, digest: str) -> Token | None:
        found = self._tokens("WHERE digest = ? AND revoked_at IS NULL", digest)
        return found[0] if found else None

    def add_token(self, digest: str, token: Token) -> None:
        projects = None if token["projects"] is None else jsontext.dumps(token["projects"])
        self._driver.execute(
            "INSERT INTO tokens VALUES (?, ?, ?, ?, ?, NULL)",
            (digest, token["name"], token["role"], projects, token["created_at"]),
        )

    def revoke_token(self, name: str, moment: str) -> None:
        sql = "UPDATE tokens SET revoked_at = ? WHERE name = ? AND revoked_at IS NULL"
        self._driver.execute(sql, (moment, name))

    def session_token(self, digest: str, now: float) -> Token | None:
        """The token in use that began a session which has not ended."""
        sql = "SELECT token FROM sessions WHERE digest = ? AND ends > ?"
        found = self._tokens(f"WHERE revoked_at IS NULL AND digest = ({sql})", digest, now)
        return found[0] if found else None

    def add_session(self, digest: str, token_digest: str, ends: float) -> None:
        self._driver.execute("INSERT INTO sessions VALUES (?, ?, ?)", (digest, token_digest, ends))

    def remove_session(self, digest: str) -> None:
        self._driver.execute("DELETE FROM sessions WHERE digest = ?", (digest,))

    def remove_ended_sessions(self, now: float) -> None:
        self._driver.execute("DELETE FROM sessions WHERE ends <= ?", (now,))

    def _tokens(self, rest: str, *values: str | float) -> list[Token]:
        rows = self._driver.execute(f"SELECT {', '.join(_FIELDS)} FROM tokens {rest}", values)
        found = (dict(zip(_FIELDS, row, strict=True)) for row in rows)
        return [cast(Token, t | {"projects": json.loads(t["projects"] or "null")}) for t in found]

    def close(self) -> None:
        self._driver.close()
