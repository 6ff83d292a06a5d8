"""What a card, a search and the list of mutes say, on the page and in the terminal."""

import re


def test_an_applied_delete_shows_what_was_deleted(served, cli, repo):
    repo.write("old.txt", "the last copy\n")
    action = {"type": "edit-file", "file_path": "old.txt", "delete": True}
    item = cli.add(action=action)["suggestion_id"]
    cli("accept", item)
    card = served.api.get(f"/parts/items/{item}").text
    assert not (repo.root / "old.txt").exists()
    assert "the last copy" in card and "−1" in card


def test_the_history_says_who_refiled_and_why_it_was_absorbed(served, cli):
    item = cli.add("Sort the imports", by="claude")["suggestion_id"]
    cli("reject", item)
    cli.add("Sort the imports", by="claude")
    card = re.sub("<.*?>", "", served.api.get(f"/parts/items/{item}").text)
    for text in (card, cli("show", item).stdout):
        assert re.search(r"(?s)iled again by claude.*Absorbed, because it was\s+rejected", text)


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
