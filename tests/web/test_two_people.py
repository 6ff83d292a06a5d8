"""Two people on one item, in real browsers: the slower one never overwrites unasked."""

import pytest

from byway.core.actors import PERSON
from tests.support.web import Served, button

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.slow
QUESTION = {"question": "Keep the old table?", "options": ["Yes", "No", "Later"]}
RENAME = {"old": "Sample", "new": "Example"}


@pytest.fixture
def ada(browser, repo):
    """Another person's page, on the same store."""
    with Served(repo.root, PERSON._replace(name="ada")) as served, browser.new_context() as context:
        page = context.new_page()
        page.goto(served.login_link())
        expect(page.locator("#list")).to_be_visible()
        page.base = served.url
        yield page


@pytest.fixture
def both(page, served, ada):
    def open_for_both(record):
        for each, base in ((page, served.url), (ada, ada.base)):
            each.goto(f"{base}/items/{record['suggestion_id']}")
            expect(each.locator("#detail:not([inert]) #item-title")).to_be_visible()
        return record["suggestion_id"]

    return open_for_both


def told(page, text):
    expect(page.locator("[role=alert]:visible")).to_contain_text(text)


def press(page, key, toast):
    page.keyboard.press(key)
    expect(page.locator(".toast")).to_contain_text(toast)


def test_a_rejection_waits_until_the_acceptance_is_seen(page, ada, both, cli):
    name = both(cli.add())
    page.keyboard.type("rToo costly")
    press(ada, "a", "Accepted")
    page.keyboard.press("Enter")
    told(page, "ada accepted it")
    expect(page.get_by_label("Reason")).to_have_value("Too costly")
    assert cli.show(name)["status"] == "accepted"
    press(page, "Enter", "Rejected")
    assert cli.show(name)["user_response"]["notes"] == "Too costly"


def test_a_snooze_does_not_replace_another(page, ada, both, cli):
    name = both(cli.add())
    page.keyboard.press("s")
    ada.keyboard.press("s")
    press(ada, "Enter", "Snoozed")
    page.keyboard.press("Enter")
    told(page, "ada snoozed it")
    assert cli.show(name)["user_response"]["responded_by"] == "ada"


def test_an_acceptance_does_not_follow_a_snooze_unseen(page, ada, both, cli):
    name = both(cli.add())
    ada.keyboard.press("s")
    press(ada, "Enter", "Snoozed")
    page.keyboard.press("a")
    told(page, "ada snoozed it")
    assert cli.show(name)["status"] == "deferred"


def test_an_answer_is_kept_in_its_box_and_amending_is_deliberate(page, ada, both, cli):
    name = both(cli.add(action=QUESTION))
    page.get_by_label("Your answer").fill("3")
    press(ada, "1", "Answered")
    page.keyboard.press("Enter")
    told(page, "ada answered it: Yes")
    page.reload()
    expect(page.get_by_label("Your answer")).to_have_value("3")
    page.keyboard.press("2")
    assert cli.show(name)["user_response"]["answer"] == "Yes"
    page.keyboard.press("t")
    expect(page.get_by_label("Your answer")).to_be_focused()
    press(page, "Enter", "Answered")
    answers = [entry["details"].get("answer") for entry in cli.show(name)["audit_trail"]]
    assert list(filter(None, answers)) == ["Yes", "3"]


def test_an_option_does_not_answer_a_refiled_question(page, both, cli):
    name = both(cli.add("Keep the old table?", action=QUESTION, snooze_key="table"))
    asked = "Drop the old table now?"
    cli.add(asked, action=QUESTION | {"question": asked}, snooze_key="table")
    page.keyboard.press("1")
    told(page, "developer changed its title")
    expect(page.locator("#item-title")).to_have_text(asked)
    assert cli.show(name)["status"] == "pending"


def test_done_and_taking_back_each_wait_for_a_modification(page, ada, both, cli):
    record = cli.add()
    cli("accept", record["suggestion_id"])
    name = both(record)
    for key, title in (("d", "Quite another job"), ("u", "Yet another job")):
        ada.keyboard.press("m")
        ada.get_by_label("Title").fill(title)
        button(ada, "Save").click()
        expect(ada.locator("#detail:not([inert]) #item-title")).to_have_text(title)
        page.keyboard.press(key)
        told(page, f"ada changed its title.\nIt now reads: {title}")
        assert cli.show(name)["status"] == "accepted"


def test_undo_does_not_take_back_a_later_decision(page, both, cli):
    name = both(cli.add())
    press(page, "a", "Accepted")
    cli("reject", name, "-m", "Not after all")
    press(page, "u", "rejected it: Not after all")
    assert cli.show(name)["status"] == "rejected"


def test_modify_lays_what_was_typed_over_the_new_version(page, both, cli, repo):
    repo.write("NOTES.md", "old\n")
    action = {"file_path": "README.md", "edits": [RENAME]}
    name = both(cli.add(action=action, snooze_key="rename"))
    page.keyboard.press("m")
    page.get_by_label("With").fill("Specimen")
    second = {"file_path": "NOTES.md", "old": "old", "new": "new"}
    cli.add(action=action | {"edits": [second, RENAME]}, snooze_key="rename")
    button(page, "Save").click()
    told(page, "developer changed its action")
    assert [edit["new"] for edit in cli.show(name)["action"]["edits"]] == ["new", "Example"]
    button(page, "Save").click()
    expect(page.locator("#modify")).to_be_hidden()
    assert [edit["new"] for edit in cli.show(name)["action"]["edits"]] == ["new", "Specimen"]


@pytest.mark.parametrize("key", ["a", "r", "s"])
def test_a_bulk_decision_leaves_out_and_names_what_changed(page, ada, both, cli, key):
    plain = cli.add("Left alone")["suggestion_id"]
    refiled = cli.add("Refiled job", action={"command": "true"}, snooze_key="job")["suggestion_id"]
    taken = both(cli.add("Taken by Ada"))
    page.keyboard.press("X")
    press(ada, "a", "Accepted")
    cli.add("Refiled job", action={"command": "false"}, snooze_key="job")
    expect(page.locator(".row", has_text="Taken by")).to_have_attribute("data-gone", "Accepted")
    page.keyboard.type(key if key == "a" else f"{key}\n")
    for words in (" 1 item.", "“Taken by Ada”", "ada accepted it", "“Refiled job”", "its action"):
        expect(page.locator(".toast")).to_contain_text(words)
    decided = {"a": "accepted", "r": "rejected", "s": "deferred"}[key]
    statuses = [cli.show(name)["status"] for name in (plain, refiled, taken)]
    assert statuses == [decided, "pending", "accepted"]
