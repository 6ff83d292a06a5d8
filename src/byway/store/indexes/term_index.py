"""Which open and rejected items hold each term, and how many do."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from byway.store.driver import Driver, Row, Statements
from byway.store.query import marks, pages

#: Each item's terms as they were, and as they are.
Changes = dict[str, tuple[str, str]]

# An item is found by its first terms, which are its title's and its files'. All of them score.
_LISTED_TERMS = 16


def update(database: Statements, project: str, changes: Changes) -> None:
    """Written in the index's own order, which makes a large batch several times faster."""
    steps: Counter[str] = Counter()
    holders: dict[str, list[str]] = defaultdict(list)
    for identifier, (old, new) in changes.items():
        if before := set(old.split()):
            steps.subtract(before)
            where = f"project = ? AND id = ? AND term IN ({marks(len(before))})"
            database.execute(
                f"DELETE FROM item_terms WHERE {where}", (project, identifier, *before)
            )
        steps.update(set(new.split()))
        for term in set(new.split()[:_LISTED_TERMS]):
            holders[term].append(identifier)
    entries = ((project, term, i) for term in sorted(holders) for i in sorted(holders[term]))
    _insert(database, "item_terms", entries)
    totals = ((project, term, step) for term, step in sorted(steps.items()) if step)
    adding = "ON CONFLICT (project, term) DO UPDATE SET total = terms.total + excluded.total"
    _insert(database, "terms", totals, adding)
    for page in pages(term for term, step in steps.items() if step < 0):
        sql = f"DELETE FROM terms WHERE project = ? AND total <= 0 AND term IN ({marks(len(page))})"
        database.execute(sql, (project, *page))


def _insert(database: Statements, table: str, rows: Iterable[Row], ending: str = "") -> None:
    for page in pages(rows):
        sql = f"INSERT INTO {table} VALUES {','.join(['(?,?,?)'] * len(page))} {ending}"
        database.execute(sql, list(chain.from_iterable(page)))


def rows_among(driver: Driver, select: str, column: str, values: Sequence[str]) -> Iterator[Row]:
    for page in pages(sorted(values)):
        sql = f"{select} WHERE project = ? AND {column} IN ({marks(len(page))})"
        yield from driver.execute(sql, (driver.project, *page))


class TermIndex:
    """Reads the index of one part of a store."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver

    def counts(self, terms: Sequence[str]) -> dict[str, int]:
        return dict(rows_among(self._driver, "SELECT term, total FROM terms", "term", terms))

    def holders(self, term: str, limit: int) -> list[str]:
        sql = "SELECT id FROM item_terms WHERE project = ? AND term = ? ORDER BY id LIMIT ?"
        return [row[0] for row in self._driver.execute(sql, (self._driver.project, term, limit))]

    def terms_of(self, identifiers: Sequence[str]) -> dict[str, tuple[str, str]]:
        """Each item's status and terms."""
        rows = rows_among(self._driver, "SELECT id, status, terms FROM items", "id", identifiers)
        return {row[0]: (row[1], row[2]) for row in rows}
