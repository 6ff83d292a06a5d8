"""`byway do` with real git. The agent is a shell command; test_clients.py uses the real one."""

import re

import pytest

from byway.shortlist.atoms import atom_files
from byway.shortlist.branches import strays
from tests.support.adviser import BRANCH, EDIT, ID, fake_gh


def status(cli):
    return cli("list", "--status", "all", "--json").json[0]["status"]


def changes(shop):
    return shop.git("status", "--porcelain", "--", ":!brain")


def test_a_checked_change_within_its_anchor_ships(cli, do, shop, atom):
    script = (
        f'case "$0" in *"Use whole cents"*) {EDIT}; mkdir tests; touch tests/test_cart.py;; esac'
    )
    result = do(script, reference="round the", env={"BYWAY_VERIFY": "touch litter"}).json
    assert (result["outcome"], result["files"]) == (
        "shipped",
        ["src/cart.py", "tests/test_cart.py"],
    )
    assert shop.git("rev-parse", "main") == result["commit"] and "rounded" in shop.read(
        "src/cart.py"
    )
    assert (changes(shop), shop.git("branch", "--list", BRANCH)) == ("", "")
    assert (atom_files.read(atom).status, status(cli)) == ("accepted", "completed")
    assert atom_files.read(atom).items("provenance") == [f"byway-do:{BRANCH}"]


def test_a_wider_change_is_parked_until_it_is_landed(cli, do, shop, atom):
    before = shop.git("rev-parse", "main")
    parked = do(f"{EDIT}; git mv src/tax.py src/test_cart.py; git commit -qam mine").json
    assert parked["outcome"] == "parked" and "src/tax.py" in parked["reasons"][0]
    assert (shop.git("rev-parse", "main"), changes(shop), status(cli)) == (before, "", "accepted")
    assert "already built" in do(EDIT, expect=1).stderr
    assert "Nothing was landed" in do("", "--land", env={"BYWAY_VERIFY": "false"}, expect=1).stderr
    assert do("", "--land").json["outcome"] == "landed"
    assert (shop.git("rev-parse", "main"), status(cli)) == (parked["commit"], "completed")
    assert atom_files.read(atom).items("provenance") == [
        f"byway-do:{BRANCH}",
        f"byway-land:{BRANCH}",
    ]


@pytest.mark.parametrize(
    ("script", "settings"),
    [
        ("echo wrong >> src/cart.py", {}),
        (f"{EDIT}; exit 3", {}),
        (f"{EDIT}; sleep 30", {"BYWAY_SHORTLIST_BUILD_TIMEOUT_SECONDS": "1"}),
    ],
)
def test_a_failed_build_is_kept_but_decides_nothing(cli, do, shop, atom, script, settings):
    result = do(script, env=settings, expect=1).json
    assert (result["outcome"], result["passed"], status(cli)) == ("parked", False, "pending")
    assert shop.git("rev-parse", BRANCH) == result["commit"] != shop.git("rev-parse", "main")


def test_a_batch_file_gets_the_task_in_a_file(do, atom, tmp_path):
    agent = tmp_path / "agent.cmd"
    agent.write_text(f'#!/bin/sh\ngrep -q "whole cents" "${{1##* }}" && {EDIT}\n')
    agent.chmod(0o755)
    assert do("", env={"BYWAY_EXECUTION_AGENT_COMMAND": str(agent)}).json["files"] == [
        "src/cart.py"
    ]


@pytest.mark.parametrize(
    "anchor", ["src/cart.py::total", "src/cart.py: the total", "src/cart.py#L1"]
)
def test_anchors_as_other_tools_write_them(do, atom, anchor):
    atom_files.update(atom, {"anchor": anchor})
    assert do(EDIT, "--dry-run").json["files"] == ["src/cart.py"]


@pytest.mark.parametrize("name", ["round", "round_v1.2"])
def test_a_branch_that_another_tool_built_is_found(do, atom, name):
    atom = atom.rename(atom.with_stem(f"sugg-project-{name}"))
    atom_files.update(atom, {"provenance": [f"goblin-do:goblin/do/{name}"]})
    assert do(EDIT, "--dry-run", reference=atom.stem).json["branch"] == f"goblin/do/{name}"


def test_a_closed_issue_is_a_dead_anchor(do, atom, tmp_path):
    atom_files.update(atom, {"anchor": "#7"})
    closed = fake_gh(tmp_path, """echo '{"state": "CLOSED"}'""")
    assert "issue #7 is closed" in do(EDIT, env=closed, expect=1).stderr


def test_doing_nothing_is_not_success(do, shop, atom):
    assert "changed nothing" in do("true", expect=1).stderr
    assert not shop.git("branch", "--list", BRANCH)


def test_an_unchecked_change_never_lands(do, atom):
    result = do(EDIT, env={"BYWAY_VERIFY": ""}).json
    assert (result["outcome"], result["passed"]) == ("parked", None)


