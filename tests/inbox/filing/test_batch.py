"""A batch ends as its drafts would if they were filed one by one."""

import random

import pytest

from byway.inbox.filing import merge, prepare, submit
from byway.inbox.memory import mutes
from byway.inbox.review import respond
from byway.runtime.desks import open_desk
from tests.support.repo import Repo


def some_draft(rng):
    draft = {"title": f"Idea {rng.randrange(40)}", "description": "The reasons for it."}
    draft["impact"] = {"confidence": rng.choice([0.1, 0.9])}
    if rng.random() < 0.4:
        draft["snooze_key"] = f"key{rng.randrange(15)}"
    if rng.random() < 0.2:
        draft["metadata"] = {"what_changed": rng.choice(["It crashed", "It leaks"])}
    return draft


def singly(desk, drafts):
    with desk.transaction():
        placed = [merge.place(desk, record) for record in prepare.prepare(desk, drafts)]
    return [outcome for _, outcome in placed]


def together(desk, drafts):
    return [reply["outcome"] for reply in submit.file(desk, drafts)]


def history(folder, file, seed):
    rng = random.Random(seed)
    with open_desk(Repo.create(folder).root) as desk:
        mutes.add(desk, ["key1", "key2"])
        for _ in range(3):
            declined = submit.file(desk, [some_draft(rng)])[0]
            if declined["outcome"] == "created":
                respond.reject(desk, declined["suggestion_id"])
        outcomes = file(desk, [some_draft(rng) for _ in range(60)])
        return outcomes, [
            (
                *(it["title"], it["status"], it["metadata"].get("sightings")),
                [(e["action"], e["details"].get("deferred")) for e in trail],
            )
            for it in sorted(desk.store.everything(), key=lambda it: it["created_at"])
            if (trail := desk.store.trail(it["suggestion_id"]))
        ]


@pytest.mark.parametrize("seed", range(6))
def test_repeats_mutes_and_a_full_inbox_come_out_the_same(tmp_path, monkeypatch, seed):
    monkeypatch.setattr("byway.store.query.PAGE", 7)
    monkeypatch.setenv("BYWAY_QUEUE_MAX_PENDING", "12")
    outcomes, items = history(tmp_path / "together", together, seed)
    assert (outcomes, items) == history(tmp_path / "singly", singly, seed)
    assert {"created", "repeat", "suppressed"} <= set(outcomes)


@pytest.mark.parametrize("page", [1, 500])
def test_a_prerequisite_that_is_a_repeat_stands_for_the_earlier_item(cli, desk, monkeypatch, page):
    monkeypatch.setattr("byway.store.query.PAGE", page)
    first = {"title": "Lay the floor", "description": "It comes first."}
    (earlier,) = submit.file(desk, [first])
    then = {"title": "Lay the carpet", "description": "It comes second."}
    batch = [first | {"suggestion_id": "a"}, then | {"context": {"prerequisites": ["a"]}}]
    stored = cli.show(submit.file(desk, batch)[1]["suggestion_id"])
    assert stored["context"]["prerequisites"] == [earlier["suggestion_id"]]
