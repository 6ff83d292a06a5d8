"""What time takes out of the inbox, how a person hears of it, and what a snooze brings back."""

import time
from datetime import date, timedelta

import pytest

from byway.core.clock import DAY
from byway.runtime import upkeep
from tests.support.web import Served


def later(desk, days):
    desk.now = lambda: time.time() + days * DAY
    upkeep.run(desk)


@pytest.fixture
def expired(cli, desk):
    identifier = cli.add("Tidy <b>imports</b>")["suggestion_id"]
    cli("list")
    later(desk, 4)
    return identifier


@pytest.mark.parametrize(
    ("category", "level", "status"),
    [
        ("cleanup", "P0", "pending"),
        ("cleanup", "P1", "pending"),
        ("cleanup", "P2", "expired"),
        ("cleanup", "P3", "expired"),
        ("security", "P3", "pending"),
        ("critical-fix", "P2", "pending"),
    ],
)
def test_the_sweep_takes_only_ordinary_items(cli, desk, category, level, status):
    identifier = cli.add(type=category)["suggestion_id"]
    cli("modify", identifier, "--priority", level)
    cli("list")
    later(desk, 4)
    assert cli.show(identifier)["status"] == status


@pytest.mark.parametrize("command", ["list", "review"])
def test_the_next_listing_for_a_person_says_what_expired(cli, expired, command):
    assert cli("list", "--json").json == []
    cli("--as", "developer", "list")
    note = cli(command).stderr
    assert expired in note and "Tidy <b>imports</b>" in note and "byway reopen" in note
    assert "expired" not in cli(command).stderr


def test_the_page_says_what_expired_until_that_is_dismissed(repo, expired):
    with Served(repo.root) as served:
        for path in ("/", "/parts/list"):
            page = served.api.get(path).text
            assert "1 item expired" in page and "Tidy &lt;b&gt;imports" in page
        served.api.post("/api/shown", json={"ids": [expired]})
        assert "Tidy" not in served.api.get("/").text


def test_nothing_is_said_of_an_item_that_was_brought_back(cli, expired):
    cli("reopen", expired)
    assert "expired" not in cli("list").stderr


@pytest.mark.parametrize("earlier", [0, 2, 3])
def test_a_snooze_until_a_date_returns_on_that_date(cli, desk, earlier):
    identifier = cli.add(snooze_key="k")["suggestion_id"]
    for _ in range(earlier):
        cli("snooze", identifier)
    for days in (8, 9, 10):
        cli("snooze", identifier, date.today() + timedelta(days))
    assert cli.add(snooze_key="k")["outcome"] == "repeat"
    for days, status in ((8.9, "deferred"), (10.1, "pending")):
        later(desk, days)
        assert cli.show(identifier)["status"] == status


def test_a_person_is_told_before_the_snooze_that_mutes(cli):
    identifier = cli.add()["suggestion_id"]
    assert "One more" not in cli("snooze", identifier).stderr + cli("show", identifier).stdout
    assert "One more snooze" in cli("snooze", identifier).stderr
    assert "One more snooze" in cli("show", identifier).stdout
    assert "Muted" in cli("snooze", identifier).stdout


@pytest.mark.parametrize(
    "when", [("--until", "2020-01-20"), ("2020-01-20",), ("2020-01-20", "09:00")]
)
def test_a_past_date_is_refused(repo, cli, when):
    identifier = cli.add()["suggestion_id"]
    assert "in the past" in cli("snooze", identifier, *when, expect=2).stderr
    with Served(repo.root) as served:
        reply = served.api.post(
            f"/api/suggestions/{identifier}/defer", json={"until": "2020-01-20"}
        )
    assert reply.is_client_error and "in the past" in reply.text
    assert cli.show(identifier)["status"] == "pending"
