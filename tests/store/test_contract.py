"""What every store must do alike: SQLite, PostgreSQL, and PostgreSQL beside a private store."""

import contextlib
import random

import pytest

from byway.core import priority
from byway.core.clock import HOUR, parse_time, stamp
from byway.core.errors import BywayError, InvalidInput, StoreUnavailable
from byway.core.fingerprint import fingerprint
from byway.inbox.review import respond
from byway.runtime.desks import open_desk
from byway.store import ranking
from byway.store.catalogue import Catalogue
from byway.store.query import Ahead, Query
from tests.support.stores import NOW, entry, from_each, ids


def test_an_empty_store_answers(store):
    assert (store.get("sug-x"), store.trail("sug-x"), store.state("a", "b")) == (None, [], None)
    assert (store.search(Query(), NOW), store.count(Query()), store.tallies()) == ([], 0, {})
    assert (store.changes(0), store.last_change(), list(store.everything())) == ([], 0, [])


def test_any_text_and_number_comes_back_as_it_was(store, put):
    odd = 'it\'s 100% "é" \U0001f600 \0 \\ ? $1 %s'
    for _ in range(2):
        extra = {"numbers": [0.1 + 0.2, 2**62, -0.0]}
        record = put(odd, snooze_key=odd, metadata={"agent": "Zoë"}, stored={"extra": extra})
        assert store.get(record["suggestion_id"]) == record
    assert len(store.with_key(odd)) == store.count(Query(agents=("ZOË",), text="100% $1")) == 2
    assert store.get("sug-\0\ud83d") is None
    assert store.get_many(["sug-\0\ud83d"]) == []
    assert store.state("\0\ud83d", "a:\0\ud83d") is None


def test_a_word_too_long_to_search_for_is_refused(store, put):
    put()
    assert store.search(Query(text="%" * 1000), NOW) == []
    with pytest.raises(InvalidInput, match="longer than 1,000"):
        store.search(Query(text="x" * 60_000), NOW)


def test_the_longest_values_fit_every_index(desk, store, put):
    rng = random.Random(1)

    def noise(length):
        return "".join(chr(rng.randrange(0x20000, 0x2A6D0)) for _ in range(length))

    metadata = {"agent": noise(200), "detector": noise(200), "kind": noise(1000)}
    context = {"related_files": [noise(1000), "src/a.py"]}
    record = put(noise(100), snooze_key=noise(500), metadata=metadata, context=context)
    respond.reject(desk, record["suggestion_id"])
    name = noise(500)
    with desk.transaction():
        store.set_state("kind", name, 1)
    assert store.state("kind", name) == 1
    assert store.count(Query(("rejected",), files=("src",))) == 1


def test_saving_again_replaces_the_item_and_what_is_derived_from_it(desk, store, put):
    for record in [put(f"Cache {n}", context={"related_files": ["old.py"]}) for n in range(2)]:
        record |= {"status": "rejected", "priority": "P0", "context": {"related_files": ["new.py"]}}
        with desk.transaction():
            store.save(record | {"score": 1, "audit_trail": []})
        assert store.get(record["suggestion_id"]) == record
    assert store.tallies() == {("rejected", "P0"): 2}
    assert [store.count(Query(("rejected",), files=(f,))) for f in ("old.py", "new.py")] == [0, 2]


def test_ids_compare_byte_by_byte(desk, store, put):
    names = ["sug-a-z", "sug-aB", "sug-a_", "sug-ab", "sug-ab0", "sug-b"]
    for name in reversed(names):
        put(stored={"suggestion_id": name})
    assert [record["suggestion_id"] for record in store.everything()] == names
    assert (store.ids_starting("sug-a", 9), store.ids_starting("sug-a", 2)) == (
        names[:5],
        names[:2],
    )
    asked = ["sug-b", "sug-none", "sug-aB"]
    assert [record["suggestion_id"] for record in store.get_many(asked)] == ["sug-b", "sug-aB"]


def test_more_than_a_page(desk, store, put):
    with desk.transaction(), store.saving_many():
        records = [put(f"Common idea {number}") for number in range(520)]
    assert ids(store.get_many(ids(records))) == ids(store.everything()) == ids(records)
    assert sum(from_each(store, lambda part: part.terms.counts(["common"]).values())) == 520


