"""Sessions whose folder is spelled another way, or is gone."""

import json
import unicodedata

import pytest

from tests.support.logs import ClaudeLog
from tests.support.repo import Repo


def sessions(cli, root):
    return {it["session_id"] for it in cli("-C", root, "sessions", "--json").json}


@pytest.mark.parametrize(("on_disk", "logged"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_a_folders_name_may_be_logged_in_the_other_unicode_form(
    cli, logs, tmp_path, on_disk, logged
):
    root, cwd = (tmp_path / unicodedata.normalize(form, "café") for form in (on_disk, logged))
    Repo.create(root)
    ClaudeLog(logs, cwd, "ours").reply()
    assert sessions(cli, root) == {"ours"}


def test_a_removed_worktree_is_known_by_its_commit_or_by_its_branch_and_name(
    cli, repo, home, logs, tmp_path
):
    head, gone = repo.git("rev-parse", "HEAD").strip(), tmp_path / "gone"
    repo.git("branch", "parser")
    for name, cwd, commit in [
        ("ours", gone, head),
        ("other", gone, "1" * 40),
        ("clone", home, head),
    ]:
        start = {"sessionId": name, "context": {"cwd": str(cwd), "headCommit": commit}}
        rows = [("session.start", start), ("session.usage_record", {"usage": {"inputTokens": 5}})]
        (path := home / ".copilot/session-state" / name / "events.jsonl").parent.mkdir(parents=True)
        stamped = {"id": name, "timestamp": "2026-01-01T00:00:00Z"}
        path.write_text(
            "".join(json.dumps(stamped | {"type": it, "data": data}) + "\n" for it, data in rows)
        )
    beside = f"{repo.root}-parser"
    for name, cwd, branch in [
        ("named", beside, "parser"),
        ("on-main", beside, "main"),
        ("far", gone, "parser"),
    ]:
        ClaudeLog(logs, cwd, name).prompt("Go", gitBranch=branch).reply()

    assert sessions(cli, repo.root) == {"ours", "named"}
