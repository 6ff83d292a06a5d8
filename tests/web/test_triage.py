"""Triage in a real browser."""

import json
import sys

import pytest

from tests.support.web import button

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.slow
EDIT = {"file_path": "README.md", "edits": [{"old": "Sample", "new": "Example"}]}
QUESTION = {"question": "Which store?", "options": ["SQLite", "Files"], "assumption": "Files"}


def opened(page, title):
    expect(page.locator("#detail:not([inert]) #item-title")).to_have_text(title)


def ranked(cli, *drafts):
    """Files the drafts so that they rank in the order given. Returns their ids."""
    return [
        cli.add(title, impact={"confidence": 1 - place / 100}, **fields)["suggestion_id"]
        for place, (title, fields) in enumerate(drafts)
    ]


def test_accept_a_diff_see_the_file_change_and_undo(page, cli, repo):
    cli.add("Rename the sample", action=EDIT)
    page.reload()
    expect(page.locator(".diff ins")).to_have_text("# Example")
    button(page, "Apply Changes").dblclick()
    expect(page.get_by_text("Applied to 1 file")).to_be_visible()
    assert repo.read("README.md") == "# Example\n"
    button(page, "Undo").click()
    expect(button(page, "Reopen")).to_be_visible()
    assert repo.read("README.md") == "# Sample\n"


def test_apply_refuses_a_changed_file_and_shows_the_new_preview(page, cli, repo):
    cli.add("Rename the sample", action=EDIT)
    page.reload()
    opened(page, "Rename the sample")
    repo.write("README.md", "# Sample project\n")
    button(page, "Apply Changes").click()
    expect(page.get_by_role("alert")).to_contain_text("nothing was done")
    expect(page.locator(".diff ins")).to_have_text("# Example project")
    assert repo.read("README.md") == "# Sample project\n"
    button(page, "Apply Changes").click()
    expect(button(page, "Undo")).to_be_visible()


def test_an_item_changed_by_its_author_is_not_swapped_under_the_reader(page, served, cli, repo):
    identifier = cli.add("Rename the sample", action=EDIT)["suggestion_id"]
    page.reload()
    opened(page, "Rename the sample")
    changes = {"action": {"edits": [{"old": "Sample", "new": "Surprise"}]}}
    served.api.post(f"/api/suggestions/{identifier}/modify", json={"changes": changes})
    expect(button(page, "This item changed. Show it")).to_be_visible()
    expect(page.locator(".diff ins")).to_have_text("# Example")
    page.keyboard.press("a")
    expect(page.locator(".diff ins")).to_have_text("# Surprise")
    assert repo.read("README.md") == "# Sample\n"


def test_answer_a_question_with_an_option(page, cli):
    identifier = cli.add("Which store?", action=QUESTION)["suggestion_id"]
    page.reload()
    button(page, "SQLite").click()
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    response = cli.show(identifier)["user_response"]
    assert (response["answer"], response["assumption_held"]) == ("SQLite", False)


def test_a_command_shows_its_output_while_it_runs(page, cli, repo):
    script = "import os, time\nprint('<b>begun', flush=True)\n"
    repo.write("slow.py", script + "while not os.path.exists('go'): time.sleep(0.05)\nexit(3)")
    command = f'"{sys.executable}" slow.py'
    cli.add("Run the slow job", action={"command": command})
    page.reload()
    button(page, "Run Command").click()
    expect(page.locator("#confirm .command")).to_have_text(command)
    button(page, "Run it").click()
    try:
        expect(page.locator(".output pre")).to_have_text("<b>begun")
        expect(page.locator(".progress")).to_be_visible()
    finally:
        repo.write("go", "")
    expect(page.locator(".notice.red", has_text="status 3")).to_be_visible()
    expect(button(page, "Retry")).to_be_enabled()


def test_an_item_filed_by_cli_appears_in_an_empty_inbox(page, cli):
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    cli.start(
        "add", "--title", "From a terminal", "--description", "Filed elsewhere."
    ).communicate()
    opened(page, "From a terminal")
    expect(page).to_have_title("(1) Inbox · Byway")


