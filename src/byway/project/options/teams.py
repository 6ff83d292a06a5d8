"""Settings for a PostgreSQL store and the shared server."""

from byway.project.option import Option

POOL_SIZE = Option("teams.pool_size", 10, "The most connections that one process opens.")
REQUESTS_PER_MINUTE = Option(
    "teams.requests_per_minute", 1200, "What one token may ask of one server. 0 is no limit."
)
