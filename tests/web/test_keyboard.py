"""Working through the inbox by keyboard, in a real browser, while it changes."""

import random
import threading

import pytest

from byway import Inbox
from tests.support.web import button

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.slow
QUESTION = {"question": "Which store?", "options": ["SQLite", "Files"], "assumption": "Files"}
URGENT = {"type": "security", "impact": {"confidence": 1, "risk_level": "critical"}}


@pytest.fixture
def script(repo):
    with Inbox(repo.root, actor="script") as inbox:
        yield inbox


def drafts(word, count, **fields):
    return [
        {"title": f"{word} {n:02}", "description": f"The case for {word} {n}", **fields}
        for n in range(count)
    ]


def card(page):
    return page.locator("#detail:not([inert]) #item-title")


def toast(page, text):
    expect(page.locator(".toast")).to_contain_text(text)


def search(page, words, rows):
    page.keyboard.press("/")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(f"{words}\n")
    expect(page.locator(".row", has_text=words)).to_have_count(rows)
    expect(page.locator(".row")).to_have_count(rows)
    expect(page.locator(".row a:focus")).to_be_visible()
    expect(card(page)).to_contain_text(words)


def step(page, key):
    """Presses a key that leads to another card."""
    before = card(page).inner_text()
    page.keyboard.press(key)
    expect(page.locator("#item-title", has_text=before)).to_have_count(0)


def test_forty_mixed_items_end_as_chosen_while_a_script_works(page, cli, repo, script):
    questions = [
        draft | {"action": QUESTION | {"question": draft["title"]}}
        for draft in drafts("Question", 4)
    ]
    edits = [
        draft | {"action": {"file_path": f"new{n}.txt", "content": "made\n"}}
        for n, draft in enumerate(drafts("Creation", 3))
    ]
    script.add_many([*drafts("Chore", 28), *questions, *edits, *drafts("Wish", 5)])
    finished, others = threading.Event(), []

    def meddle():
        chance = random.Random(16)
        while not finished.wait(0.15):
            title = f"Noise {len(others)}"
            others.append(script.add(title=title, description=f"Just {title}", **URGENT))
            script.modify(chance.choice(others)["suggestion_id"], description=f"After {title}")

    meddler = threading.Thread(target=meddle)
    meddler.start()
    try:
        page.reload()
        keys, chosen = page.keyboard, {}
        search(page, "Question", 4)
        for key, answer in [("1", "SQLite"), ("2", "Files"), ("a", "Files"), ("t", "2")]:
            chosen[card(page).inner_text()] = ("completed", answer)
            if key == "t":
                keys.press("t")
                expect(page.get_by_label("Your answer")).to_be_focused()
                keys.type(answer)
            step(page, "Enter" if key == "t" else key)
        search(page, "Creation", 3)
        for left in (2, 1, 0):
            chosen[card(page).inner_text()] = ("completed", None)
            keys.press("a")
            expect(button(page, "Undo").first).to_be_visible()
            expect(page.get_by_text("Applied to 1 file")).to_be_visible()
            if left:
                step(page, "j")
        search(page, "Chore", 25)
        for place in range(28):
            if place >= 22:
                chosen[card(page).inner_text()] = ("rejected", None)
                keys.press("x")
            if place < 27:
                step(page, "j")
        search(page, "Wish", 5)
        chosen[card(page).inner_text()] = ("rejected", None)
        keys.type("xrNot now\n")
        toast(page, "Rejected 7 items.")
        expect(page.locator(".row")).to_have_count(4)
        keys.type("Xs\n")
        toast(page, "Snoozed 4 items.")
        search(page, "Chore", 22)
        keys.type("Xaa")
        toast(page, "Accepted 22 items.")
    finally:
        finished.set()
        meddler.join()
    rest = {"Chore": "accepted", "Wish": "deferred", "Noise": "pending"}
    records = cli.everything()
    assert len(records) == 40 + len(others) and len(others) > 5
    for record in records:
        wanted = chosen.get(record["title"]) or (rest[record["title"].split()[0]], None)
        assert (record["status"], record.get("user_response", {}).get("answer")) == wanted
    assert [repo.read(f"new{n}.txt") for n in range(3)] == ["made\n"] * 3


