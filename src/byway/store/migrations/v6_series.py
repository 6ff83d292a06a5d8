"""An item's agent, type and level as first stored. Counters that use them survive a modify."""

STATEMENTS = (
    "ALTER TABLE items ADD COLUMN first_agent {text}",
    "ALTER TABLE items ADD COLUMN first_type {text}",
    "ALTER TABLE items ADD COLUMN first_level {text}",
    "UPDATE items SET first_agent = agent, first_type = type, first_level = level",
    """CREATE INDEX items_by_series
        ON items (project, first_agent, first_type, first_level, created, decided)""",
)
