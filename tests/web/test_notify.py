"""The browser's own notifications, and the count in the tab's title."""

import pytest

from tests.support.web import accessibility_findings, button

# Playwright keeps every page focused, and cannot see the desktop.
WATCH = """() => {
  window.raised = [];
  window.focused = true;
  document.hasFocus = () => window.focused;
  window.Notification = class extends Notification {
    constructor(title, options) { super(title, options); raised.push([this.title, this.body]); }
  };
}"""


def test_the_feed_words_a_notice_only_for_news_and_only_when_asked(served, cli):
    def feed(**query):
        return served.api.get("/api/changes", params=query).json()

    cli.add()
    assert "notice" not in feed(notice=True)
    item = cli("ask", "Which port?", "--json").json["suggestion_id"]
    assert feed(notice=True)["notice"]["body"] == f"Question: Which port? ({item})"
    assert "notice" not in feed() | feed(notice=True, after=feed()["last"])


@pytest.mark.slow
def test_a_question_raises_one_notification_while_the_person_looks_elsewhere(page, cli):
    from playwright.sync_api import expect

    page.context.grant_permissions(["notifications"])
    page.evaluate(WATCH)
    bell = button(page, "Notify me in this browser")
    bell.click()
    expect(bell).to_have_attribute("aria-pressed", "true")
    cli("ask", "Seen at once?")
    expect(page).to_have_title("(1) Inbox · Byway")
    assert accessibility_findings(page) == []

    page.evaluate("window.focused = false")
    asked = []
    for count, question in enumerate(["Which port?", "Which host?"], 1):
        cli.add(f"No news {count}")
        item = cli("ask", question, "--json").json["suggestion_id"]
        asked.append(["project: 1 item needs you", f"Question: {question} ({item})"])
        page.wait_for_function(f"() => raised.length >= {count}")
    assert page.evaluate("raised") == asked
    expect(page).to_have_title("(5) Inbox · Byway")
