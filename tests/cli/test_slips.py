"""Slips at the command line do no harm, and the reply shows the way."""

import pytest

MISFIT = {"file_path": "README.md", "edits": [{"old": "Not there", "new": "Anything"}]}


@pytest.mark.parametrize("verb", ["accept", "reject", "defer"])
def test_unquoted_text_decides_nothing(cli, verb):
    meant, other = (cli.add(title)["suggestion_id"] for title in ("The one", "Another one"))
    refused = cli(verb, meant, "will", other[4:8], "later", expect=2)
    assert "'will' is not an id" in refused.stderr
    assert [item["status"] for item in cli.everything()] == ["pending", "pending"]
    assert len(cli(verb, meant, other[4:10], "sug-gone", "--json", expect=1).json) == 2


def test_a_span_of_two_words_is_not_taken_for_ids(cli):
    item = cli.add()["suggestion_id"]
    two, one = (cli("snooze", item, *when, "--json").json for when in (["2", "days"], ["2d"]))
    assert two["user_response"]["defer_until"][:10] == one["user_response"]["defer_until"][:10]


@pytest.mark.parametrize(("verb", "flag"), [("accept", "--reason"), ("reject", "--notes")])
def test_either_word_gives_the_note(cli, verb, flag):
    decided = cli(verb, cli.add()["suggestion_id"], flag, "Because", "--json").json
    assert decided["user_response"]["notes"] == "Because"


def test_export_replaces_only_an_export(cli, repo):
    cli.add()
    assert "not an earlier export" in cli("export", "README.md", expect=1).stderr
    assert repo.read("README.md") == "# Sample\n"
    repo.write("out.jsonl", "")
    cli("export", "out.jsonl")
    cli.add("A second one")
    cli("export", "out.jsonl")
    assert "A second one" in repo.read("out.jsonl")


def test_an_author_hears_at_once_that_an_edit_does_not_fit(cli):
    assert "does not apply" in cli.add(action=MISFIT)["metadata"]["stale"]
    flags = ["--description", "It needs changing.", "--file", "README.md", "--new", "Example"]
    assert "Warning:" in cli("add", "--title", "A misfit", *flags, "--old", "Nope").stdout
    assert "Warning:" not in cli("add", "--title", "A good fit", *flags, "--old", "Sample").stdout
    first = cli.add("Comes first")["suggestion_id"]
    later = cli.add("Comes later", action=MISFIT, context={"prerequisites": [first]})
    assert "stale" not in later["metadata"]


def test_an_answer_is_read_back_and_undo_points_to_amending_it(cli):
    item = cli("ask", "Which?", "--option", "Red", "--option", "Blue", "--json").json
    assert "The agent hears: Blue" in cli("answer", item["suggestion_id"], "2").stdout
    assert "byway answer" in cli("undo", item["suggestion_id"], expect=1).stderr


def test_an_undo_names_the_command_that_brings_the_item_back(cli, repo):
    edit = {"file_path": "README.md", "edits": [{"old": "Sample", "new": "Example"}]}
    item = cli.add(action=edit)["suggestion_id"]
    cli("accept", item)
    cli(*cli("undo", item).stdout.partition(": byway ")[2].split())
    cli("accept", item)
    assert repo.read("README.md") == "# Example\n"


def test_a_misplaced_option_is_shown_its_place(cli):
    assert "--as goes before" in cli("list", "--as", "bot", expect=2).stderr
    assert "--json goes after" in cli("--json", expect=2).stderr


def test_statuses_go_by_the_words_of_the_commands_too(cli):
    cli("snooze", cli.add()["suggestion_id"])
    assert len(cli("list", "--status", "snoozed,done", "--json").json) == 1


def test_asking_for_the_status_of_decisions_starts_none(cli, repo):
    assert cli("decide", "status", "--json").json == []
    assert not (repo.root / ".decisions").exists()
