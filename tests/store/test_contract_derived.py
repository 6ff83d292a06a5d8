"""What every store must derive alike from its items: terms, vectors and totals."""

from byway.core.clock import stamp
from byway.core.fingerprint import fingerprint
from byway.inbox.admin import erase
from byway.inbox.filing import submit
from byway.inbox.memory import similar
from byway.inbox.review import respond
from byway.store import erasure, measures, transfer
from byway.store.rows import new_item
from tests.support.stores import NOW, from_each, ids


def test_similar_items_are_found_by_their_words(desk, store, put):
    declined = put("Cache the routing table between requests")
    open_one = put("Compress the thumbnails before upload")
    for topic in ("billing", "logging", "search", "export", "theming", "locale"):
        put(f"Document how {topic} works")
    respond.reject(desk, declined["suggestion_id"], "It changes too often")
    drafts = [
        {"title": title, "description": f"Why: {title}"}
        for title in (
            "Cache routing table across requests",
            "Compress thumbnails on upload",
            "Rotate keys",
        )
    ]
    filed = submit.file(desk, drafts)
    assert [ids(reply["similar"]) for reply in filed] == [ids([declined]), ids([open_one]), []]
    assert filed[0]["similar"][0]["reason"] == "It changes too often"

    holders = from_each(store, lambda part: part.terms.holders("cach", 9))
    terms = dict(from_each(store, lambda part: part.terms.terms_of(holders).items()))
    assert sorted(status for status, _ in terms.values()) == ["pending", "rejected"]
    respond.withdraw(desk, open_one["suggestion_id"])
    assert similar.to_each(desk, [filed[1]]) == [[]]


def test_vectors_wait_are_saved_and_are_fetched_again_after_a_rejection(desk, store, put):
    record = put()
    item = record["suggestion_id"]
    assert (store.vectors.waiting(5), store.vectors.count_waiting()) == ([item], 1)
    with desk.transaction():
        store.vectors.save([(b"\0\xff", bytes(range(256)), item, fingerprint(record))])
    assert store.vectors.of([item]) == {item: bytes(range(256))}
    assert store.vectors.sketches(0) == [(item, b"\0\xff", "pending")]
    seen = store.vectors.latest()
    assert (store.vectors.sketches(seen), store.vectors.count_waiting()) == ([], 0)
    respond.reject(desk, item)
    assert store.vectors.sketches(seen) == [(item, b"\0\xff", "rejected")]


def test_history_and_measures(desk, store, put):
    desk.now = lambda: NOW + 90
    fields = {"type": "feature", "metadata": {"agent": "Ada"}, "stored": {"priority": "P2"}}
    for number in range(2):
        respond.reject(desk, put(f"Idea {number}", **fields)["suggestion_id"])
    submit.file(desk, [{"title": "Idea 0", "description": "Why: Idea 0"}])

    record = store.track_record()
    assert {row[:4] for row in record} == {("rejected", "feature", "ada", "")}
    assert sum(row[4] for row in record) == 2
    assert [row[6:8] for row in measures.active_since(store, NOW)] == [("rejected", NOW + 90)] * 2
    assert measures.sightings_since(store, NOW) == {"suppressed": 1}
    labels = ("ada", "feature", "P2")
    assert (
        measures.items_by_status(store)["rejected"]
        == measures.moves_to(store, ["accepted", "rejected"])["rejected"]
        == {labels: 2}
    )
    assert measures.response_histogram(store, [60, 120]) == {labels: [0, 2, 2, 180]}


def test_erasing_leaves_only_blank_numbers_in_the_feed(desk, store, put):
    gone = [put(f"Secret {n}", context={"related_files": ["a.py"]}) for n in range(2)]
    for record in gone:
        respond.reject(desk, record["suggestion_id"], "Secret reason")
    erase.erase(desk, ids(gone))
    assert (store.tallies(), store.last_change(), store.trail(ids(gone)[0])) == ({}, 2, [])
    for driver in (part._driver for part in store.parts):
        driver.purge(lambda backup: None)
        for table in transfer.project_tables(driver).keys() - {"tallies", "state"}:
            rows = driver.execute(f"SELECT * FROM {table}")
            assert "Secret" not in str(rows) and (table == "audit" or rows == [])


def test_a_first_showing_stands_until_the_item_is_saved_without_it(desk, store, put):
    plain, spared = put(stored={"priority": "P3"}), put("Urgent", stored={"priority": "P0"})
    for moment in (NOW, NOW + 60):
        with desk.transaction():
            store.note_shown([plain, spared], stamp(moment))
    both = store.get_many([plain["suggestion_id"], spared["suggestion_id"]])
    assert [record["metadata"]["shown_at"] for record in both] == [stamp(NOW)] * 2
    assert (store.ignored_before(NOW - 1), store.ignored_before(NOW)) == ([], both[:1])

    for record, ignored in ((both[0], both[:1]), (plain, [])):
        with desk.transaction():
            store.save(record)
        assert (store.get(plain["suggestion_id"]), store.ignored_before(NOW)) == (record, ignored)
    erasure.erase(store.parts[-1], ids([spared]))
    assert from_each(store, lambda part: part._driver.execute("SELECT * FROM showings")) == []


def test_ids_that_share_a_row_of_the_term_index_are_found_and_removed_singly(desk, store, put):
    first = put("Feed the zebra")
    # Some start with another, and `_` is a wildcard in SQL.
    names = [f"sug-a{start}{n}" for start in "_b" for n in range(1, 3000, 3)] + ["sug-a"]
    copies = [{**first, "suggestion_id": name} for name in names]
    with desk.transaction():
        store.add([new_item(record) for record in copies])
    gone = ["sug-a_1", "sug-ab10", "sug-ab997", "sug-a", first["suggestion_id"]]
    for name in gone:
        respond.withdraw(desk, name)

    index = store.parts[0].terms
    assert sorted(index.holders("zebra", 9999)) == sorted(set(names) - set(gone))
    assert len(set(index.holders("zebra", 1900))) == 1900
    assert len(store._driver.execute("SELECT id FROM item_terms WHERE term = 'zebra'")) < 40
