"""`byway suggest` from the command line: proposing, judging, ranking and storing."""

import json
import re
import shutil
from pathlib import Path

import pytest

from byway.shortlist.atoms import atom_files
from tests.support.adviser import CARD_READER, PLAN, PRICE_LIST, Adviser, idea, scores, task, vote
from tests.support.model_server import Failure
from tests.support.repo import Repo


def titles(report):
    return [item.get("title") or item["description"] for item in report["items"]]


def left_out(report):
    return {entry["title"]: entry["kind"] for entry in report["left_out"]}


def test_each_axis_is_a_median_and_the_composite_their_mean(cli, adviser):
    adviser.judges("Round the total", scores(1, 5, 2, 4), scores(5, 5, 3, 1), scores(4, 1, 5, 4))
    report = cli("suggest", "--json").json
    best = report["items"][0]
    assert best["scores"] == {"feasibility": 4, "fit": 5, "leverage": 3, "reversibility": 4}
    assert (best["composite"], report["dropped"], report["discriminating"]) == (4, 0, True)
    assert report["usage"]["calls"] == len(adviser.server.requests) == 7
    assert atom_files.read(Path(best["path"])).data == {
        "id": "sugg-project-round-the-total",
        "type": "suggestion",
        "mode": "small",
        "status": "proposed",
        "project": "project",
        "title": "Round the total",
        "anchor": "src/cart.py",
        "scores": best["scores"],
        "composite": 4,
        "provenance": ["byway-suggest:endpoint (scripted)"],
    }


def test_ties_go_by_title_and_equal_scores_are_flagged(cli, adviser):
    adviser.ideas = [idea("Zip the logs"), idea("add a log"), idea("Mend the log")]
    report = cli("suggest", "--big", "--json").json
    assert titles(report) == ["add a log", "Mend the log", "Zip the logs"]
    assert report["discriminating"] is False
    assert "NOT discriminating" in cli("suggest", "--big").stdout


def test_judges_see_one_idea_and_no_other_verdict(cli, adviser):
    cli("suggest")
    for request in adviser.server.requests[1:]:
        assert ("Round the total" in request.text) != ("Name the tax rate" in request.text)
        assert "Weighed." not in request.text


@pytest.mark.parametrize("bad", ["Fine by me.", scores(6), scores(0), scores(True), {"fit": 3}])
def test_an_idea_short_of_verdicts_is_dropped(cli, adviser, bad):
    adviser.judges("Round the total", scores(5), scores(5), bad)
    report = cli("suggest", "--json", env={"BYWAY_MODELS_RETRIES": "0"}).json
    assert (titles(report), report["dropped"]) == (["Name the tax rate"], 1)


def test_only_anchors_that_exist_get_through(cli, adviser, shop):
    shop.write(".gitignore", "build/\n")
    shop.write("build/out.py", "x = 1\n")
    (shop.root.parent / "outside.py").write_text("x = 1\n")
    bad = [
        "src/none.py",
        "src/cart.py:3",
        "src/cart.py:0",
        "#12",
        "",
        "src",
        "build/out.py",
        "../outside.py",
        str(shop.root.parent / "outside.py"),
        ".git/config",
    ]
    good = {
        "`./src/cart.py`": "src/cart.py",
        "docs/plan.md#L9": PRICE_LIST,
        "Step 3: Pair the card reader": CARD_READER,
    }
    adviser.ideas = [idea(f"Idea {n:02}", anchor) for n, anchor in enumerate([*bad, *good])]
    report = cli("suggest", "--json", "--n-judges", 1).json
    assert [item["anchor"] for item in report["items"]] == list(good.values())
    assert list(left_out(report).values()) == ["ungrounded"] * len(bad)


def test_surplus_and_malformed_candidates_are_counted_out(cli, adviser):
    adviser.ideas = [7, idea("First idea"), idea("first  idea."), idea("Second"), idea("Third")]
    report = cli("suggest", "--json", "--n-candidates", 2).json
    assert titles(report) == ["First idea", "Second"]
    assert [entry["kind"] for entry in report["left_out"]] == ["malformed", "surplus", "surplus"]


def test_a_rerun_updates_in_place_and_keeps_status_and_notes(cli, adviser, shop):
    first, second = (Path(item["path"]) for item in cli("suggest", "--json").json["items"])
    first.write_text(first.read_text().replace("proposed", "accepted") + "Ask Zoë.\n", "utf-8")
    adviser.ideas = [
        idea("round the total.", "src/tax.py"),
        idea("Name the tax rate", "src/tax.py"),
    ]
    cli("suggest")
    assert atom_files.paths(first.parent) == sorted([first, second])
    accepted, proposed = atom_files.read(first), atom_files.read(second)
    assert (accepted.status, accepted.notes, accepted.data["composite"]) == (
        "accepted",
        "Ask Zoë.",
        3,
    )
    assert (accepted.text("anchor"), proposed.text("anchor")) == ("src/cart.py", "src/tax.py")
    assert len(cli("list", "--status", "all", "--json").json) == 2