def test_live_changes_disturb_neither_typing_nor_the_card_under_the_cursor(page, cli):
    ids = ranked(cli, ("Which store?", {"action": QUESTION}), ("Goes away", {}), ("Stays put", {}))
    page.goto(f"{page.url}items/{ids[0]}")
    box, row = page.get_by_label("Your answer"), page.locator(".row", has_text="Stays put")
    box.fill("Half a thou")
    row.hover()
    place = row.bounding_box()
    cli.add("Urgent news", type="security", impact={"confidence": 1, "risk_level": "critical"})
    cli("reject", ids[1])
    expect(page.locator(".row", has_text="Urgent news")).to_be_visible()
    expect(page.locator(".row", has_text="Goes away")).to_have_attribute("data-gone", "Rejected")
    assert row.bounding_box() == place
    page.keyboard.type("ght")
    expect(box).to_have_value("Half a thought")
    button(page, "1 new: sort in").click()
    expect(page.locator(".row .title")).to_have_text(["Urgent news", "Which store?", "Stays put"])
    expect(box).to_have_value("Half a thought")


def test_triage_by_keyboard_alone(page, cli, repo):
    ids = ranked(
        cli,
        ("Which store?", {"action": QUESTION}),
        ("What name?", {"action": {"question": "What name?"}}),
        ("Rename the sample", {"action": EDIT}),
        ("Rewrite it in assembly", {}),
        ("Sort the imports", {}),
        ("Drop the banner", {}),
    )
    page.reload()
    keys = page.keyboard
    opened(page, "Which store?")
    keys.press("2")
    opened(page, "What name?")
    keys.press("t")
    keys.type("Byway, as a road\n")
    opened(page, "Rename the sample")
    keys.press("a")
    expect(button(page.locator("#detail"), "Undo")).to_be_visible()  # not the last answer's toast
    assert repo.read("README.md") == "# Example\n"
    keys.type("jr")  # before the next card has loaded
    expect(page.get_by_label("Reason")).to_be_focused()
    keys.type("a waste\n")
    opened(page, "Sort the imports")
    keys.press("s")
    keys.press("ArrowRight")
    keys.press("Enter")
    opened(page, "Drop the banner")
    keys.press("r")
    keys.press("Enter")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    keys.press("u")
    opened(page, "Drop the banner")
    records = [cli.show(identifier) for identifier in ids]
    statuses = [*["completed"] * 3, "rejected", "deferred", "pending"]
    assert [record["status"] for record in records] == statuses
    assert [r["user_response"]["answer"] for r in records[:2]] == ["Files", "Byway, as a road"]
    assert records[3]["user_response"]["notes"] == "a waste"
    keys.type("ga")
    expect(page.get_by_role("heading", name="Analytics")).to_be_visible()


def test_search_filter_page_and_decide_in_bulk(page, cli):
    drafts = [
        {"title": f"Idea {n:02} {'odd' if n % 2 else 'even'}", "description": f"Reason number {n}"}
        for n in range(30)
    ]
    cli("add", "-", input=json.dumps(drafts))
    page.reload()
    button(page, "Next page").click()
    expect(page.locator(".row")).to_have_count(5)
    page.get_by_role("searchbox").fill("odd")
    expect(page.locator(".row")).to_have_count(15)
    page.reload()
    page.locator(".row input").first.check()
    page.get_by_label("Select the whole page").check()
    page.locator("#bulk").get_by_text("Reject").click()
    page.keyboard.type("Odd ones\n")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    rejected = cli("list", "--status", "rejected", "--json").json
    assert [record["user_response"]["notes"] for record in rejected] == ["Odd ones"] * 15
    button(page, "Clear the filters").click()
    expect(page.locator(".row")).to_have_count(15)
    page.locator("#filters").get_by_label("Type").select_option("security")
    expect(page.locator(".row")).to_have_count(0)
    expect(page.locator("#pulse")).to_contain_text("Acceptance rate 0%")


