"""The shared server's tokens. They belong to the store as a whole, not to one project."""

STATEMENTS = (
    # `projects` is a JSON list of ids, or null for all of them.
    """CREATE TABLE tokens (
        digest {text} PRIMARY KEY,
        name {text} NOT NULL,
        role {text} NOT NULL,
        projects {text},
        created_at {text} NOT NULL,
        revoked_at {text}
    )""",
)
