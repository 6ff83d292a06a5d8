from pathlib import Path


def test_the_demo_leaves_a_project_whose_suggestions_apply(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    elsewhere = {"BYWAY_STORE": str(tmp_path / "mine"), "CLAUDECODE": "1"}
    demo = cli("demo", "--json", env=elsewhere).json
    assert not (tmp_path / "mine").exists()
    sample = type(cli)(Path(demo["path"]))
    closed = sample("list", "--status", "undone,rejected,completed", "--json").json
    assert len(closed) == 3
    assert any("detector" in record["metadata"] for record in demo["items"])
    edits = [record["suggestion_id"] for record in demo["items"] if "edits" in record["action"]]
    assert {record["status"] for record in sample("accept", *edits, "--json").json} == {"completed"}
    assert "tally/storage.py" in (sample.root / "CLAUDE.md").read_text("utf-8")
