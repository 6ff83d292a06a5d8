"""An item from another worktree, on the page and over HTTP."""

import pytest

from tests.support.cli import Cli
from tests.support.web import button


def draft(new):
    action = {"file_path": "login.py", "edits": [{"old": "1", "new": new}]}
    return {"title": "Wait longer for a login", "action": action}


@pytest.fixture
def linked(repo, tmp_path):
    linked = repo.worktree(tmp_path / "login")
    linked.write("login.py", "TIMEOUT = 1\n")
    return linked


def test_a_revision_and_its_acceptance_there_over_http(served, linked):
    name = Cli(linked.root).add(**draft("30"))["suggestion_id"]
    path = f"/api/suggestions/{name}"
    old = served.api.get(f"{path}/preview").json()["there"]["digest"]
    served.api.post(f"{path}/revise", json={"text": "Use 10"}).raise_for_status()
    body = draft("10") | {"description": "One second is too short.", "revises": name}
    filed = served.api.post("/api/suggestions", json=body, headers={"Byway-Actor": "developer"})
    assert '"revised"' in filed.text
    assert served.api.post(f"{path}/accept", json={"there": True, "expect": old}).status_code == 409
    new = served.api.get(f"{path}/preview").json()["there"]["digest"]
    served.api.post(f"{path}/accept", json={"there": True, "expect": new}).raise_for_status()
    assert linked.read("login.py") == "TIMEOUT = 10\n"


@pytest.mark.slow
@pytest.mark.parametrize("fits_here", [False, True])
def test_one_key_sends_it_back_and_one_applies_it_there(page, repo, linked, fits_here):
    expect = pytest.importorskip("playwright.sync_api").expect
    if fits_here:
        repo.write("login.py", "# Logging in\nTIMEOUT = 1\n")
    name = Cli(linked.root).add(**draft("30"))["suggestion_id"]
    page.reload()
    expect(page.locator(".row .origin")).to_have_text("on login")
    expect(page.locator("#detail:not([inert]) #item-title")).to_be_visible()
    page.keyboard.press("v")
    page.get_by_label("What should change").fill("Use 10")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Waiting for its author")).to_be_visible()
    Cli(linked.root).add(**draft("10"), revises=name)
    button(page, "This item changed. Show it").click()
    expect(page.locator(".effect ins")).to_have_text("TIMEOUT = 10")
    expect(page.locator(".exchange")).to_contain_text("Use 10")
    expect(page.locator(".exchange ins")).to_have_text("adds 10")
    expect(button(page, "Apply Changes")).to_have_count(int(fits_here))
    page.keyboard.press("w")
    expect(page.get_by_text("not in this worktree")).to_be_visible()
    assert linked.read("login.py") == "TIMEOUT = 10\n"
    assert not fits_here or repo.read("login.py").endswith("= 1\n")
