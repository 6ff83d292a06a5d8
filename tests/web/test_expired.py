"""The note about expired items, in a real browser."""

import time

import pytest

from byway.core.clock import DAY
from byway.runtime import upkeep
from tests.support.web import accessibility_findings, button

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.slow


def test_an_expired_item_is_brought_back_from_the_note_and_the_rest_dismissed(page, cli, desk):
    kept = cli.add("Tidy the imports")["suggestion_id"]
    cli.add("Rename the sample")
    cli("list")
    desk.now = lambda: time.time() + 4 * DAY
    upkeep.run(desk)
    page.reload()
    note = page.locator("#expired")
    expect(note).to_contain_text("2 items expired")
    assert not accessibility_findings(page)
    note.get_by_role("link", name="Tidy the imports").click()
    button(page, "Reopen").click()
    expect(note).to_contain_text("1 item expired")
    assert cli.show(kept)["status"] == "pending"
    button(page, "Dismiss").click()
    expect(note).to_be_hidden()
