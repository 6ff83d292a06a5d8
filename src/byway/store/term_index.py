"""Which open and rejected items hold each term, and how many do."""

from collections.abc import Iterator, Sequence

from byway.store.driver import Driver, Row, Statements
from byway.store.query import marks

# An item is found by its first terms, which are its title's and its files'. All of them score.
_LISTED_TERMS = 16
_PAGE = 500


def update(database: Statements, project: str, identifier: str, old: str, new: str) -> None:
    if old == new:
        return
    if before := old.split():
        where = f"project = ? AND term IN ({marks(len(before))})"
        database.execute(
            f"DELETE FROM item_terms WHERE {where} AND id = ?", (project, *before, identifier)
        )
        database.execute(f"UPDATE terms SET total = total - 1 WHERE {where}", (project, *before))
        database.execute(f"DELETE FROM terms WHERE {where} AND total <= 0", (project, *before))
    if after := list(dict.fromkeys(new.split())):
        listed = after[:_LISTED_TERMS]
        database.execute(
            f"INSERT INTO item_terms VALUES {','.join(['(?,?,?)'] * len(listed))}",
            [value for term in listed for value in (project, term, identifier)],
        )
        database.execute(
            f"INSERT INTO terms VALUES {','.join(['(?,?,1)'] * len(after))} "
            "ON CONFLICT (project, term) DO UPDATE SET total = terms.total + 1",
            [value for term in after for value in (project, term)],
        )


def counts(driver: Driver, terms: Sequence[str]) -> dict[str, int]:
    return dict(rows_among(driver, "SELECT term, total FROM terms", "term", terms))


def holders(driver: Driver, term: str, limit: int) -> list[str]:
    sql = "SELECT id FROM item_terms WHERE project = ? AND term = ? ORDER BY id LIMIT ?"
    return [row[0] for row in driver.execute(sql, (driver.project, term, limit))]


def terms_of(driver: Driver, identifiers: Sequence[str]) -> dict[str, tuple[str, str]]:
    """Each item's status and terms."""
    rows = rows_among(driver, "SELECT id, status, terms FROM items", "id", identifiers)
    return {row[0]: (row[1], row[2]) for row in rows}


def rows_among(driver: Driver, select: str, column: str, values: Sequence[str]) -> Iterator[Row]:
    for start in range(0, len(values), _PAGE):
        page = values[start : start + _PAGE]
        sql = f"{select} WHERE project = ? AND {column} IN ({marks(len(page))})"
        yield from driver.execute(sql, (driver.project, *page))
