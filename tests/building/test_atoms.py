"""What is particular to building an atom."""

import pytest

from byway.shortlist.atoms import atom_files
from tests.support.adviser import BRANCH, EDIT, ID, fake_gh


def test_an_atom_is_built_and_then_landed(cli, do, shop, atom):
    result = do("round the", f'case "$0" in *"Use whole cents"*) {EDIT};; esac').json
    assert (result["outcome"], result["branch"]) == ("proposed", BRANCH)
    record = cli.show(result["suggestion_id"])
    assert record["status"] == "pending" and "+# rounded" in record["action"]["patch"]
    assert atom_files.read(atom).status == "accepted"
    assert do(ID, "", "--land").json["commit"] == shop.git("rev-parse", "main")
    assert cli.show(result["suggestion_id"])["status"] == "completed"
    provenance = atom_files.read(atom).items("provenance")
    assert provenance == [f"byway-do:{BRANCH}", f"byway-land:{BRANCH}"]


def test_a_failed_build_leaves_the_atom_as_it_was(do, atom):
    before = atom.read_bytes()
    do(ID, f"{EDIT}; byway list; exit 1", expect=1)
    assert atom.read_bytes() == before


def test_an_atom_in_another_folder_gets_an_item(cli, do, atom, tmp_path):
    (folder := tmp_path / "brain/suggestions").mkdir(parents=True)
    atom.rename(folder / atom.name)
    result = do(ID, EDIT, "--brain-dir", folder.parent).json
    assert "+# rounded" in cli.show(result["suggestion_id"])["action"]["patch"]


@pytest.mark.parametrize(
    "anchor", ["src/cart.py::total", "src/cart.py: the total", "src/cart.py#L1"]
)
def test_anchors_as_other_tools_write_them(do, atom, anchor):
    atom_files.update(atom, {"anchor": anchor})
    assert do(ID, EDIT, "--dry-run").json["files"] == ["src/cart.py"]


@pytest.mark.parametrize("name", ["round", "round_v1.2"])
def test_a_branch_that_another_tool_built_is_landed(do, shop, atom, name):
    atom = atom.rename(atom.with_stem(f"sugg-project-{name}"))
    atom_files.update(atom, {"provenance": [f"goblin-do:goblin/do/{name}"]})
    shop.git("switch", "-qc", f"goblin/do/{name}")
    shop.write("src/cart.py", "# rounded\n")
    shop.git("commit", "-qam", "Round it")
    shop.git("switch", "-q", "main")
    do(atom.stem, "exit 1", "--land")
    assert shop.read("src/cart.py") == "# rounded\n"


def test_a_closed_issue_is_a_dead_anchor(do, atom, tmp_path):
    atom_files.update(atom, {"anchor": "#7"})
    closed = fake_gh(tmp_path, """echo '{"state": "CLOSED"}'""")
    assert "issue #7 is closed" in do(ID, EDIT, env=closed, expect=1).stderr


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
    assert complaint in do(ID, EDIT, expect=1).stderr


def test_an_unclear_match_is_refused(do, shop, atom):
    shop.write(f"brain/suggestions/{ID}-up.md", atom.read_text())
    assert "2 atoms match" in do("round", EDIT, expect=1).stderr


def test_a_dry_run_writes_nothing(do, shop, atom):
    def snapshot():
        return {path: path.is_file() and path.read_bytes() for path in shop.root.rglob("*")}

    before = snapshot()
    result = do(ID, EDIT, "--dry-run").json
    assert (result["outcome"], result["branch"]) == ("dry-run", BRANCH)
    assert snapshot() == before


@pytest.mark.parametrize("state", ["proposed", "accepted"])
def test_a_big_idea_gets_a_brief_and_no_build(do, shop, atom, state):
    atom_files.update(atom, {"mode": "big", "status": state})
    result = do(ID, EDIT).json
    assert result["outcome"] == "brief" and "Use whole cents." in result["brief"]
    assert atom_files.read(atom).status == state and not shop.git("branch", "--list", BRANCH)


def test_tasks_are_built_only_while_safe_and_open(cli, do, adviser, shop):
    safe, unsafe = cli("suggest", "--uat", "--json").json["items"]
    assert "Hold the button" in do(unsafe["id"], EDIT).json["brief"]
    assert do(safe["suggestion_id"], EDIT, "--dry-run").json["outcome"] == "dry-run"
    shop.write("docs/plan.md", shop.read("docs/plan.md").replace("list\n", "list (done)\n"))
    shop.commit()
    assert "no longer open" in do(safe["id"], EDIT, expect=1).stderr


def test_an_atom_deleted_during_its_build_is_no_failure(do, atom):
    assert do(ID, f"{EDIT}; rm {atom}", "--land").json["outcome"] == "landed"


def test_the_agent_is_told_how_angle_brackets_are_written(do, atom):
    atom_files.update(atom, {}, "Return List<int>." + " More." * 5000)
    prompt = do(ID, EDIT, "--dry-run").json["brief"]
    assert "List&lt;int>" in prompt and "`&lt;` stands for" in prompt
    assert "[cut to fit]" in prompt and len(prompt) < 18_000
