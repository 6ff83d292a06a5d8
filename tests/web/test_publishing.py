"""From the browser into git and GitHub: real git and the real `gh`, with a stand-in for GitHub."""

import json

import pytest

from tests.support.github_server import hosting
from tests.support.web import accessibility_findings, button

expect = pytest.importorskip("playwright.sync_api").expect
slow = pytest.mark.slow
EDIT = {"file_path": "README.md", "edits": [{"old": "Sample", "new": "Example"}]}


@pytest.fixture
def github(repo, monkeypatch):
    with hosting(repo, monkeypatch) as server:
        yield server


@slow
def test_from_a_note_to_a_draft_pull_request(page, cli, repo, github):
    agent = json.dumps("sh -c 'sed s/Sample/Example/ README.md > t; mv t README.md'")
    repo.write(".git/byway/config.toml", f"[execution]\nagent_command = {agent}\n")
    cli.add("Rename the <b>sample</b>", context={"related_files": ["README.md"]})
    repo.write("README.md", "# Sample\n\nWork of my own.\n")
    page.reload()
    button(page, "Build").click()
    button(page, "Commit…").click(timeout=90_000)
    dialog = page.locator("#publish")
    dialog.get_by_label("Pull request").check()
    expect(dialog).to_contain_text("which is public")
    expect(dialog.locator("pre").first).to_contain_text("Rename the <b>sample</b>")
    assert not accessibility_findings(page) and not github.pulls
    button(page, "Push and open it").click()
    expect(page.get_by_text("Opened as a draft pull request")).to_be_visible()
    (pull,) = github.pulls
    expect(page.get_by_role("link", name=pull["url"])).to_be_visible()
    assert pull["draft"]
    assert github.remote.git("show", f"{pull['headRefName']}:README.md") == "# Example"
    assert repo.read("README.md") == "# Sample\n\nWork of my own.\n"


@slow
def test_a_refused_commit_is_retried_and_undone(page, cli, repo):
    hook = repo.write(".git/hooks/pre-commit", "#!/bin/sh\necho lint says no; exit 1\n")
    hook.chmod(0o755)
    cli.add("Rename the sample", action=EDIT)
    page.reload()
    expect(button(page, "Commit…")).to_be_visible()
    page.keyboard.press("p")
    button(page.locator("#publish"), "Commit").click()
    expect(page.get_by_text("Nothing was committed").first).to_be_visible()
    expect(page.locator(".output pre")).to_contain_text("lint says no")
    hook.unlink()
    button(page, "Retry…").click()
    button(page.locator("#publish"), "Commit").click()
    expect(page.get_by_text("Committed on main")).to_be_visible()
    assert repo.git("log", "-1", "--format=%s") == "Rename the sample"
    button(page, "Undo").click()
    expect(page.get_by_text("The commit was taken back")).to_be_visible()
    assert repo.git("log", "--format=%s") == "Begin"


@slow
def test_a_selection_goes_on_one_branch(page, cli, repo):
    cli.add("Rename the sample", action=EDIT)
    cli.add("Add a licence", action={"type": "create-file", "file_path": "COPYING", "content": "x"})
    page.reload()
    page.keyboard.press("X")
    page.keyboard.press("p")
    page.get_by_label("New branch").check()
    page.get_by_label("Branch name").fill("tidy")
    button(page, "Make the branch").click()
    expect(page.get_by_text("Committed 2 items on tidy.")).to_be_visible()
    assert repo.git("rev-list", "--count", "main..tidy") == "2"


@slow
def test_a_private_item_needs_a_tick_of_its_own(page, cli, github):
    cli.add("Call it", action={"command": "deploy --token ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"})
    page.reload()
    button(page, "Issue…").click()
    button(page, "Open the issue").click()
    page.get_by_label("It is private").check()
    assert not github.issues
    button(page, "Open the issue").click()
    expect(page.get_by_text("Opened as an issue")).to_be_visible()
    assert len(github.issues) == 1


def test_the_api_commits_what_it_previewed(served, cli, repo):
    body = {"ids": [cli.add(action=EDIT)["suggestion_id"]], "to": "commit"}

    def post(path="", headers=None, **more):
        return served.api.post(f"/api/publish{path}", json=body | more, headers=headers)

    assert post(headers={"Byway-Actor": "qa"}).status_code == 403
    stale = post("/preview").json()["digest"]
    repo.git("switch", "-qc", "other")
    assert post(expect=stale).json()["error"]["code"] == "content_changed"
    (record,) = post(expect=post("/preview").json()["digest"]).json()
    assert record["execution"]["published"]["commit"] == repo.git("rev-parse", "other")
