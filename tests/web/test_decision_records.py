"""The list of decisions, and the page of a record."""

import pytest

from byway.decisions import confirmation, engine
from byway.web.documents import rendered
from tests.decisions import sample, teams
from tests.decisions.sample import SLUG
from tests.support.web import accessibility_findings

LONG = "It is simple, " + "and it stays simple, " * 40 + "to the very end."


def test_a_records_markup_stays_text_and_loads_nothing():
    text = (
        "# Title\n\n<script>alert(1)</script>\n\n## Why <!-- optional -->\n\n"
        "[a](javascript:alert(1)) [b](//example.invalid) [c](2-c.md#x) <b onclick=x>d</b> "
        "![e](https://example.invalid/e.png) &#x202E;\n"
    )
    html = rendered(text, "adr", {"adr/2-c.md": "/decisions/2-c"})
    assert html.count("href=") == 1 and '<a href="/decisions/2-c">c</a>' in html
    assert "&lt;script&gt;" in html and "[Picture: e]" in html
    assert not any(each in html for each in ("<b ", "<img", "optional", "Title", "\u202e"))


@pytest.mark.slow
@pytest.mark.parametrize("team", [False, True])
def test_the_list_leads_to_the_whole_record(desk, repo, page, served, team):
    expect = pytest.importorskip("playwright.sync_api").expect
    if team:
        teams.lay_out(repo, "madr")
    sample.stock(desk)
    sample.Driver(desk).reach("deliberation", defence=sample.defence(why=LONG))
    confirmation.confirm(desk, SLUG, override="LFU", reason="The team knows it.")
    engine.start(desk, "Which log format?")

    page.set_viewport_size({"width": 360, "height": 800})
    page.get_by_role("link", name="Decisions", exact=True).click()
    expect(page.locator("section", has_text="Under way")).to_contain_text("Which log format?")
    findings = accessibility_findings(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_label("Words in a decision").fill("eviction tile")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Under way")).to_be_hidden()
    page.get_by_role("link", name=sample.PROBLEM).click()
    for text in (LONG, "The team knows it.", "Override", "FIFO", "It fits the stack less well."):
        expect(page.locator("article")).to_contain_text(text)
    expect(page.locator("details[open] table").last).to_contain_text("56")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert findings + accessibility_findings(page) == []
