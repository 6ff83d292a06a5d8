"""Shared by the tests of the stores' contract."""

from byway.core.clock import stamp

NOW = 1_700_000_000


def ids(records):
    return sorted(record["suggestion_id"] for record in records)


def entry(action="noted", **details):
    return {"timestamp": stamp(NOW), "action": action, "actor": "user", "details": details}


def from_each(store, read):
    return [row for part in store.parts for row in read(part)]
