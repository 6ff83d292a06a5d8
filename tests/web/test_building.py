"""From a note to an applied change in a real browser. The agent is a shell command."""

import pytest

from tests.support.adviser import shell_agent
from tests.support.waiting import wait_until
from tests.support.web import button

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.slow
SOON = {"timeout": 60_000}


@pytest.fixture(autouse=True)
def gate(tmp_path, monkeypatch):
    """The agent waits for this file, then does what the reviewer last asked for."""
    gate = tmp_path / "gate"
    script = f"""echo 'Reading <b>it</b>'; until [ -e {gate} ]; do sleep 0.1; done
        case "$0" in *Shout*) echo HELLO > README.md;; *) echo Hello > README.md;; esac"""
    for name, value in (shell_agent(script) | {"BYWAY_VERIFY": "grep -qi hello README.md"}).items():
        monkeypatch.setenv(name, value)
    yield gate
    gate.touch()


def test_build_stop_build_revise_and_apply(cli, repo, page, gate):
    cli.add("Greet the reader")
    page.reload()
    card = page.locator(".item")
    expect(button(page, "Build")).to_be_visible()
    page.keyboard.press("b")
    expect(card.locator(".output pre")).to_contain_text("Reading <b>it</b>", **SOON)
    expect(card.locator(".progress")).to_contain_text("Being built by sh")
    page.keyboard.press("c")
    expect(card).to_contain_text("The build was stopped", **SOON)

    button(page, "Build").click()
    expect(card).to_have_attribute("data-status", "in-progress", **SOON)
    gate.touch()
    expect(card.locator(".effect ins")).to_have_text("Hello", **SOON)
    expect(card.locator(".notice.green")).to_contain_text("passed")
    assert repo.read("README.md") == "# Sample\n"

    page.keyboard.press("v")
    page.locator("dialog[open] input").fill("Shout it")
    page.locator("dialog[open] .primary").click()
    expect(card.locator(".effect ins")).to_have_text("HELLO", **SOON)
    page.keyboard.press("a")
    expect(card).to_contain_text("Applied to 1 file", **SOON)
    assert repo.read("README.md") == "HELLO\n"


def test_accepting_a_note_says_who_gets_it_and_offers_a_build(cli, page, gate):
    name = cli.add("Greet the reader")["suggestion_id"]
    page.reload()
    expect(button(page, "Build")).to_be_visible()
    page.keyboard.press("a")
    expect(page.locator(".toast")).to_contain_text("It is with")
    gate.touch()
    button(page, "Build it").click()
    expect(page.locator(".toast")).to_contain_text("Building", **SOON)
    assert "+Hello" in wait_until(lambda: cli.show(name)["action"].get("patch"))


def test_what_no_patch_carries_is_landed_and_undone(cli, repo, page):
    name, before = cli.add("Add a logo")["suggestion_id"], repo.git("rev-parse", "main")
    cli("do", name, env=shell_agent(r"echo Hello > README.md; printf '\0' > logo.bin"))
    page.reload()
    button(page, "Land on main").click()
    expect(page.locator(".item .notice.green").first).to_contain_text("Landed on main", **SOON)
    assert repo.read("logo.bin") == "\0"
    page.locator(".item [data-do=undo]").click()
    expect(page.locator(".item")).to_contain_text("The commit was taken back", **SOON)
    assert (repo.git("rev-parse", "main"), repo.git("status", "--porcelain")) == (before, "")
