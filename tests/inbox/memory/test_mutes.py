"""Three snoozes suppress a key, and `byway mute` manages suppressions."""

import pytest

from byway.core.clock import DAY
from byway.inbox.admin import cleanup
from byway.inbox.memory import mutes
from byway.inbox.review import listing, respond
from byway.runtime import upkeep
from byway.store import erasure
from byway.store.query import Query
from tests.support.cli import Cli
from tests.support.repo import Repo

BLOCKING = {"type": "security", "impact": {"confidence": 1, "risk_level": "critical"}}
QUESTION = {"action": {"type": "ask-question", "question": "Which port?"}}


def snooze(desk, clock, identifier, times):
    for _ in range(times):
        record = respond.defer(desk, identifier)
        clock.time += 2 * DAY
        upkeep.run(desk)
    return record


@pytest.mark.parametrize("fields", [{"snooze_key": "lint:app"}, {}])
def test_the_third_snooze_mutes(desk, clock, file, fields):
    identifier = file(**fields)["suggestion_id"]
    snooze(desk, clock, identifier, 2)
    assert len(listing.search(desk, Query())) == 1
    assert snooze(desk, clock, identifier, 1)["metadata"]["muted"] == "Snoozed 3 times."
    clock.time += 400 * DAY
    upkeep.run(desk)
    assert cleanup.clean_up(desk, 0)["expired"] == 0
    assert listing.search(desk, Query()) == []
    again = file(**fields)
    assert (again["outcome"], again["suggestion_id"]) == ("suppressed", identifier)
    assert again["user_response"]["notes"] == "Snoozed 3 times."


def test_snoozes_count_by_key_across_rewordings_and_expiry(desk, clock, file):
    for number in range(3):
        identifier = file(f"Wording number {number}", snooze_key="k")["suggestion_id"]
        snooze(desk, clock, identifier, 1)
        cleanup.clean_up(desk, 0)
    assert file("Yet another wording", snooze_key="k")["outcome"] == "suppressed"


@pytest.mark.parametrize("fields", [BLOCKING, QUESTION])
def test_questions_and_blocking_items_are_never_muted(cli, desk, clock, file, fields):
    identifier = file(snooze_key="k", **fields)["suggestion_id"]
    snooze(desk, clock, identifier, 5)
    assert [r["suggestion_id"] for r in listing.search(desk, Query())] == [identifier]
    assert "never muted" in cli("mute", "add", identifier, expect=1).stderr
    assert mutes.listed(desk) == []


def test_a_muted_key_comes_back_when_it_turns_blocking(desk, file):
    mutes.add(desk, [file(snooze_key="k")["suggestion_id"]])
    back = file(snooze_key="k", **BLOCKING)
    assert (back["status"], back["priority"]) == ("pending", "P0")


def test_a_muted_item_that_a_reviewer_makes_blocking_comes_back(cli):
    identifier = cli.add(type="security")["suggestion_id"]
    cli("mute", "add", identifier)
    assert cli("modify", identifier, "--priority", "P0", "--json").json["status"] == "pending"


def test_new_evidence_lifts_a_mute(desk, file):
    mutes.add(desk, [file()["suggestion_id"]])
    back = file(metadata={"what_changed": "It now fails in CI."})
    assert (back["status"], back["metadata"]["what_changed"]) == ("pending", "It now fails in CI.")
    assert mutes.listed(desk) == []
    mutes.add(desk, [back["suggestion_id"]])
    assert file(metadata={"what_changed": "It now fails in CI."})["outcome"] == "suppressed"


def test_an_item_without_a_key_keeps_its_snoozes_through_a_rename(repo, desk, file):
    identifier = file(files=["README.md"])["suggestion_id"]
    respond.defer(desk, identifier)
    respond.defer(desk, identifier)
    repo.git("mv", "README.md", "INTRO.md")
    listing.get(desk, identifier)
    assert "muted" in respond.defer(desk, identifier)["metadata"]
    assert file(files=["INTRO.md"])["outcome"] == "suppressed"
    respond.reject(desk, identifier)
    assert mutes.listed(desk) == []


def test_erasing_an_item_takes_its_keys_along(desk, file):
    identifier = file(snooze_key="chain:deploy secret-host")["suggestion_id"]
    for _ in range(3):
        respond.defer(desk, identifier)
    erasure.erase(desk.store, [identifier])
    assert desk.store.states() == []


def test_the_number_of_snoozes_is_a_setting(repo, desk, clock, file):
    repo.write("byway.toml", "[memory]\nsnoozes = 0\n")
    identifier = file()["suggestion_id"]
    assert "muted" not in snooze(desk, clock, identifier, 4)["metadata"]
    repo.write("byway.toml", "[memory]\nsnoozes = 5\n\n")
    assert "muted" in snooze(desk, clock, identifier, 1)["metadata"]


@pytest.mark.parametrize(
    "way_back", [("mute", "lift", "k"), ("mute", "lift", None), ("reopen", None)]
)
def test_lifting_brings_the_item_back_and_forgets_its_snoozes(cli, way_back):
    identifier = cli.add(snooze_key="k")["suggestion_id"]
    outputs = [cli("snooze", identifier).stdout for _ in range(3)]
    assert outputs[2].startswith("Muted")
    assert [(m["key"], m["title"]) for m in cli("mute", "--json").json] == [
        ("k", "A plain suggestion")
    ]
    assert "(muted)" in cli("list", "--status", "deferred").stdout
    cli(*(word or identifier[:9] for word in way_back))
    assert cli("mute", "list", "--json").json == []
    assert cli.show(identifier)["status"] == "pending"
    assert "muted" not in cli("snooze", identifier, "--json").json["metadata"]


def test_a_key_can_be_muted_before_it_is_filed(cli):
    cli("mute", "add", "lint:vendor", "--reason", "It is vendored.")
    reply = cli.add(snooze_key="lint:vendor")
    assert (reply["outcome"], reply["user_response"]["notes"]) == ("suppressed", "It is vendored.")
    assert cli("list", "--json").json == []
    cli("mute", "lift", "lint:vendor")
    assert len(cli("list", "--json").json) == 1


def test_muting_is_for_reviewers_and_refuses_bad_targets_whole(cli):
    identifier = cli.add()["suggestion_id"]
    cli("--as", "developer", "mute", "add", identifier, expect=1)
    cli("mute", "add", identifier, "sug-nosuchitem", expect=1)
    cli("mute", "add", " ", expect=2)
    assert "not muted" in cli("mute", "lift", identifier, expect=1).stderr
    assert cli("mute", "--json").json == []


def test_mutes_travel_with_an_export(cli, tmp_path):
    cli("mute", "add", "k")
    other = Cli(Repo.create(tmp_path / "other").root)
    other("import", "-", input=cli("export").stdout)
    assert other.add(snooze_key="k")["outcome"] == "suppressed"


def test_a_scan_leaves_muted_findings_off_and_brings_new_ones(repo, cli):
    def pending():
        cli("scan", "--json", expect=None)
        cards = cli("list", "--file", "CLAUDE.md", "--json").json
        return {key: card for card in cards for key in card["metadata"]["finding_keys"]}

    def mention(*names):
        repo.write("CLAUDE.md", "".join(f"- See [{name}](docs/{name}.md).\n" for name in names))

    mention("alpha", "beta")
    alpha, beta = sorted(pending())
    cli("mute", "add", alpha)
    left = pending()
    assert list(left) == [beta]
    cli("mute", "add", left[beta]["suggestion_id"])
    assert pending() == {}
    mention("alpha", "beta", "gamma")
    assert [key for key in pending() if "gamma" in key] == list(pending()) != []
