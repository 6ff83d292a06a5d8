"""Which open and rejected items hold each term, and how many do.

A row of `item_terms` may list several ids, with spaces between, so that an import writes few rows.
They start alike, which is how the row of any one of them is found.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from operator import itemgetter

from byway.store.driver import Driver, Row, Statements
from byway.store.query import marks, pages

#: Each item's terms as they were, and as they are.
Changes = dict[str, tuple[str, str]]

# An item is found by its first terms, which are its title's and its files'. All of them score.
_LISTED_TERMS = 16
_COMMON_START = 6
_LONGEST_ROW = 900  # characters; SQLite moves a longer index entry to pages of its own
_FIRST_ROWS = 20


def update(database: Statements, project: str, changes: Changes) -> None:
    """Written in the index's own order, which makes a large batch several times faster."""
    steps: Counter[str] = Counter()
    for identifier, (old, _) in changes.items():
        if before := set(old.split()):
            steps.subtract(before)
            _remove(database, project, identifier, before)
    entries = []
    for neighbours in _neighbours(sorted(changes)):
        holders: dict[str, list[str]] = defaultdict(list)
        for identifier in neighbours:
            steps.update(set(terms := changes[identifier][1].split()))
            for term in set(terms[:_LISTED_TERMS]):
                holders[term].append(identifier)
        entries += [(project, term, " ".join(ids)) for term, ids in holders.items()]
    _insert(database, "item_terms", sorted(entries, key=itemgetter(1)))
    totals = ((project, term, step) for term, step in sorted(steps.items()) if step)
    adding = "ON CONFLICT (project, term) DO UPDATE SET total = terms.total + excluded.total"
    _insert(database, "terms", totals, adding)
    for page in pages(term for term, step in steps.items() if step < 0):
        sql = f"DELETE FROM terms WHERE project = ? AND total <= 0 AND term IN ({marks(len(page))})"
        database.execute(sql, (project, *page))


def _neighbours(identifiers: list[str]) -> Iterator[list[str]]:
    """Runs of ids that may share a row."""
    for _, alike in groupby(identifiers, lambda identifier: identifier[:_COMMON_START]):
        run = list(alike)
        most = _LONGEST_ROW // (max(map(len, run)) + 1) or 1
        yield from (run[start : start + most] for start in range(0, len(run), most))


def _remove(database: Statements, project: str, identifier: str, terms: set[str]) -> None:
    # A space sorts before "!", and that before any character of an id. LIKE only narrows.
    where = f"project = ? AND term IN ({marks(len(terms))}) AND id >= ? AND id < ? AND id LIKE ?"
    span = (identifier[:_COMMON_START], f"{identifier}!", f"%{identifier}%")
    sql = f"DELETE FROM item_terms WHERE {where} RETURNING term, id"
    rest = (
        (project, term, " ".join(other for other in ids.split() if other != identifier))
        for term, ids in database.execute(sql, (project, *terms, *span))
    )
    _insert(database, "item_terms", [row for row in rest if row[2]])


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
        sql = (
            "SELECT id FROM item_terms WHERE project = ? AND term = ? ORDER BY id LIMIT ? OFFSET ?"
        )
        found: list[str] = []
        read, wanted = 0, _FIRST_ROWS
        while len(found) < limit:
            rows = self._driver.execute(sql, (self._driver.project, term, wanted, read))
            found += " ".join([ids for (ids,) in rows]).split()
            if len(rows) < wanted:
                break
            read += wanted
            wanted = (limit - len(found)) * read // len(found) + 1  # if the rest are as long
        return found[:limit]

    def terms_of(self, identifiers: Sequence[str]) -> dict[str, tuple[str, str]]:
        """Each item's status and terms."""
        rows = rows_among(self._driver, "SELECT id, status, terms FROM items", "id", identifiers)
        return {row[0]: (row[1], row[2]) for row in rows}
