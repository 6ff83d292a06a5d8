import contextlib
import itertools
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from byway.core.clock import DAY, HOUR, stamp
from byway.core.errors import Refused
from byway.inbox.filing import prepare, submit
from byway.inbox.review import expiry, listing, respond
from byway.inbox.running import execute
from byway.runtime import upkeep
from byway.store.query import Query

# Written out apart from the product's own table.
DROPPED = "rejected withdrawn resolved"
LEGAL = {
    "pending": f"deferred accepted expired completed {DROPPED}",
    "deferred": f"pending accepted expired completed {DROPPED}",
    "accepted": f"pending in-progress completed {DROPPED}",
    "failed": f"in-progress completed {DROPPED}",
    "in-progress": "completed failed accepted",
    "completed": "pending undone",
    **dict.fromkeys(["rejected", "expired", "withdrawn", "resolved", "undone"], "pending"),
}
STEPS = {
    "accept": execute.accept,
    "approve": lambda desk, name: execute.accept(desk, name, run=False),
    "answer": lambda desk, name: respond.answer(desk, name, "Yes"),
    "expire": lambda desk, name: expiry.expire_older_than(desk, [desk.store.get(name)], 0),
    "execute": execute.execute,
    "undo": execute.undo,
    **{step.__name__: step for step in (respond.reject, respond.defer, respond.withdraw)},
    **{step.__name__: step for step in (respond.reopen, respond.done)},
}
serial = itertools.count()


def file(desk, **fields):
    title = f"Idea number {next(serial)}"
    return submit.file(desk, [{"title": title, "description": title, **fields}])[0]["suggestion_id"]


@given(st.sampled_from(["edit", "question", "note"]), st.lists(st.sampled_from(list(STEPS))))
def test_no_sequence_of_commands_makes_an_illegal_transition(desk, kind, steps):
    path = desk.project.root / f"file-{next(serial)}"
    actions = {"edit": {"file_path": path.name, "content": "x"}, "question": {"question": "Why?"}}
    name = file(desk, action=actions.get(kind, {}))
    for step in steps:
        before = listing.get(desk, name)
        with contextlib.suppress(Refused):
            STEPS[step](desk, name)
            continue
        assert listing.get(desk, name)["audit_trail"] == before["audit_trail"]
    record, status = listing.get(desk, name), "pending"
    for entry in record["audit_trail"]:
        if target := entry["details"].get("to"):
            assert entry["details"]["from"] == status
            assert target in LEGAL[status].split()
            assert kind == "question" or (status, target) != ("pending", "completed")
            status = target
    assert record["status"] == status
    assert path.exists() == (
        status == "completed" and "files_changed" in record.get("execution", {})
    )


def later(desk, seconds):
    desk.now = lambda: time.time() + seconds
    upkeep.run(desk)


def status(desk, name):
    return listing.get(desk, name)["status"]


def test_expiry_counts_from_first_sight_and_spares_what_must_wait(desk):
    seen = file(desk)
    blocking = file(desk, type="security", impact={"confidence": 1})
    finding = file(desk, metadata={"detector": "drift"})
    question = submit.file(desk, [prepare.question_draft("Which database?")])[0]["suggestion_id"]
    later(desk, 10 * DAY)
    listing.mark_shown(desk, listing.search(desk, Query()))
    unseen = file(desk)
    later(desk, 10 * DAY + 71 * HOUR)
    assert status(desk, seen) == "pending"
    later(desk, 100 * DAY)
    assert status(desk, seen) == "expired"
    assert "user_response" not in listing.get(desk, seen)
    assert {status(desk, name) for name in (blocking, finding, question, unseen)} == {"pending"}


def test_a_deferred_item_wakes_and_gets_its_full_time(desk):
    name = file(desk)
    respond.defer(desk, name, "10d")
    for days, expected in ((9, "deferred"), (12.9, "pending"), (13.1, "expired")):
        later(desk, days * DAY)
        assert status(desk, name) == expected
    respond.reopen(desk, name)
    assert status(desk, name) == "pending"


def test_a_supplied_expiry_is_honoured(desk):
    name = file(desk, expires_at=stamp(time.time() + HOUR))
    later(desk, 2 * HOUR)
    assert status(desk, name) == "expired"


def test_cleanup_by_age_spares_only_a_deferral_not_yet_due(cli):
    question = cli("ask", "Which database?", "--json").json["suggestion_id"]
    deferred = cli.add()["suggestion_id"]
    cli("snooze", deferred, "--until", "3d")
    cleaned = cli("cleanup", "--max-age-hours", 0, "--json").json
    assert cleaned["expired_ids"] == [question]
    assert cleaned["backup"].endswith("cleanup.db")


@pytest.mark.parametrize(
    ("text", "answer", "held"), [("sqlite.", "sqlite.", True), ("2", "PG", False)]
)
def test_an_answer_says_whether_the_assumption_held(cli, text, answer, held):
    flags = ("--assume", "SQLite", "--option", "SQLite", "--option", "PG", "--json")
    name = cli("--as", "dev", "ask", "Which database?", *flags).json["suggestion_id"]
    response = cli("answer", name, text, "--json").json["user_response"]
    assert (response["answer"], response["assumption_held"]) == (answer, held)
    amended = cli("answer", name, "Neither", "--json").json
    assert (amended["status"], amended["user_response"]["answer"]) == ("completed", "Neither")


def test_several_ids_at_once_carry_on_past_a_refusal(cli):
    first, second = (cli.add(f"Idea {name}")["suggestion_id"] for name in "AB")
    result = cli("reject", first, "sug-none", second, "--reason", "No", "--json", expect=1)
    assert [record["user_response"]["notes"] for record in result.json] == ["No", "No"]
    assert "sug-none" in result.stderr
