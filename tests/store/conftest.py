"""One inbox on each kind of store."""

import pytest

from byway.core.clock import stamp
from byway.inbox.filing import prepare
from byway.runtime.desks import open_desk

_ON_POSTGRES = ("postgres", "postgres with private items")


@pytest.fixture(params=["sqlite", *(pytest.param(k, marks=pytest.mark.slow) for k in _ON_POSTGRES)])
def kind(request):
    if request.param in _ON_POSTGRES:
        request.getfixturevalue("team_url")
    return request.param


@pytest.fixture
def desk(kind, repo):
    with open_desk(repo.root) as desk:
        yield desk


@pytest.fixture
def store(desk):
    return desk.store


@pytest.fixture
def put(desk, kind):
    """Saves a record made from a draft's fields. In a split store, every other one is private."""
    saved = []

    def save(title="A plain idea", *, created=1_700_000_000, stored=(), **fields):
        draft = {"title": title, "description": f"Why: {title}", "metadata": {}, **fields}
        if "private" in kind and len(saved) % 2:
            draft["metadata"] = {**draft["metadata"], "private": True}
        [record] = prepare.prepare(desk, [draft])
        record |= {"created_at": stamp(created), **dict(stored)}
        with desk.transaction():
            desk.store.save(record)
        saved.append(record)
        return record

    return save