def test_a_declined_idea_is_not_proposed_again_and_the_model_hears_why(cli, adviser):
    best = cli("suggest", "--json").json["items"][0]
    cli("reject", best["suggestion_id"], "--reason", "Totals are exact on purpose")
    adviser.server.requests.clear()
    report = cli("suggest", "--json").json
    assert left_out(report) == {"Round the total": "declined"}
    assert "Round the total: Totals are exact on purpose" in adviser.server.requests[0].text


def test_an_outage_keeps_finished_calls_for_the_next_run(cli, adviser):
    adviser.judges("Name the tax rate", Failure(401))
    failed = cli("suggest", "--json", env={"BYWAY_MODELS_PARALLEL": "1"}, expect=1)
    assert not failed.stdout and "resumes" in failed.stderr
    adviser.judges("Name the tax rate", scores(2))
    report = cli("suggest", "--json").json
    assert (len(report["items"]), report["usage"]["calls"], report["usage"]["resumed"]) == (2, 3, 4)


def test_triage_ranks_what_an_agent_can_do_first(cli, adviser, shop):
    extra = "".join(f"\n### Step {n}: Chore {n}\n- **Type:** wait\n" for n in (4, 5))
    shop.write("docs/plan.md", PLAN + extra)
    adviser.tasks += [
        task("A tied vote", "docs/plan.md:15"),
        task("Ask once", "docs/plan.md:18", "Which shop?"),
        task("Invented", "docs/plan.md:1"),
    ]
    adviser.judges("A tied vote", vote(True, "none"), vote(False, "none"))
    adviser.judges("Ask once", vote(True, "none"), vote(True, "one"))
    shown = cli("suggest", "--uat", "--n-judges", 2).stdout
    assert f"""
1. ai_doable=yes  questions=none  [{PRICE_LIST}]
   Download the prices
2. ai_doable=yes  questions=one  [docs/plan.md:18]
   Ask once
   Question: Which shop?
3. ai_doable=no  questions=none  [docs/plan.md:15]
   A tied vote
   Left to a person: (none listed)
4. ai_doable=no  questions=one  [{CARD_READER}]
   Pair the reader
   Left to a person: Hold the button
""" in re.sub(r"   sug-\w+\n", "", shown)
    assert "Left out (ungrounded): Invented" in shown and "Discrimination" not in shown
    atom = atom_files.read(shop.root / "brain/suggestions/uat-project-ask-once.md")
    assert (atom.data["type"], atom.question, "scores" in atom.data) == (
        "uat",
        "Which shop?",
        False,
    )


def test_tasks_that_are_malformed_doubled_or_missing_are_counted_out(cli, adviser):
    adviser.tasks = [7, adviser.tasks[0], task("Fetch them again", PRICE_LIST)]
    report = cli("suggest", "--uat", "--n-judges", 1, "--json").json
    assert titles(report) == ["Download the prices"]
    assert list(left_out(report).values()) == ["malformed", "surplus", "unanswered"]


def test_a_task_keeps_its_atom_when_reworded_or_moved(cli, adviser, shop):
    prices, reader = cli("suggest", "--uat", "--json").json["items"]
    cli("reject", reader["suggestion_id"])
    shop.write("docs/plan.md", "\n" + PLAN)
    adviser.tasks = [
        task("Fetch new prices", "docs/plan.md:10"),
        task("Pair it", "docs/plan.md:13"),
    ]
    adviser.judges("Fetch new prices", vote(True, "none"))
    (again,) = cli("suggest", "--uat", "--json").json["items"]
    assert again["id"] == prices["id"]
    assert cli.show(prices["suggestion_id"])["title"] == "Fetch new prices"


def test_asks_are_listed_with_no_model_and_nothing_is_written(cli, shop):
    assert cli("suggest", "--uat", "--list-asks", "--json").json == [
        {"file": "docs/plan.md", "line": 9, "text": "Step 2: Refresh the price list"},
        {"file": "docs/plan.md", "line": 12, "text": "Step 3: Pair the card reader"},
    ]
    assert not (shop.root / ".git/byway").exists()


