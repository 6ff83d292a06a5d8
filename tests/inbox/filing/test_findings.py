"""A source's work is in its own name, not in that of the person who started it."""

from byway import Inbox

FINDING = {"title": "Round the total", "description": "It has fractions.", "snooze_key": "k"}


def test_the_history_names_the_source(cli, repo):
    with Inbox(repo.root) as inbox:
        [item] = inbox.sync("linter", [FINDING])
        for findings in ([FINDING | {"title": "Round the sum"}], [], [FINDING]):
            inbox.sync("linter", findings)
    card = cli("show", item["suggestion_id"]).stdout
    for event in ("created by linter", "updated by linter", "pending by linter"):
        assert event in card
    assert "by user" not in card
