"""A revision from a linked worktree, with the real clients. Only the model is scripted."""

import re

import pytest

from tests.support.model_server import Call

pytestmark = pytest.mark.slow
COMMENT, NOTE = "Thirty is too long: use 10", "Thanks, that is right"


def version(seconds, **more):
    edits = [{"file_path": "login.py", "old": "TIMEOUT = 1", "new": f"TIMEOUT = {seconds}"}]
    draft = {"title": "Wait longer for a login", "description": "One second is too short."}
    return Call("mcp__byway__add", draft | {"action": {"edits": edits}} | more)


def test_an_edit_is_filed_revised_and_applied_where_it_came_from(bench, repo, tmp_path):
    linked = repo.worktree(tmp_path / "login")
    linked.write("login.py", "TIMEOUT = 1\n")
    linked.commit()

    def item():
        [only] = bench.items().values()
        return only

    def send_back(_):
        bench.person("revise", item()["suggestion_id"], COMMENT)
        return "All done."

    def file_again(request):
        """It knows the id only from what the hook told it."""
        return version(10, revises=re.search(r"--revises (sug-\w+)", request.text)[1])

    def apply_there(_):
        name = item()["suggestion_id"]
        refused = bench.client.command("byway", "accept", name, cwd=repo.root)
        assert "fits only where it was filed, on login" in refused.stderr
        bench.person("accept", name, "--there", "--notes", NOTE)
        return bench.work()

    requests = bench.run([version(30), send_back, file_again, apply_there], cwd=linked.root)

    assert linked.read("login.py") == "TIMEOUT = 10\n"
    assert not (repo.root / "login.py").exists()
    assert (item()["status"], item()["metadata"]["version"]) == ("completed", 2)
    for heard in (COMMENT, NOTE, "your copy is out of date"):
        assert requests[-1].text.count(heard) == 1
    for told in ("An edit may name its own", "A unified diff", "Harm of leaving the problem alone"):
        assert told in requests[-1].text
