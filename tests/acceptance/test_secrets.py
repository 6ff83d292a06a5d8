"""No way in stores a secret, and `byway forget ID` erases an item from every copy."""

import json
import os
import sys

import pytest

from tests.acceptance.test_durability import held_lock

# Built from parts, so that no secret scanner takes this file for a leak.
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def holders(text, *folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [path for path in files if text.encode() in path.read_bytes()]


def test_no_way_in_stores_a_secret(cli, repo, home):
    said = f"Found {TOKEN} here"
    names = [cli.add(f"Idea {n}")["suggestion_id"] for n in range(4)]
    filed = cli.add(
        said, rationale={"evidence": [said]}, snooze_key=TOKEN, own={"password": "abcde"}
    )
    assert (filed["title"], filed["own"]) == ("Found [redacted] here", {"password": "[redacted]"})
    with held_lock(repo):
        assert cli.add(f"Spooled {TOKEN}")["outcome"] == "spooled"
        assert holders(TOKEN, repo.root / ".git/byway/spool") == []
    cli("modify", names[0], "--title", said)
    cli("reject", names[1], "--reason", said)
    cli("accept", names[2], "--notes", said)
    cli("mute", "add", names[3], "--reason", said)
    asked = cli("--as", "coder", "ask", f"{'Is it right? ' * 6}Use {TOKEN}?", "--json").json
    cli("answer", asked["suggestion_id"], said)
    script = repo.write("leak.py", f"print('\\x1b[31m' + {TOKEN[:9]!r} + {TOKEN[9:]!r})")
    run = cli.add("Print it", action={"command": f'"{sys.executable}" {script.name}'})
    cli("accept", run["suggestion_id"], "--yes")
    assert "[redacted]" in cli.show(run["suggestion_id"])["execution"]["output"]
    report = f"<testsuite><testcase classname='t' name='test_in[{TOKEN}]'><failure/></testcase>"
    cli("ingest", "-", input=f"{report}</testsuite>")
    old = cli.exported()[0] | {"suggestion_id": "sug-imported", "description": said}
    old["audit_trail"][0]["details"]["reason"] = said
    cli("import", "-", input=json.dumps(old))
    cli("backup")
    assert holders(TOKEN[:16], repo.root / ".git", home) == []


def test_a_test_with_a_secret_in_its_name_closes_only_when_it_passes(cli):
    def ingest(inside):
        case = f"<testcase classname='t' name='test_in[{TOKEN}]'>{inside}</testcase>"
        cli("ingest", "-", input=f"<testsuite>{case}</testsuite>")
        return [record["status"] for record in cli.everything()]

    assert ingest("<failure/>") == ingest("<failure/>") == ingest("<skipped/>") == ["pending"]
    assert ingest("") == ["resolved"]


def test_tests_that_differ_only_in_a_secret_are_two_items(cli):
    cases = (f"<testcase name='test_in[{TOKEN}{end}]'><failure/></testcase>" for end in "ab")
    cli("ingest", "-", input=f"<testsuite>{''.join(cases)}</testsuite>")
    assert len(cli.everything()) == 2


def test_rejecting_one_secret_does_not_hide_another(cli):
    cli("reject", cli.add(f"Rotate {TOKEN}")["suggestion_id"])
    assert cli.add(f"Rotate {TOKEN}")["outcome"] == "suppressed"
    assert cli.add(f"Rotate {TOKEN}x")["outcome"] == "created"


def test_an_edit_with_a_secret_stays_exact_and_private(cli, repo):
    action = {"file_path": "a.env", "content": f"API={TOKEN}\n"}
    filed = cli.add("With a secret", action=action)
    later = cli.add("Gains one", action={"command": "true"})
    assert filed["metadata"]["private"] and "private" not in later["metadata"]
    cli("modify", later["suggestion_id"], "--from", "-", input=json.dumps({"action": action}))
    assert cli.show(later["suggestion_id"])["metadata"]["private"]
    cli("accept", filed["suggestion_id"], "--yes")
    assert (repo.root / "a.env").read_text() == action["content"]


@pytest.mark.skipif(os.name == "nt", reason="needs file modes")
def test_exports_are_for_their_owner_alone(cli, tmp_path):
    cli.add()
    (tmp_path / "out").mkdir()
    (tmp_path / "out/all.jsonl").touch(0o644)
    cli("export", tmp_path / "out/all.jsonl")
    cli("export", f"{tmp_path}/out/folder/")
    assert {path.stat().st_mode & 0o077 for path in (tmp_path / "out").rglob("*")} == {0}


def test_forget_erases_one_item_from_every_copy(cli, repo, home, tmp_path):
    kept = cli.add("This one stays")["suggestion_id"]
    gone = cli.add("About zebracorn", action={"file_path": "a.txt", "content": "zebracorn"})
    cli("accept", gone["suggestion_id"], "--notes", "zebracorn indeed")
    cli("backup")
    cli("restore")
    cli("migrate", "--to", tmp_path / "store")
    cli("backup")
    assert holders("zebracorn", home)
    assert "Only the user" in cli("--as", "coder", "forget", gone["suggestion_id"], expect=1).stderr
    cli("forget", gone["suggestion_id"][:10])
    assert holders("zebracorn", repo.root / ".git", home, tmp_path / "store") == []
    cli("restore")
    assert [record["suggestion_id"] for record in cli.everything()] == [kept]
