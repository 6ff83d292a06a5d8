"""When items were first shown. Noting that in their own rows would rewrite every one listed.

From this step on, a row of `item_terms` may list several ids.
"""

STATEMENTS = (
    # A row stands for `metadata.shown_at`, until its item is next saved with that field.
    """CREATE TABLE showings (
        project {text} NOT NULL,
        id {text} NOT NULL,
        shown_at {text} NOT NULL,
        ignored_since {real},
        PRIMARY KEY (project, id)
    ) {keyed}""",
    """CREATE INDEX showings_by_neglect ON showings (project, ignored_since)
        WHERE ignored_since IS NOT NULL""",
)
