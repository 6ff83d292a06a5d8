import json

import pytest


def exported(cli):
    entries = [json.loads(line) for line in cli("export").stdout.splitlines()]
    return [{**entry, "score": None} for entry in entries]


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
    assert exported(other) == exported(cli)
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
    assert exported(other) == exported(cli)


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
    assert exported(other) == []
    other("--as", "developer", "import", "-", input=cli("export").stdout, expect=1)
