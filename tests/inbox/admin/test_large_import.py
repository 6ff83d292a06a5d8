"""An import of several pages is still one change, and takes the write lock only to write."""

import pytest

from byway.core.errors import InvalidInput
from byway.inbox.admin import staging
from byway.inbox.admin.import_ import import_entries
from byway.store.query import Query


@pytest.fixture
def records(cli, monkeypatch):
    monkeypatch.setattr("byway.store.query.PAGE", 4)
    monkeypatch.setattr("byway.store.store._MOST_UNINDEXED", 5)
    monkeypatch.setattr("byway.inbox.admin.staging._IN_MEMORY", 100)
    cli.add("Cache the zebra")
    (first,) = cli.exported()
    return [{**first, "suggestion_id": f"sug-{number:012}"} for number in range(11)]


def test_a_fault_in_the_last_entry_leaves_out_every_page(desk, records):
    with pytest.raises(InvalidInput, match="Nothing was imported"):
        import_entries(desk, (("it", it) for it in [*records, {"title": "x"}]))
    assert desk.store.count(Query()) == 1


def test_pages_are_counted_and_indexed_and_an_id_given_twice_ends_as_the_newer(desk, records):
    newer = [
        {**records[n], "title": "Cache the yak", "updated_at": "2999-01-01T00:00:00Z"}
        for n in (0, 10)
    ]

    def entries():
        for record in [*records, *newer]:
            assert desk.store.uncommitted is None
            yield "it", record

    assert import_entries(desk, entries()) == {"added": 11, "updated": 2, "skipped": 0}
    assert desk.store.count(Query()) == 12
    assert desk.store.terms.counts(["yak"]) == {"yak": 2}
    assert desk.store.terms.counts(["zebra"]) == {"zebra": 12}
    assert desk.store.trail(records[5]["suggestion_id"]) == records[5]["audit_trail"]


def test_a_page_of_large_records_holds_fewer_of_them(desk, records):
    """Many pages are in memory at once, on their way to a worker and back."""
    large = [("it", {**it, "rationale": {"why": "so " * 200_000}}) for it in records[:6]]
    with staging.staged(desk.project, large) as staged:
        assert [len(staging.records_in(page)) for page in staged.plain] == [2, 2, 2]


def test_nan_where_text_belongs_is_read_as_text(desk, records):
    """It is how a table of data writes an empty cell."""
    import_entries(desk, [("it", {**records[0], "user_response": {"notes": float("nan")}})])
    assert desk.store.get(records[0]["suggestion_id"])["user_response"] == {"notes": "NaN"}
