"""A "no" sticks: the same text or key makes no new item."""

import pytest

from byway.inbox.filing import findings
from byway.inbox.review import listing, respond
from byway.inbox.review.filters import build_query
from byway.store.query import Query

ALL = build_query(status="all", limit=0)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Close the handle in app.py:12", "CLOSE  the handle in App.py:340:7"),
        ("Close the handle in app.py:12", "Close the handle in app.py"),
        ("Close the handle in app.py#L12-L14", "Close the handle in app.py(9, 2)"),
        ("Close the handle on line 12", "Close the handle at lines 80-84"),
        ("Close the handle (L120)", "Close the handle"),
        ("Close the handle , please", "Close\u00a0the handle, please"),
    ],
)
def test_case_spacing_and_line_numbers_make_no_difference(file, first, second):
    original = file(first, files=["app.py:12", "lib.py"])
    again = file(second, files=["lib.py#L3", "./app.py"], by="reviewer")
    assert (again["outcome"], again["suggestion_id"]) == ("repeat", original["suggestion_id"])
    assert again["metadata"]["sightings"] == 2


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Import GPX tracks", "Export GPX tracks"),
        ("Upgrade to Python 3.12", "Upgrade to Python 3.13"),
        ("Listen on example.com:8080", "Listen on example.com:9090"),
        ("Build on node.js:18", "Build on node.js:20"),
        ("Connect to db.prod:5432", "Connect to db.prod:6432"),
        ("Switch to profile:1", "Switch to profile:2"),
        ("Call math.round(2)", "Call math.round(3)"),
        ("Retry on codes 1 23", "Retry on codes 12 3"),
        ("Fit the table in the L1 cache", "Fit the table in the L2 cache"),
        ("Keep functions under 40 lines", "Keep functions under 80 lines"),
        ("Raise the timeout to 30", "Raise the timeout to 60"),
    ],
)
def test_a_real_difference_makes_a_new_item(desk, file, first, second):
    respond.reject(desk, file(first)["suggestion_id"])
    assert file(second)["outcome"] == "created"


def edit(old):
    return {"file_path": "a.py", "edits": [{"old": old, "new": f"safe({old})"}]}


def patch(old, line=1):
    return {"patch": f"--- a/a.py\n+++ b/a.py\n@@ -{line} +{line} @@\n-{old}\n+safe\n"}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (edit("one"), edit("two")),
        ({"file_path": "a.py"}, edit("two")),
        (patch("one"), patch("two")),
        (patch("one"), patch("one", 3)),
        ({"command": "make lint"}, {"command": "make clean"}),
        ({"file_path": "b.py", "content": "1"}, {"file_path": "b.py", "content": "2"}),
        (edit("one"), {"type": "delete-file", "file_path": "a.py"}),
    ],
)
def test_the_same_text_with_another_action_is_new(repo, desk, file, first, second):
    repo.write("a.py", "one\ntwo\none\n")
    respond.reject(desk, file(action=first)["suggestion_id"])
    outcomes = [file(action=action)["outcome"] for action in (second, second, first)]
    assert outcomes == ["created", "repeat", "suppressed"]


def test_another_line_is_another_place_until_the_file_changes(repo, desk, file):
    repo.write("a.py", "one\ntwo\n")
    respond.reject(desk, file("Unsafe call at a.py:1", files=["a.py"])["suggestion_id"])
    respond.reject(desk, file(action=patch("two", 2))["suggestion_id"])
    second = file("Unsafe call at a.py:2", files=["a.py"], by="user")
    assert second["outcome"] == "created"
    respond.withdraw(desk, second["suggestion_id"])
    repo.write("a.py", "\n\none\ntwo\n")
    assert file("Unsafe call at a.py:3", files=["a.py"])["outcome"] == "suppressed"
    assert file(action=patch("two", 4))["outcome"] == "suppressed"


def test_a_moved_line_is_told_from_another_line(repo, desk, file):
    repo.write("a.py", "one\ntwo\n")
    repo.commit()
    respond.reject(desk, file("Unsafe call at a.py:1", files=["a.py"])["suggestion_id"])
    repo.write("a.py", "\n\none\ntwo\n")
    outcomes = [file(f"Unsafe call at a.py:{n}", files=["a.py"])["outcome"] for n in (3, 4)]
    assert outcomes == ["suppressed", "created"]