def test_modify_the_change_and_keep_what_was_typed_when_refused(page, cli, repo):
    identifier = cli.add("Rename the sample", action=EDIT)["suggestion_id"]
    page.reload()
    button(page, "Modify").click()
    page.get_by_label("With").fill("Specimen")
    page.get_by_label("Title").fill("a      ")
    button(page, "Save").click()
    expect(page.locator("#modify [role=alert]")).to_contain_text("title")
    page.get_by_label("Title").fill("Call it a specimen")
    button(page, "Save").click()
    expect(page.locator(".diff ins")).to_have_text("# Specimen")
    assert cli.show(identifier)["title"] == "Call it a specimen"


def test_only_rows_that_reach_the_screen_start_their_expiry_clock(page, cli):
    drafts = [{"title": f"Idea {n:02}", "description": f"Reason number {n}"} for n in range(20)]
    cli("add", "-", input=json.dumps(drafts))
    with page.expect_response("**/api/shown"):
        page.reload()
    first, last = (page.locator(".row").nth(n).get_attribute("data-id") for n in (0, -1))
    assert "shown_at" in cli.show(first)["metadata"]
    assert "shown_at" not in cli.show(last)["metadata"]


def test_at_phone_width_a_card_is_a_screen_of_its_own(page, cli):
    cli.add("Rename the sample", action=EDIT)
    page.set_viewport_size({"width": 360, "height": 700})
    page.reload()
    page.get_by_role("link", name="Rename the sample").click()
    expect(button(page, "Apply Changes")).to_be_in_viewport(ratio=1)
    expect(page.locator("#queue")).to_be_hidden()
    page.go_back()
    expect(page.locator(".row")).to_be_visible()


def test_a_held_enter_does_not_confirm_and_a_flood_of_output_can_be_stopped(page, cli, repo):
    repo.write(
        "wait.py", "import time\nfor _ in range(5000): print('y\\n' * 9999); time.sleep(0.01)"
    )
    cli.add("Start the server", action={"command": f'"{sys.executable}" wait.py'})
    page.reload()
    button(page, "Run Command").focus()
    page.keyboard.down("Enter")
    expect(button(page, "Run it")).to_be_focused()
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    assert button(page, "Run it").is_visible()
    page.keyboard.press("Enter")
    expect(page.locator(".output")).to_be_visible()
    button(page, "Stop").click()
    expect(page.locator(".notice", has_text="interrupted")).to_be_visible()
    expect(button(page, "Retry")).to_be_enabled()


def test_the_keys_move_on_from_one_page_to_the_next(page, served, cli):
    drafts = [{"title": f"Idea {n:02}", "description": f"Reason number {n}"} for n in range(26)]
    cli("add", "-", input=json.dumps(drafts))
    last, beyond = cli("list", "--offset", 24, "--json").json
    page.goto(f"{served.url}/items/{last['suggestion_id']}")
    opened(page, last["title"])
    page.keyboard.press("j")
    opened(page, beyond["title"])
    page.keyboard.press("k")
    opened(page, last["title"])


def test_a_selection_offers_only_what_can_be_done_with_it(page, served, cli):
    cli("accept", cli.add("Think it over")["suggestion_id"])
    cli("reject", cli.add("Leave it be")["suggestion_id"])
    for status, offered in (("accepted", ["Reject", "Reopen"]), ("rejected", ["Reopen"])):
        page.goto(f"{served.url}/?status={status}")
        page.locator(".row input").check()
        expect(page.locator("#bulk button:visible")).to_have_text(offered)


def test_direction_marks_in_a_refusal_are_spelled_out(page):
    script = "import('/static/ui.js').then((ui) => ui.showError(Error('a\\u202eb')))"
    page.evaluate(script)
    expect(page.locator(".toast .text")).to_have_text("a\\u202eb")
