import json
import os
import stat

import pytest

import byway


@pytest.fixture
def other(cli, repo, tmp_path):
    return type(cli)(type(repo).create(tmp_path / "other").root)


@pytest.fixture
def history(cli, desk):
    names = [cli.add(f"Idée {letter}", extra=[letter])["suggestion_id"] for letter in "ABCD"]
    cli("reject", names[0], "--reason", "No\nnever")
    cli("snooze", names[1], "--until", "3d")
    cli("modify", names[2], "--command", "touch ran")
    cli("accept", names[2], "--no-run")
    with desk.transaction():
        desk.store.set_state("sample", "name", {"kept": True})
    return names


@pytest.mark.parametrize("target", ["all.jsonl", "folder/"])
def test_everything_round_trips_and_nothing_runs(cli, other, history, tmp_path, target):
    cli("export", f"{tmp_path}/{target}")
    assert other("import", tmp_path / target, "--json").json["added"] == 4
    assert other.exported() == cli.exported()
    assert other("import", tmp_path / target, "--json").json["skipped"] == 4
    assert not (other.root / "ran").exists()


def test_the_folder_has_an_index_and_one_copy_of_each_item(cli, history, tmp_path):
    cli("export", tmp_path / "out", "--format", "folder")
    cli("reject", history[3])
    cli("export", tmp_path / "out")
    index = json.loads((tmp_path / "out/index.json").read_text("utf-8"))
    assert (index["counts"]["rejected"], index["counts"]["pending"]) == (2, 0)
    assert [path.parent.name for path in (tmp_path / "out").glob(f"*/{history[3]}.*")] == [
        "rejected"
    ]
    assert json.loads((tmp_path / "out/analytics.json").read_text("utf-8"))


def test_only_newer_data_wins(cli, other, history):
    old = cli("export").stdout
    other("import", "-", input=old)
    cli("reject", history[3])
    cli("import", "-", input=old)
    assert cli.show(history[3])["status"] == "rejected"
    assert other("import", "-", "--json", input=cli("export").stdout).json["updated"] == 1
    assert other.exported() == cli.exported()


def test_a_folder_from_another_tool_is_read(cli, repo):
    record = {"suggestion_id": "sug-Ab_9-x", "type": "testing", "priority": "P1", "action": {}}
    record |= {"title": "From afar", "description": "Made elsewhere.", "created_at": "2026-01-15"}
    repo.write("old/rejected/sug-Ab_9-x.json", json.dumps(record).encode("utf-16"))
    repo.write("old/index.json", "{cut off")
    cli("import", "old")
    shown = cli.show("sug-Ab")
    assert (shown["status"], shown["priority"]) == ("rejected", "P1")
    assert shown["score"] == pytest.approx(0.33)


def test_one_bad_entry_imports_nothing(cli, other, history):
    lines = cli("export").stdout.replace(history[1], "sug-../../x")
    assert "suggestion_id" in other("import", "-", input=lines, expect=2).stderr
    assert other.exported() == []
    other("--as", "developer", "import", "-", input=cli("export").stdout, expect=1)


def test_a_history_larger_and_deeper_than_a_filing_round_trips(cli, other):
    deep = json.loads("[" * 30 + "]" * 30)
    action = {"file_path": "big", "content": "x" * 1_100_000, "extra": deep}
    name = cli.add(action=action)["suggestion_id"]
    cli("modify", name, "--from", "-", input='{"action": {"file_path": "bigger"}}')
    other("import", "-", input=cli("export").stdout)
    assert other.exported() == cli.exported()


def test_a_later_sighting_elsewhere_does_not_outdo_a_decision(cli, other):
    name = cli.add()["suggestion_id"]
    other("import", "-", input=cli("export").stdout)
    cli("reject", name)
    assert other.add()["outcome"] == "repeat"
    cli("import", "-", input=other("export").stdout)
    assert cli.show(name)["status"] == "rejected"


def test_an_export_from_a_fast_clock_does_not_win_twice(cli, other):
    record = cli.add() | {"updated_at": "2999-01-01T00:00:00Z"}
    other("import", "-", input=json.dumps(record))
    other("reject", record["suggestion_id"])
    other("import", "-", input=json.dumps(record))
    assert other.show(record["suggestion_id"])["status"] == "rejected"


def test_an_old_export_does_not_bring_a_lifted_mute_back(cli, other):
    name = cli.add(snooze_key="noise")["suggestion_id"]
    cli("mute", "add", name)
    old = cli("export").stdout
    cli("mute", "lift", name)
    for inbox, mutes in ((cli, 0), (other, 1)):
        inbox("import", "-", input=old)
        assert len(inbox("mute", "list", "--json").json) == mutes