def test_an_action_that_a_reviewer_changed_is_still_known(cli):
    identifier = cli.add(action={"command": "make all"})["suggestion_id"]
    cli("modify", identifier, "--command", "make lint")
    cli("reject", identifier)
    assert cli.add(action={"command": "make all"})["outcome"] == "suppressed"


def test_the_same_text_on_another_file_is_new(file):
    file(files=["a.py"])
    assert file(files=["b.py"])["outcome"] == "created"


def test_the_same_text_under_another_key_is_a_repeat(file):
    file(snooze_key="one")
    assert file(snooze_key="two")["outcome"] == "repeat"


def test_a_rejection_answers_every_refiling_and_counts_them(cli):
    identifier = cli.add()["suggestion_id"]
    cli("reject", identifier, "--reason", "We keep it on purpose.")
    for _ in range(25):
        reply = cli.add()
        assert (reply["outcome"], reply["suggestion_id"]) == ("suppressed", identifier)
        assert reply["user_response"]["notes"] == "We keep it on purpose."
    assert len(cli("list", "--status", "all", "--json").json) == 1
    assert [e["action"] for e in cli.show(identifier)["audit_trail"]].count("suppressed") == 25
    assert "filed 26 times" in cli("show", identifier).stdout


def test_new_evidence_is_heard_once(desk, file):
    first = file()["suggestion_id"]
    respond.reject(desk, first, "It never happens.")
    evidence = {"what_changed": "It happened in production."}
    second = file(metadata=evidence)
    assert second["outcome"] == "created"
    assert second["context"]["related_suggestions"] == [first]
    assert second["similar"][0]["reason"] == "It never happens."
    assert file(metadata=evidence)["outcome"] == "repeat"
    respond.reject(desk, second["suggestion_id"], "Still no.")
    assert file(metadata=evidence)["user_response"]["notes"] == "Still no."
    assert file(metadata={"what_changed": " "})["outcome"] == "suppressed"
    assert file(metadata={"what_changed": "It happened twice."})["outcome"] == "created"


def test_a_rejection_outlasts_a_withdrawn_refiling(desk, file):
    respond.reject(desk, file(snooze_key="k")["suggestion_id"])
    second = file(snooze_key="k", by="user", metadata={"what_changed": "More users."})
    respond.withdraw(desk, second["suggestion_id"])
    assert file(snooze_key="k")["outcome"] == "suppressed"


def test_a_rejection_follows_its_file(repo, desk, file):
    repo.write("old.py", "print('one')\n")
    repo.commit()
    respond.reject(desk, file(files=["old.py"])["suggestion_id"], "No.")
    repo.git("mv", "old.py", "new.py")
    assert file(files=["new.py"])["outcome"] == "suppressed"


def card(*keys):
    return {
        "title": "Broken links in README.md",
        "description": f"These are broken: {', '.join(keys)}",
        "snooze_key": "links",
        "metadata": {"finding_keys": list(keys)},
    }


def test_only_a_new_finding_brings_a_rejected_card_back(desk):
    def run(*keys):
        return findings.sync(desk, "links", [card(*keys)]).filed[0]

    respond.reject(desk, run("a", "b")["suggestion_id"])
    changes = desk.store.last_change()
    assert [run("a", "b")["outcome"], run("b")["outcome"]] == ["suppressed"] * 2
    assert desk.store.last_change() == changes
    assert run("a", "c")["status"] == "pending"
    assert run("a")["outcome"] == "suppressed"
    assert listing.search(desk, Query()) == []
    respond.reject(desk, run("a", "c")["suggestion_id"])
    assert run("a", "b", "c")["outcome"] == "suppressed"
    assert len(listing.search(desk, ALL)) == 2


def test_only_a_new_finding_brings_a_muted_card_back(desk):
    def run(*keys):
        return findings.sync(desk, "links", [card(*keys)]).filed[0]

    identifier = run("a", "b")["suggestion_id"]
    for _ in range(3):
        respond.defer(desk, identifier)
    assert run("a")["outcome"] == "suppressed"
    back = run("a", "c")
    assert (back["suggestion_id"], back["status"]) == (identifier, "pending")
    assert "muted" not in back["metadata"]
    assert run("a", "b")["outcome"] == "suppressed"
    assert listing.search(desk, Query()) == []
