"""The store's format, as steps applied in order. A released step never changes."""

from collections.abc import Collection
from importlib import import_module

from byway.core.errors import StoreUnavailable
from byway.store.driver import Dialect

# Each names a module here with `STATEMENTS`, and optionally `backfill(database)`.
STEPS = (
    *("v1_queue", "v2_tokens", "v3_fingerprints", "v4_sessions", "v5_search", "v6_series"),
    *("v7_order", "v8_showings"),
)


def pending(applied: Collection[str]) -> list[str]:
    if unknown := sorted(set(applied) - set(STEPS)):
        raise StoreUnavailable(
            f"The store was written by a newer Byway (format {unknown[-1]}).",
            "Upgrade Byway. Nothing was changed.",
        )
    return [step for step in STEPS if step not in applied]


def migrate(database: Dialect) -> None:
    """Bring the store up to date. The caller holds a lock and a transaction."""
    create = "CREATE TABLE IF NOT EXISTS migrations (step {text} PRIMARY KEY)"
    database.execute(create.format_map(database.words))
    applied = [step for (step,) in database.execute("SELECT step FROM migrations")]
    for step in pending(applied):
        module = import_module(f"{__name__}.{step}")
        for statement in module.STATEMENTS:
            database.execute(statement.format_map(database.words))
        if backfill := getattr(module, "backfill", None):
            backfill(database)
        database.execute("INSERT INTO migrations VALUES (?)", (step,))
