"""What a card, a search and the list of mutes say, on the page and in the terminal."""

import contextlib
import re

import pytest

from byway.project.project import Project
from byway.store.migrations import v5_search
from byway.store.opening import open_driver
from tests.support.hook_driver import Agent


def test_an_applied_delete_shows_what_was_deleted(served, cli, repo):
    repo.write("old.txt", "the last copy\n")
    action = {"type": "delete-file", "file_path": "old.txt"}
    item = cli.add(action=action)["suggestion_id"]
    cli("accept", item)
    card = served.api.get(f"/parts/items/{item}").text
    assert not (repo.root / "old.txt").exists()
    assert "the last copy" in card and "−1" in card
    assert "-the last copy" in cli("show", item).stdout


def test_the_history_says_who_refiled_and_why_it_was_absorbed(served, cli):
    item = cli.add("Sort the imports", by="claude")["suggestion_id"]
    cli("reject", item)
    cli.add("Sort the imports", by="claude")
    card = re.sub("<.*?>", "", served.api.get(f"/parts/items/{item}").text)
    for text in (card, cli("show", item).stdout):
        assert re.search(r"(?s)iled again by claude.*Absorbed, because it was\s+rejected\.", text)


def test_search_finds_commands_and_reasons_and_ids_only_by_their_start(served, cli):
    item = cli.add("Tidy up", action={"command": "make distclean"})["suggestion_id"]
    cli("reject", item, "--reason", "Wipes the vendored tree.")

    def matches(text):
        return served.api.get("/api/suggestions", params={"q": text, "status": "all"}).json()

    for text in ("distclean", "VENDORED tidy", item, item[:8], item[4:9]):
        assert matches(text)["total"] == 1, text
    for text in (item[6:], "sug-%", "sug-_"):
        assert matches(text)["total"] == 0, text


def test_each_muted_finding_keeps_its_own_name_when_another_is_lifted(served, cli, repo):
    repo.write("AGENTS.md", "".join(f"- Read [part {n}](docs/part{n}.md).\n" for n in range(5)))
    repo.commit()
    [card] = (r for r in served.api.post("/api/scan").json()["records"] if "5 " in r["title"])
    cli("mute", "add", card["suggestion_id"])
    served.api.post("/api/mutes/lift", json={"targets": card["metadata"]["finding_keys"][:1]})
    cli("scan")
    titles = sorted(mute["title"] for mute in served.api.get("/api/mutes").json())
    assert titles == [f"Broken link in AGENTS.md: docs/part{n}.md" for n in range(1, 5)]


@pytest.mark.parametrize("store", ["sqlite", pytest.param("team_url", marks=pytest.mark.slow)])
def test_items_from_an_older_store_become_searchable(cli, store, request, monkeypatch):
    if store != "sqlite":
        request.getfixturevalue(store)
    with monkeypatch.context() as older:
        older.setattr("byway.store.rows.searchable", lambda record: record["suggestion_id"])
        ids = [cli.add(f"Tidy {n}", action={"command": f"make x{n}y"}) for n in range(3)]
    monkeypatch.setattr(v5_search, "PAGE", 2)
    driver = open_driver(Project.find(cli.root), "")
    with contextlib.closing(driver), driver.transaction():
        v5_search.backfill(driver)
    for n, item in enumerate(record["suggestion_id"] for record in ids):
        [found] = cli("list", "--search", f"make x{n}y", "--json").json
        assert found["suggestion_id"] == item
        assert cli("list", "--search", item[6:], "--json").json == []


def both_cards(served, cli, item, *flags):
    page = re.sub("<.*?>", " ", served.api.get(f"/parts/items/{item}").text)
    return [" ".join(text.split()) for text in (page, cli("show", item, *flags).stdout)]


def test_a_card_leads_with_why_and_where_and_explains_its_rank_on_request(served, cli):
    item = cli.add(
        "Escape the search",
        type="security",
        effort={"complexity": "very-complex"},
        rationale={"why": "Anyone can read the table.", "benefits": ["Safety"]},
        context={"related_files": ["README.md:1"]},
        action={"file_path": "README.md", "edits": [{"old": "Sample", "new": "Escaped"}]},
    )["suggestion_id"]
    for text in both_cards(served, cli, item, "--why"):
        lead = text.index("Why Anyone can read the table. Where README.md:1 ")
        assert lead < min(text.index("Safety"), text.index("Escaped"))
        assert "earns P3, but a security item is at least P1." in text
    assert "confidence" not in cli("show", item).stdout
    cli("modify", item, "--priority", "P0")
    standing = cli.show(item)["standing"]
    assert (standing["blocking"], standing["level"]) == (True, "P0, as set by user.")
    assert all("Blocking" in text for text in both_cards(served, cli, item))


def test_a_questions_card_says_whether_its_asker_is_still_there(served, cli):
    agent = Agent(cli, "one")
    item = agent.ask()
    assert all("Its session goes on" in text for text in both_cards(served, cli, item))
    agent.event("SessionEnd")
    assert all("Its session has ended" in text for text in both_cards(served, cli, item))
