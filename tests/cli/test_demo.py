from pathlib import Path

from tests.support.repo import Repo


def test_the_demo_leaves_a_project_whose_suggestions_apply(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    elsewhere = {"BYWAY_STORE": str(tmp_path / "mine"), "CLAUDECODE": "1"}
    demo = cli("demo", "--json", env=elsewhere).json
    assert not (tmp_path / "mine").exists()
    sample = type(cli)(Path(demo["path"]))
    closed = sample("list", "--status", "undone,rejected,completed", "--json").json
    assert len(closed) == 4
    history = Repo(sample.root).git("show", "--format=%B")
    assert "Byway-Item:" in history and "+Test it with `make test`." in history
    assert any("detector" in record["metadata"] for record in demo["items"])
    edits = [record["suggestion_id"] for record in demo["items"] if "edits" in record["action"]]
    assert {record["status"] for record in sample("accept", *edits, "--json").json} == {"completed"}
    assert "tally/storage.py" in (sample.root / "CLAUDE.md").read_text("utf-8")