def test_lookups_by_key_text_source_and_time(store, put):
    keyed = [put("Keyed idea", snooze_key="k", metadata={"detector": "drift"}) for _ in range(2)]
    here, there = (put("Same words", context={"related_files": [f]}) for f in ("a.py", "b.py"))
    expiring = [put(f"Expires {n}", stored={"expires_at": stamp(NOW + n)}) for n in range(3)]
    shown = [put(f"Shown {number}") for number in range(3)]
    with store.transaction():
        for number, record in enumerate(shown):
            record["metadata"]["shown_at"] = stamp(NOW + number)
            store.save(record)

    assert (ids(store.with_key("k")), store.with_key("K")) == (ids(keyed), [])
    assert store.with_fingerprint(fingerprint(here)) == [here]
    assert store.with_text_of(fingerprint(here), 12, 5) == [there]
    assert ids(store.from_source("drift", ["pending"])) == ids(keyed)
    assert ids(store.from_any_source(["pending"])) == ids(keyed)
    assert store.from_source("drift", ["failed"]) == store.from_any_source(["failed"]) == []
    assert ids(store.due_by(NOW + 1)) == ids(expiring[:2])
    assert ids(store.ignored_before(NOW + 1)) == ids(shown[:2])


@pytest.mark.parametrize("few", [3, 1000], ids=["common words", "rare words"])
def test_search_equals_a_full_sort_for_every_filter_and_page(store, put, few, monkeypatch):
    monkeypatch.setattr("byway.store.ranking._FEW_MATCHES", few)
    rng, records = random.Random(7), []
    for number in range(90):
        file = rng.choice(["src/a.py", "src/a/b.py", "src/a-b.py", "Src/c.py"])
        record = put(
            f"{rng.choice(['Straße', '50% off', 'a_b', 'axb'])} {number}",
            created=NOW - rng.choice([-2, 0, 1, 24, 70, rng.uniform(0, 30)]) * HOUR,
            type=rng.choice(["feature", "refactor", "security"]),
            action=rng.choice([{}, {}, {"type": "ask-question", "question": "Which one?"}]),
            impact={"confidence": rng.choice([0, 0.5, 0.52, 0.7, rng.random()])},
            context={"related_files": [file]},
            metadata={"agent": rng.choice(["Ada", "bob"]), "session_id": rng.choice("abc")},
            stored={
                "status": rng.choice(["pending"] * 2 + ["deferred"]),
                "priority": f"P{number % 3}",
            },
        )
        records.append(record)

    def worth(record):
        created = parse_time(record["created_at"])
        return priority.base(record) * priority.urgency(NOW - created), created, ids([record])

    records.sort(key=worth, reverse=True)
    ahead = Ahead(("security",), ("a", "b"))
    records.sort(
        key=lambda r: (
            (r["priority"], r["type"]) != ("P0", "security"),
            r["priority"],
            not ("question" in r["action"] and r["status"] == "pending")
            or r["metadata"]["session_id"] == "c",
        )
    )
    assert sorted(rng.sample(records, 90), key=lambda r: ranking.sort_key(r, ahead, NOW)) == records
    filters = [
        ({}, lambda r: True),
        ({"priorities": ("P2",)}, lambda r: r["priority"] == "P2"),
        ({"types": ("feature",)}, lambda r: r["type"] == "feature"),
        ({"agents": ("ADA",)}, lambda r: r["metadata"]["agent"] == "Ada"),
        ({"files": ("src/a",)}, lambda r: r["context"]["related_files"] == ["src/a/b.py"]),
        ({"text": "STRASSE"}, lambda r: "Straße" in r["title"]),
        ({"text": "off 0%"}, lambda r: "50% off" in r["title"]),
        ({"text": "a_b"}, lambda r: "a_b" in r["title"]),
    ]
    for given, matches in filters:
        for statuses in (("pending",), ("pending", "deferred")):
            expected = [r for r in records if r["status"] in statuses and matches(r)]
            assert expected and store.count(Query(statuses, **given)) == len(expected)
            for limit, offset in ((0, 0), (1, 0), (5, 3), (4, 50), (0, 48), (20, 85), (3, 200)):
                query = Query(statuses, limit=limit, offset=offset, ahead=ahead, **given)
                found = store.search(query, NOW)
                assert found == expected[offset:][: limit or None], (given, limit, offset)