@pytest.mark.parametrize("mode", ["--small", "--uat"])
def test_exported_prompts_give_the_same_shortlist(cli, adviser, shop, tmp_path, mode):
    called = cli("suggest", mode, "--json", "--brain-dir", tmp_path / "called").json
    agent, stages = Adviser(), []
    adviser.server.requests.clear()
    while "prompts" in (step := cli("suggest", mode, "--export-prompts", "--json").json):
        stages.append((step["stage"], len(step["prompts"])))
        assert not shop.git("status", "--porcelain")
        for files in step["prompts"]:
            reply = agent.reply(Path(files["prompt"]).read_text("utf-8"))
            Path(files["reply"]).write_text(json.dumps(reply), "utf-16")
    assert stages == [("generate", 1), ("judge", 6)] and not adviser.server.requests
    assert [i | {"path": ""} for i in step["items"]] == [i | {"path": ""} for i in called["items"]]
    assert not (shop.root / ".byway-prompts").exists()


def test_a_bad_exported_reply_names_its_file(cli, shop):
    (files,) = cli("suggest", "--export-prompts", "--json").json["prompts"]
    Path(files["reply"]).write_text("Some ideas.")
    assert Path(files["reply"]).name in cli("suggest", "--export-prompts", expect=1).stderr
    assert "already in use" in cli("suggest", "--export-prompts", "src", expect=2).stderr


def test_a_project_is_found_by_name_and_gets_its_own_atoms(cli, adviser, shop):
    other = Repo.create(shop.root.parent / "outlet")
    other.write("src/cart.py", "pass\n")
    report = cli("suggest", "outlet", "--json").json
    assert Path(report["items"][0]["path"]).is_relative_to(other.root)
    assert len(report["warnings"]) == 2 and cli("list", "--json").json == []
    assert "Did you mean outlet?" in cli("suggest", "outlett", expect=1).stderr


def test_another_projects_write_in_a_shared_folder_is_left_to_finish(cli, adviser, tmp_path):
    cli("suggest", "--n-judges", 1, "--brain-dir", tmp_path)
    unfinished = tmp_path / "suggestions/.byway-0123456789ab.tmp"
    unfinished.write_text("---\nid: su")
    cli("list")
    assert unfinished.exists()


def test_with_no_model_it_says_how_to_get_one(cli, shop, tmp_path):
    (tmp_path / "git").symlink_to(shutil.which("git"))
    said = cli("suggest", env={"PATH": str(tmp_path)}, expect=1).stderr
    assert "No model is available" in said and "--export-prompts" in said


@pytest.mark.parametrize(
    "flags",
    [
        ["--small", "--big"],
        ["--big", "--list-asks"],
        ["--n-judges", "0"],
        ["--n-judges", "16"],
        ["--n-candidates", "51"],
    ],
)
def test_bad_usage(cli, flags):
    assert cli("suggest", *flags, expect=2).stderr


def test_an_anchor_may_name_a_heading_or_a_symbol_that_is_there(cli, adviser, shop):
    shop.write("roadmap.md", "# Roadmap\nSee step 1.\n## Step 10: Tax\n## Step 1: Round totals\n")
    good = ["roadmap.md: Step 1", "roadmap.md#step-1-round-totals", "src/cart.py::total"]
    bad = ["roadmap.md: Step 2", "src/cart.py::tot", "src/gone.py::total"]
    adviser.ideas = [idea(f"Idea {n}", anchor) for n, anchor in enumerate([*good, *bad])]
    report = cli("suggest", "--n-judges", 1, "--json").json
    anchors = [item["anchor"] for item in report["items"]]
    assert anchors == ["roadmap.md:4", "roadmap.md:4", "src/cart.py:1"]
    assert [entry["kind"] for entry in report["left_out"]] == ["ungrounded"] * 3


def test_only_as_many_ideas_as_were_asked_for_are_judged(cli, adviser):
    adviser.ideas = [idea(f"Round total number {number}") for number in range(201)]
    report = cli("suggest", "--n-candidates", "2", "--json").json
    assert (len(report["items"]), report["usage"]["calls"]) == (2, 7)


def test_null_stands_for_an_empty_field(cli, adviser):
    adviser.tasks[0] |= {"clarifying_question": None, "human_residual_steps": None}
    assert "Download the prices" in titles(cli("suggest", "--uat", "--n-judges", 1, "--json").json)


def test_mistyped_input_is_explained(cli, adviser):
    assert "neither a folder" in cli("suggest", "~no-such-person/shop", expect=1).stderr
    key = {"BYWAY_MODELS_API_KEY_VARIABLE": "KEY", "KEY": "“made-up”"}
    assert "typographic quotes" in cli("suggest", env=key, expect=1).stderr
