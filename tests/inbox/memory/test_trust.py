"""A source that is nearly always declined goes quiet, and agents are ordered by finished work."""

import itertools

import pytest

from byway.core.actors import Actor
from byway.inbox.memory import recall, trust
from byway.inbox.review import listing, respond
from byway.inbox.running import execute

BLOCKING = {"type": "security", "impact": {"confidence": 1, "risk_level": "critical"}}
_numbers = itertools.count()


@pytest.fixture
def fresh(file):
    return lambda **fields: file(f"Idea number {next(_numbers)}", **fields)


@pytest.fixture
def decide(desk, fresh):
    def decide_many(accepted, rejected, **fields):
        for _ in range(accepted):
            execute.accept(desk, fresh(**fields)["suggestion_id"])
        return [respond.reject(desk, fresh(**fields)["suggestion_id"]) for _ in range(rejected)]

    return decide_many


def test_a_source_goes_quiet_with_enough_refusals_and_can_recover(desk, fresh, decide):
    decide(0, 9, by="noisy")
    assert trust.may_notify(desk, fresh(by="noisy"))
    (last,) = decide(0, 1, by="Noisy")
    item = fresh(by="noisy", type="testing")
    assert not trust.may_notify(desk, item)
    assert item["quiet"] == "10 of 10 suggestions of the agent noisy were declined."
    assert recall.about(desk, item)["standings"][0]["rate"] == round(1 / 12, 4)
    assert "quiet" not in desk.store.get(item["suggestion_id"])
    respond.reopen(desk, last["suggestion_id"])
    assert trust.may_notify(desk, item)
    respond.reject(desk, last["suggestion_id"])
    decide(1, 0, by="noisy")
    assert trust.may_notify(desk, item)  # 2 ÷ 13 is over 0.15


def test_blocking_items_questions_and_other_authors_still_notify(desk, fresh, decide):
    decide(0, 12, by="noisy")
    assert trust.may_notify(desk, fresh(by="noisy", **BLOCKING))
    assert trust.may_notify(desk, fresh(by="noisy", action={"question": "Which port?"}))
    assert trust.may_notify(desk, fresh(by="careful"))


def test_a_category_goes_quiet_without_its_authors(desk, fresh, decide):
    decide(8, 0, by="one", type="testing")
    decide(0, 10, by="one", type="documentation")
    assert trust.may_notify(desk, fresh(by="one", type="testing"))
    assert "category documentation" in fresh(by="one", type="documentation")["quiet"]
    decide(0, 1, by="two", type="documentation")
    assert not trust.may_notify(desk, fresh(by="three", type="documentation"))


def test_each_detector_has_its_own_record(desk, fresh, decide):
    decide(0, 10, metadata={"detector": "links"})
    assert "detector links" in fresh(metadata={"detector": "links"})["quiet"]
    assert trust.may_notify(desk, fresh(metadata={"detector": "paths"}))
    assert trust.may_notify(desk, fresh())


def test_thresholds_are_settings_and_the_mark_shows(repo, cli, fresh, decide):
    decide(0, 3, by="noisy")
    identifier = fresh(by="noisy")["suggestion_id"]
    assert "quiet" not in cli("list").stdout
    repo.write("byway.toml", "[memory]\nmin_decisions = 3\nquiet_below = 0.25\n")
    assert "(quiet)" in cli("list").stdout
    assert "quiet" in cli("analytics").stdout
    card = cli("show", identifier, "--why").stdout
    assert "It does not notify" in card
    assert "The agent noisy: 0 of 3 accepted (smoothed, 20%)." in card
    assert "confidence 0.5 × weight 1" in card


def test_lifting_a_quiet_source_counts_only_later_decisions(desk, cli, fresh, decide):
    for category in ("testing", "cleanup"):
        decide(0, 6, by="noisy", type=category)
    assert [mute["key"] for mute in cli("mute", "--json").json] == ["agent:noisy"]
    cli("mute", "add", "agent:careful", expect=2)
    assert "Lifted agent:noisy" in cli("mute", "lift", "agent:Noisy").stdout
    cli("mute", "lift", "agent:noisy", expect=1)
    decide(0, 9, by="noisy", type="feature")
    assert trust.may_notify(desk, fresh(by="noisy"))
    decide(0, 1, by="noisy")
    assert not trust.may_notify(desk, fresh(by="noisy"))


def test_agents_are_ordered_by_completed_work_in_the_category(desk, fresh):
    def complete(agent, category):
        identifier = fresh(type=category, action={"file_path": "README.md"})["suggestion_id"]
        execute.accept(desk, identifier)
        respond.done(desk.acting_as(Actor(agent)), identifier)

    effort = {"agents_recommended": ["novice", "writer", "Tester", "unknown"]}
    identifier = fresh(type="testing", effort=effort)["suggestion_id"]
    for agent, category in [("tester", "testing")] * 2 + [("writer", "documentation")] * 3:
        complete(agent, category)
    complete("writer", "testing")
    ordered = listing.get(desk, identifier)["effort"]["agents_recommended"]
    assert ordered == ["Tester", "writer", "novice", "unknown"]