def test_the_place_is_kept_when_new_items_push_the_open_one_off_the_page(page, script):
    script.add_many(drafts("Idea", 6))
    titles = [record["title"] for record in script.list()]
    page.reload()
    step(page, "j")
    script.add_many(drafts("Alarm", 30, **URGENT))
    expect(page.locator("#news")).to_be_visible()
    step(page, "a")
    expect(page.locator("#pager")).to_contain_text("26–35")
    expect(card(page)).to_have_text(titles[2])
    step(page, "j")
    expect(card(page)).to_have_text(titles[3])


def test_u_takes_back_the_last_decision_and_not_the_next_cards(page, served, cli, script):
    names = [record["suggestion_id"] for record in script.add_many(drafts("Idea", 2))]
    cli("defer", *names)
    page.goto(f"{served.url}/items/{names[0]}?status=deferred")
    expect(card(page)).to_have_text("Idea 00")
    page.keyboard.press("r")
    step(page, "Enter")
    expect(card(page)).to_have_text("Idea 01")
    page.keyboard.press("u")
    toast(page, "Reopened 1 item")
    assert [cli.show(name)["status"] for name in names] == ["pending", "deferred"]


def test_a_bulk_accept_tells_where_each_went_and_can_be_taken_back(page, cli, script):
    script.add_many([*drafts("Pick a store", 1, action=QUESTION), *drafts("Pick one", 1)])
    script.add_many(drafts("Other", 1))
    page.reload()
    search(page, "Pick", 2)
    page.keyboard.press("X")
    search(page, "Other", 1)
    page.keyboard.type("aa", delay=120)
    toast(page, "Accepted 1 item. Nothing was applied: see the Accepted tab.")
    toast(page, "Answered 1 question as assumed: see the Closed tab.")
    page.keyboard.press("u")
    toast(page, "Reopened 2 items")
    assert [record["status"] for record in cli.everything()] == ["pending"] * 3


def test_the_snooze_dialog_names_what_it_would_mute(page, cli, script):
    worn = script.add_many(drafts("Idea", 2))[0]["suggestion_id"]
    for _ in range(2):
        cli("defer", worn)
        cli("reopen", worn)
    page.reload()
    page.keyboard.type("Xs")
    expect(page.locator("#snooze .mutes")).to_contain_text("mutes “Idea 00” for good")
    page.keyboard.press("Enter")
    toast(page, "Snoozed 1 item.\nMuted 1 item.")


def test_modify_saves_what_it_shows_of_a_question(page, cli, script):
    name = script.ask("Which store?", assume="Files", options=["SQLite", "Files"])["suggestion_id"]
    cli("modify", name, "--priority", "P0")
    page.reload()
    button(page, "Modify").click()
    dialog = page.locator("#modify")
    dialog.get_by_role("textbox", name="Question").fill("Which database?")
    dialog.get_by_label("Options").fill("SQLite\nPostgreSQL\n")
    dialog.get_by_label("Assumption").fill("SQLite")
    dialog.get_by_label("Type").select_option("documentation")
    button(page, "Save").click()
    expect(card(page)).to_have_text("Which database?")
    saved = cli.show(name)
    assert (saved["type"], saved["priority"]) == ("documentation", "P0")
    assert saved["action"]["options"] == ["SQLite", "PostgreSQL"]
    assert saved["action"]["assumption"] == "SQLite"


def test_a_search_that_a_live_update_overtakes_still_opens_what_it_found(page, script):
    script.add_many([*drafts("Chore", 1), *drafts("Alarm", 1, **URGENT)])
    page.reload()
    expect(card(page)).to_contain_text("Alarm")
    held = []
    page.route("**/parts/list?q=Chore", lambda route: held.append(route))
    page.keyboard.press("/")
    with page.expect_request("**/parts/list?q=Chore"):
        page.keyboard.insert_text("Chore")
        page.keyboard.press("Enter")
    with page.expect_request("**/parts/list?q=Chore"):
        script.add_many(drafts("Wish", 1))
    while len(held) < 2:
        page.wait_for_timeout(50)
    for route in held:  # it grows if the page asks again
        route.continue_()
        page.wait_for_timeout(300)
    expect(card(page)).to_contain_text("Chore")