def test_settings_never_land_by_themselves(do, shop, atom):
    shop.write(".mcp.json", "{}")
    atom_files.update(atom, {"anchor": ".mcp.json"})
    shop.commit()
    assert "settings" in do("echo >> .mcp.json", env={"BYWAY_VERIFY": "true"}).json["reasons"][0]


def test_a_default_branch_that_moved_is_left_alone(do, shop, atom):
    shop.commit()
    result = do(f"{EDIT}; git -C {shop.root} commit -q --allow-empty -m meanwhile").json
    assert result["reasons"] == ["main moved in the meantime."]
    for remedy in re.findall("`git (.*?)`", do("", "--land", expect=1).stderr):
        shop.git(*remedy.split())
    assert do("", "--land").json["outcome"] == "landed"
    assert "rounded" in shop.read("src/cart.py") and not shop.git("branch", "--list", BRANCH)


def test_what_the_user_types_during_a_build_is_kept(do, shop, atom):
    assert do(f"{EDIT}; echo mine > {shop.root}/src/cart.py").json["outcome"] == "parked"
    assert shop.read("src/cart.py") == "mine\n"


def test_an_ignored_file_is_not_overwritten(do, shop, atom):
    shop.write(".git/info/exclude", "test_cart.py\n")
    shop.write("test_cart.py", "mine")
    assert do(f"{EDIT}; touch test_cart.py; git add -f .").json["outcome"] == "parked"
    assert shop.read("test_cart.py") == "mine"


def test_the_user_stays_on_their_own_branch(do, shop, atom):
    shop.git("switch", "-qc", "feature")
    assert do(EDIT).json["commit"] == shop.git("rev-parse", "main")
    assert (shop.git("branch", "--show-current"), changes(shop)) == ("feature", "")


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"anchor": "src/gone.py"}, "not a tracked file"),
        ({"anchor": "src/cart.py:9"}, "no line 9"),
        ({"status": "declined"}, "declined"),
    ],
)
def test_refusals(do, atom, fields, complaint):
    atom_files.update(atom, fields)
    assert complaint in do(EDIT, expect=1).stderr


def test_a_dirty_tree_an_unclear_match_and_an_agent_are_refused(do, shop, atom):
    assert "Only the user" in do(EDIT, env={"CLAUDECODE": "1"}, expect=1).stderr
    shop.write(f"brain/suggestions/{ID}-up.md", atom.read_text())
    assert "2 atoms match" in do(EDIT, reference="round", expect=1).stderr
    shop.write("src/tax.py", "RATE = 5\n")
    assert "src/tax.py" in do(EDIT, expect=1).stderr
    assert do(EDIT, "--land", "--dry-run", expect=2).stderr


def test_a_dry_run_writes_nothing(do, shop, atom):
    def snapshot():
        return {path: path.is_file() and path.read_bytes() for path in shop.root.rglob("*")}

    before = snapshot()
    result = do(EDIT, "--dry-run").json
    assert (result["outcome"], result["branch"]) == ("dry-run", BRANCH)
    assert snapshot() == before


@pytest.mark.parametrize("state", ["proposed", "accepted"])
def test_a_big_idea_gets_a_brief_and_no_build(do, shop, atom, state):
    atom_files.update(atom, {"mode": "big", "status": state})
    result = do(EDIT).json
    assert result["outcome"] == "brief" and "Use whole cents." in result["brief"]
    assert atom_files.read(atom).status == state and not shop.git("branch", "--list", BRANCH)


def test_tasks_are_built_only_while_safe_and_open(cli, do, adviser, shop):
    safe, unsafe = cli("suggest", "--uat", "--json").json["items"]
    assert "Hold the button" in do(EDIT, reference=unsafe["id"]).json["brief"]
    assert do(EDIT, "--dry-run", reference=safe["suggestion_id"]).json["outcome"] == "dry-run"
    shop.write("docs/plan.md", shop.read("docs/plan.md").replace("list\n", "list (done)\n"))
    shop.commit()
    assert "no longer open" in do(EDIT, reference=safe["id"], expect=1).stderr


def test_a_hand_off_is_built_once_it_is_accepted(cli, do, shop):
    item = cli.add("Round it", action={"type": "edit-file", "file_path": "src/cart.py"})
    run = {"reference": item["suggestion_id"][:9], "env": {"BYWAY_VERIFY": "true"}}
    assert "pending" in do(EDIT, expect=1, **run).stderr
    cli("accept", item["suggestion_id"])
    assert do(EDIT, **run).json["outcome"] == "shipped" and status(cli) == "completed"


def test_which_files_count_as_the_anchors_test():
    tests = ["tests/test_cart.py", "web/cart.test.ts", "cart_test.go", "__tests__/cart.js"]
    others = ["tests/test_tax.py", "tests/conftest.py", "lib/cart.py", "test_cart_evil.py"]
    assert strays([*tests, *others, "src/cart.py"], ["src/cart.py"]) == others
