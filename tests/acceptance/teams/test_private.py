"""Cards made from a person's logs stay on their machine, in their inbox, until they share them."""

import json

import pytest

from byway.inbox.filing import findings
from byway.runtime.desks import open_desk
from tests.support.hook_driver import Agent

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("relay")]
SECRET = "zebracorn"


def mined(evidence=f"ran deploy {SECRET}", key="chain:deploy", **fields):
    return {
        "title": "Script the deploy chain",
        "description": "The same commands ran in nine sessions.",
        "snooze_key": key,
        "rationale": {"evidence": [evidence]},
        "metadata": {"private": True},
        **fields,
    }


def scan(cli, *drafts):
    with open_desk(cli.root) as desk:
        return findings.sync(desk, "chains", drafts)


def ids(cli):
    return {record["suggestion_id"] for record in cli("list", "--status", "all", "--json").json}


def test_a_private_card_lives_its_whole_life_off_the_network(cli, clone, relay):
    public = cli.add("Cache the route table")["suggestion_id"]
    edit = {"file_path": f"{SECRET}.sh", "content": f"deploy {SECRET}\n"}
    draft = mined(key=f"chain:{SECRET}", title=f"Script {SECRET} deploys", action=edit)
    card = scan(cli, draft).filed[0]["suggestion_id"]
    assert (ids(cli), ids(clone())) == ({public, card}, {public})

    for _ in range(3):
        cli("defer", card, "--until", "1h")
    assert SECRET in cli("mute", "--json").stdout
    cli("reopen", card)
    assert cli("add", "-", "--json", input=json.dumps(draft)).json["outcome"] == "repeat"
    assert cli("accept", card[:10], "--json").json["status"] == "completed"
    cli("undo", card)
    cli("show", card)
    assert SECRET.encode() not in relay.sent and b"Cache the route table" in relay.sent

    cli("forget", "--yes")
    assert ids(cli) == {public}


def test_sharing_shows_the_card_then_moves_it_with_its_history(cli, clone):
    card = scan(cli, mined("ran the deploy")).filed[0]["suggestion_id"]
    cli("modify", card, "--title", "Script the whole deploy")
    theirs = clone()
    preview = cli("share", card, expect=1).stderr
    assert "ran the deploy" in preview and '"modified"' in preview
    assert "Only the user" in cli("--as", "coder", "share", card, "--yes", expect=1).stderr
    assert ids(theirs) == set()

    cli("share", card, "--yes")
    shown = theirs.show(card)
    assert [entry["action"] for entry in shown["audit_trail"]] == ["created", "modified", "shared"]
    assert "Script the deploy chain" not in json.dumps(shown)
    assert cli.show(card)["audit_trail"] == shown["audit_trail"]
    assert len(cli("list", "--json").json) == 1
    assert "is not private" in cli("share", card, "--yes", expect=1).stderr


def test_later_scans_neither_add_to_a_shared_card_nor_close_it(cli, clone, postgres):
    card = scan(cli, mined("ran the deploy")).filed[0]["suggestion_id"]
    cli("share", card, "--yes")
    assert scan(clone()).resolved == []
    [again] = scan(cli, mined(f"ran the deploy as {SECRET}2")).filed
    assert (again["suggestion_id"], again["outcome"]) == (card, "repeat")
    assert not postgres.disk_holds(f"{SECRET}2")


@pytest.mark.parametrize("closed", [False, True])
def test_private_evidence_is_not_added_to_a_public_finding(cli, postgres, closed):
    [public] = scan(cli, mined("in the README", metadata={})).filed
    if closed:
        scan(cli)
    scan(cli, mined(f"{SECRET}3"))
    assert cli.show(public["suggestion_id"])["status"] == "pending"
    assert not postgres.disk_holds(f"{SECRET}3")


def test_a_spooled_private_filing_stays_private(cli, clone):
    with open_desk(cli.root) as other, other.transaction():
        reply = cli.add(metadata={"private": True})
    assert reply["outcome"] == "spooled"
    assert (ids(cli), ids(clone())) == ({reply["suggestion_id"]}, set())


def test_the_hook_hears_of_private_and_shared_items_alike(cli):
    from byway.hooks.sync import sync
    from byway.project.project import Project

    cli.add("Makes the local folder")
    (cli.root / ".git/byway/synced").touch()
    agent = Agent(cli, "session-a", env={"BYWAY_HOOKS_SYNC_SECONDS": "3600"})
    for number in range(4):
        item = agent.add(f"Idea number {number}", metadata={"private": number % 2 == 0})
        cli("reject", item, "--reason", f"Reason {number}")
        sync(Project.find(cli.root))
        told = agent.tool().context
        assert told.count("Reason ") == told.count("Reason:") == 1 and f"Reason {number}" in told


def test_importing_a_private_card_keeps_its_mute_off_the_network(cli, relay, tmp_path):
    alone = {"BYWAY_STORE": str(tmp_path / "alone")}
    cli("add", "-", input=json.dumps(mined(key=f"chain:{SECRET}")), env=alone)
    cli("mute", "add", f"chain:{SECRET}", env=alone)
    cli("import", "-", input=cli("export", env=alone).stdout)
    assert SECRET in cli("mute", "--json").stdout and SECRET.encode() not in relay.sent


def test_doctor_checks_the_private_store_too(cli):
    cli.add(metadata={"private": True}, extra="MARK")
    store = cli.root / ".git/byway/private/byway.db"
    store.write_bytes(store.read_bytes().replace(b"MARK", b'"]"]'))
    assert "it was damaged" in cli("doctor", expect=1).stdout