@pytest.mark.skipif(os.name == "nt", reason="needs a named pipe")
def test_an_export_goes_through_a_pipe_and_leaves_it_in_place(cli, tmp_path):
    name, pipe = cli.add()["suggestion_id"], tmp_path / "pipe"
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        cli("export", pipe)
        assert name.encode() in reader.read()
    assert stat.S_ISFIFO(pipe.stat().st_mode)


def test_the_api_exports_as_the_command_does(cli, repo, tmp_path):
    cli.add()
    with byway.Inbox(repo.root) as inbox:
        inbox.export_to(f"{tmp_path}/out/")
        assert (tmp_path / "out/index.json").is_file()
        with pytest.raises(byway.BywayError):
            inbox.export_to(repo.root / "README.md" / "inside.jsonl")


def test_a_lifted_mute_of_a_bare_key_stays_lifted_on_both_sides(cli, other):
    cli("mute", "add", "noise")
    old = cli("export").stdout
    other("import", "-", input=old)
    cli("mute", "lift", "noise")
    cli("import", "-", input=old)
    other("import", "-", input=cli("export").stdout)
    assert cli("mute", "list", "--json").json == other("mute", "list", "--json").json == []
    assert "noise" not in cli("export").stdout

    other("mute", "add", "noise")
    other("import", "-", input=cli("export").stdout)
    cli("import", "-", input=other("export").stdout)
    assert [mute["key"] for mute in cli("mute", "list", "--json").json] == ["noise"]


def test_an_empty_import_creates_nothing(cli, repo):
    assert cli("import", "-", "--json", input="\n").json["added"] == 0
    assert not (repo.root / ".git/byway").exists()


@pytest.mark.parametrize(
    ("piece", "complaint"),
    [
        ({"kind": "mute", "name": "k" * 501}, "up to 500 characters"),
        ({"kind": "mute", "name": "k", "value": json.loads("[" * 40 + "]" * 40)}, "32 levels"),
        ({"kind": "mute", "name": "k", "value": float("nan")}, "NaN"),
        ([], "needs a kind"),
    ],
)
def test_state_past_the_limits_is_refused(cli, piece, complaint):
    assert (
        complaint in cli("import", "-", input=json.dumps({"byway_state": piece}), expect=2).stderr
    )


@pytest.mark.parametrize("target", ["all.jsonl", "folder/"])
def test_an_import_past_the_size_limit_is_refused(cli, history, tmp_path, target, monkeypatch):
    cli("export", f"{tmp_path}/{target}")
    monkeypatch.setattr("byway.inbox.admin.import_.SIZE_LIMIT", 2500)
    assert "the limit of" in cli("import", tmp_path / target, expect=2).stderr


def test_a_folder_with_no_status_folder_is_not_an_empty_export(cli, repo):
    repo.write("old/pending", "a file")
    assert "has no folder" in cli("import", "old", expect=2).stderr


def test_an_export_does_not_overwrite_somebodys_index(cli, repo):
    repo.write("site/index.json", "{}")
    assert "index.json would be overwritten" in cli("export", "site", expect=1).stderr
    cli("export", "site", "--format", "jsonl", expect=2)
    cli("export", "", expect=2)
    assert repo.git("status", "--porcelain", "-uall") == "?? site/index.json"


def test_forget_says_what_there_was_and_clears_the_logs_too(cli, repo):
    assert "nothing to forget" in cli("forget").stdout
    assert not (repo.root / ".git/byway").exists()
    kept = cli.add("Somebody's own idea")["suggestion_id"]
    card = cli.add(metadata={"private": True, "detector": "chains"})["suggestion_id"]
    cli("reject", card, "--reason", "zebracorn is secret")
    assert cli("forget", "--yes").stdout.startswith("Deleted 1 card.")
    files = [path for path in (repo.root / ".git/byway").rglob("*") if path.is_file()]
    assert [path for path in files if b"zebracorn" in path.read_bytes()] == []
    assert kept in (repo.root / ".git/byway/logs/events.log").read_text("utf-8")


def test_a_record_nested_too_deeply_is_refused(cli):
    record = cli.add() | {"extra": json.loads("[" * 64 + "]" * 64)}
    assert "64 levels" in cli("import", "-", input=json.dumps(record), expect=2).stderr


def test_an_export_is_read_whatever_its_name(cli, other, history, tmp_path):
    cli("export", tmp_path / "inbox.db")
    assert other("import", tmp_path / "inbox.db", "--json").json["added"] == 4


def test_importing_a_backup_names_the_right_command(cli):
    cli.add()
    assert "byway restore" in cli("import", cli("backup", "--json").json["path"], expect=2).stderr
