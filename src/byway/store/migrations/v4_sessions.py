"""The browsers that are signed in to the shared server."""

STATEMENTS = (
    # `digest` is of the session's cookie. `token` is the digest of the token that began it.
    """CREATE TABLE sessions (
        digest {text} PRIMARY KEY,
        token {text} NOT NULL,
        ends {real} NOT NULL
    )""",
)