def test_the_feed_has_no_gaps_and_its_numbers_never_move(desk, store, put):
    rng, followed = random.Random(3), []
    items = ids(put(f"Idea {number}") for number in range(4))
    for number in range(60):
        with desk.transaction():
            store.append(rng.choice(items), entry(n=number), imported=number == 5)
        if rng.random() < 0.4:
            followed += store.changes(len(followed), rng.choice([1, 2, 500]))
    followed += store.changes(len(followed))
    assert [change.seq for change in followed] == list(range(1, 61))
    assert (store.last_change(), store.changes(0), store.changes(60)) == (60, followed, [])
    assert [c.entry["details"]["n"] for c in followed if c.imported] == [5]
    for item in items:
        trail = store.trail(item)
        assert trail == [change.entry for change in followed if change.suggestion_id == item]
        assert trail == sorted(trail, key=lambda each: each["details"]["n"])


def test_named_state(desk, store):
    with desk.transaction():
        store.set_state("b", "Z", {"deep": [1, None]})
        store.set_state("b", "a", 0, private=True)
        store.set_state("a", "gone", 1, private=True)
    with desk.transaction():
        store.set_state("b", "a", False)
        store.set_state("a", "gone", None)
    assert (store.state("b", "a"), store.state("a", "gone")) == (False, None)
    assert (
        store.states() == store.states("b") == [("b", "Z", {"deep": [1, None]}), ("b", "a", False)]
    )


def test_only_a_private_record_for_a_teams_item_would_be_published(store, put, kind):
    item = put()
    assert not store.would_publish(item, item)
    private = {**item, "metadata": {"private": True}}
    assert store.would_publish(private, item) == (kind != "sqlite")


def test_a_transaction_is_all_or_nothing_and_unseen_until_it_commits(desk, store, put):
    put("Makes the store"), put("And any private one")
    with open_desk(desk.project.root) as other:
        with pytest.raises(ZeroDivisionError), store.transaction():
            records = [put(f"Never kept {number}") for number in range(2)]
            assert (store.count(Query()), other.store.count(Query())) == (4, 2)
            with pytest.raises(StoreUnavailable), other.store.impatient(0.01), other.transaction():
                pass
            raise ZeroDivisionError
        assert store.get_many(ids(records)) == []
        with other.store.impatient(0.01), other.transaction():
            assert other.store.count(Query()) == 2


def test_the_driver_describes_itself_and_works_in_a_hurry(desk, store, put):
    driver = store._driver
    with driver.hurried():
        put()
    with driver.transaction():
        driver.execute_many(
            "INSERT INTO state VALUES (?, 'k', ?, '1')", [(driver.project, n) for n in "ab"]
        )
    [sums] = driver.execute("SELECT sum(total), avg(total), count(*) FROM tallies")
    assert sums == (1, 1, 1) and {type(each) for each in sums} <= {int, float}
    assert driver.columns()["state"] == ["project", "kind", "name", "value"]
    assert driver.primary_key("item_files") == ["project", "path", "id"]
    assert driver.exists() and all(check.ok for check in driver.checks())
    assert driver.location in driver.checks()[0].detail
    driver.close()
    assert len(store.states("k")) == 2


def test_a_backup_is_restorable_or_there_is_none(store, put):
    put()
    store.backup_daily(only_if_quick=False)
    backup = store.backup("manual")
    put("Filed after the backup")
    with pytest.raises(BywayError) if backup is None else contextlib.nullcontext():
        store.restore(backup)
    assert store.count(Query()) == (1 if backup else 2)


def test_the_catalogue_lists_projects_and_keeps_tokens(desk, store, put):
    put()
    token = {
        "name": "ci",
        "role": "worker",
        "projects": ["a"],
        "created_at": "1",
        "revoked_at": None,
    }
    with contextlib.closing(Catalogue(desk.project)) as catalogue:
        with catalogue.transaction():
            catalogue.add_token("digest", token)
        assert catalogue.projects() == {store.project_id: "project"}
        assert (catalogue.live_token("digest"), catalogue.live_token("DIGEST")) == (token, None)
        with catalogue.transaction():
            catalogue.revoke_token("ci", "2")
        assert catalogue.live_token("digest") is None
        assert catalogue.tokens() == [token | {"revoked_at": "2"}]
