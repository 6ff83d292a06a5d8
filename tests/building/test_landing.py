"""`byway do --land` among people's git settings, hooks and half-finished operations."""

import shutil
import subprocess

import pytest

from tests.support.adviser import EDIT, shell_agent
from tests.support.hook_driver import Agent

pytestmark = pytest.mark.slow
SETTINGS = {
    "color.ui": "always",
    "diff.external": "false",
    "diff.ignoreSubmodules": "all",
    "log.diffMerges": "off",
    "log.showSignature": "true",
    "status.showUntrackedFiles": "no",
    "core.autocrlf": "true",
    "merge.ff": "false",
    "merge.autoStash": "true",
    "branch.main.mergeOptions": "--no-ff --no-commit",
    "branch.autoSetupMerge": "always",
    "commit.cleanup": "strip",
}


def hook(repo, name, script):
    repo.write(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)


def test_it_lands_unchecked_and_says_so_whatever_the_git_settings(cli, shop):
    for name, value in SETTINGS.items():
        shop.git("config", name, value)
    item = cli.add("#12 again: round the total")["suggestion_id"]
    shop.write("src/tax.py", "RATE = 5\n")
    said = cli("do", item, "--land", env=shell_agent(EDIT)).stdout
    assert said.startswith("Landed") and "Nothing was checked" in said
    assert shop.git("log", "-1", "--format=%s") == "#12 again: round the total"
    assert "rounded" in shop.read("src/cart.py") and shop.read("src/tax.py") == "RATE = 5\n"
    assert (cli.show(item)["status"], shop.git("branch", "--no-color")) == ("completed", "* main")


def test_a_built_change_is_checked_again_on_a_branch_that_has_moved(cli, do, shop, note):
    do(note, EDIT)
    shop.write("src/tax.py", "RATE = 5\n")
    shop.commit()
    before, check = (
        shop.git("rev-parse", "main"),
        "grep -q rounded src/cart.py && grep {} src/tax.py",
    )
    failed = do(note, "", "--land", env={"BYWAY_VERIFY": check.format(20)}, expect=1).json
    assert "Nothing was landed" in failed["reasons"][0] and cli.show(note)["status"] == "pending"
    landed = do(note, "", "--land", env={"BYWAY_VERIFY": check.format(5)}).json
    assert shop.git("rev-parse", "main", "main^").split() == [landed["commit"], before]


@pytest.mark.parametrize("is_built", [False, True])
def test_a_detached_head_is_refused_as_for_a_commit(cli, do, shop, is_built):
    shop.git("switch", "-q", "--detach")
    shop.write("src/tax.py", "RATE = 5\n")
    start, main = shop.commit(), shop.git("rev-parse", "main")
    item = cli.add()["suggestion_id"]
    if is_built:
        do(item, EDIT)
        assert "git switch -c" in cli("accept", item, "--commit", expect=1).stderr
    assert "git switch -c" in cli("do", item, "--land", env=shell_agent(EDIT), expect=1).stderr
    shop.git("switch", "-qc", "mine")
    assert do(item, EDIT, "--land").json["base"] == "mine"
    assert shop.git("rev-parse", "mine^", "main").split() == [start, main]


def test_a_conflict_lands_nothing_and_the_next_build_starts_afresh(do, shop, note):
    do(note, EDIT)
    shop.write("src/cart.py", "TOTAL = 1\n")
    shop.commit()
    assert "conflicts" in do(note, "", "--land", expect=1).json["reasons"][0]
    do(note, EDIT)
    do(note, "", "--land")
    assert shop.read("src/cart.py") == "TOTAL = 1\n# rounded\n"


def test_uncommitted_work_is_neither_landed_nor_overwritten(do, shop, note):
    mine = "import math\n\n\ndef total(prices):\n    return sum(prices)\n"
    shop.write("src/cart.py", mine)
    assert do(note, EDIT, "--land", expect=1).json["outcome"] == "failed"
    assert shop.read("src/cart.py") == mine
    shop.git("stash", "-q")
    do(note, "", "--land")
    assert shop.read("src/cart.py") == "def total(prices):\n    return sum(prices)\n# rounded\n"


def test_an_ignored_file_is_not_overwritten(do, shop, note):
    shop.write(".git/info/exclude", "local.py\n")
    shop.write("local.py", "mine")
    do(note, f"{EDIT}; touch local.py; git add -f .", "--land", expect=1)
    assert shop.read("local.py") == "mine"


def test_a_change_that_was_left_unfinished_is_not_what_lands(do, shop, note):
    do(note, EDIT)
    do(note, "echo half >> src/tax.py; exit 1", expect=1)
    do(note, "git checkout HEAD src/tax.py", "--land")
    assert "half" not in shop.read("src/tax.py") and "rounded" in shop.read("src/cart.py")


def test_settings_land_only_after_a_look(do, shop, note):
    assert "settings" in do(note, "echo {} > .mcp.json", "--land", expect=1).json["reasons"][0]
    assert do(note, "", "--land").json["outcome"] == "landed"


def test_the_user_stays_on_their_own_branch(do, shop, note):
    shop.git("switch", "-qc", "feature")
    assert do(note, f"git switch -qc own; {EDIT}", "--land").json["commit"] == shop.git(
        "rev-parse", "main"
    )
    assert shop.git("status", "--porcelain", "--branch") == "## feature"


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="ssh-keygen is not installed")
def test_a_commit_is_signed_as_configured_or_does_not_land(do, shop, note, tmp_path):
    key = tmp_path / "key"
    signing = {"commit.gpgSign": "true", "gpg.format": "ssh", "user.signingKey": str(key)}
    for name, value in signing.items():
        shop.git("config", name, value)
    do(note, EDIT, "--land", expect=1)
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    do(note, "", "--land")
    assert "gpgsig" in shop.git("cat-file", "commit", "main")


def test_the_check_sees_only_what_was_committed(do, shop, note):
    shop.write(".git/info/exclude", "helper.py\n")
    env = {"BYWAY_VERIFY": "test -f helper.py"}
    result = do(note, f"{EDIT}; touch helper.py", "--land", env=env, expect=1).json
    assert (result["outcome"], result["passed"]) == ("proposed", False)


def test_a_git_hooks_variables_do_not_lead_the_agent_to_the_users_checkout(do, shop, note):
    before = shop.git("rev-parse", "main")
    env = {"GIT_DIR": str(shop.root / ".git"), "BYWAY_VERIFY": 'test -z "$GIT_DIR"'}
    assert do(note, f"{EDIT}; git commit -qam mine", env=env).json["passed"]
    assert shop.git("rev-parse", "main") == before


def test_a_branch_in_the_middle_of_a_rebase_is_left_alone(do, shop, note):
    before = shop.git("rev-parse", "main")
    shop.git("-c", "sequence.editor=echo break >", "rebase", "-qi", "HEAD")
    do(note, EDIT, "--land", expect=1)
    assert shop.git("rev-parse", "main") == before


def test_work_that_a_hook_refused_lands_only_once_it_passes(do, shop, note, tmp_path):
    hook(shop, "pre-commit", "! git diff --cached | grep '^+.*PASSWORD'")
    before = shop.git("rev-parse", "main")
    refused = do(note, f"{EDIT}; echo '# PASSWORD' >> src/cart.py", "--land", expect=1).json
    assert "PASSWORD" in refused["reasons"][0] and shop.git("rev-parse", "main") == before

    shop.git("worktree", "add", "-q", str(tmp_path / "mend"), refused["branch"])
    file = tmp_path / "mend/src/cart.py"
    file.write_text(file.read_text().replace("# PASSWORD\n", ""))
    shop.git("-C", str(tmp_path / "mend"), "commit", "-qam", "Drop it")
    do(note, "", "--land")
    landed = shop.git("log", "-p", f"{before}..main")
    assert "rounded" in landed and "PASSWORD" not in landed


def test_a_failing_checkout_hook_leaves_nothing_behind(do, shop, note):
    hook(shop, "post-checkout", "echo git-lfs was not found >&2; exit 2")
    assert "git-lfs was not found" in do(note, EDIT, expect=1).json["reasons"][0]
    assert shop.git("branch") == "* main"


def test_it_lands_only_its_own_change_after_its_branch_went_back(cli, do, shop, note):
    edit = {"file_path": "src/tax.py", "edits": [{"old": "20", "new": "99"}]}
    mistake = cli.add("Raise the rate", action=edit)["suggestion_id"]
    cli("accept", mistake, "--commit")
    do(note, EDIT)
    cli("undo", mistake)
    assert do(note, "", "--land").json["files"] == ["src/cart.py"]
    assert "99" not in shop.read("src/tax.py")


def test_a_deleted_branch_does_not_come_along(cli, do, shop):
    shop.git("switch", "-qc", "abandoned")
    shop.write("experiment.py", "")
    shop.commit()
    item = cli.add("Round the total")["suggestion_id"]
    do(item, EDIT)
    shop.git("switch", "-q", "main")
    shop.git("branch", "-D", "abandoned")
    assert do(item, "", "--land").json["files"] == ["src/cart.py"]


def test_a_change_with_a_secret_lands_only_after_a_look(do, shop, note):
    before, token = shop.git("rev-parse", "main"), "ghp_" + "a1B2c3D4e5F6" * 3
    held = do(note, f"echo 'TOKEN = {token}' > keys.py", "--land", expect=1).json
    assert "private" in held["reasons"][0] and shop.git("rev-parse", "main") == before
    landed = do(note, "", "--land").json
    assert landed["outcome"] == "landed" and "private" in landed["reasons"][0]


def test_hooks_and_tools_in_ignored_folders_apply(do, shop, note):
    shop.write(".git/info/exclude", ".husky\nnode_modules/\n")
    shop.write("node_modules/lint", "echo the linter objects; exit 1")
    shop.write(".husky/pre-commit", "#!/bin/sh\nsh node_modules/lint\n").chmod(0o755)
    shop.git("config", "core.hooksPath", ".husky")
    assert "the linter objects" in do(note, EDIT, "--land", expect=1).json["reasons"][0]


def test_agents_hear_of_a_landing_and_undo_takes_it_back(cli, do, shop, note):
    agent = Agent(cli, "session-a")
    agent.tool()
    shop.write("src/tax.py", "RATE = 5\n")
    shop.git("add", "src/tax.py")
    before = (shop.git("rev-parse", "main"), shop.git("status", "--porcelain"))
    do(note, rf"{EDIT}; printf '\0' > logo.bin", "--land")
    assert "src/cart.py" in agent.tool().context

    landed = shop.read("src/cart.py")
    shop.write("src/cart.py", "mine")
    assert "Stash" in cli("undo", note, expect=1).stderr and shop.read("src/cart.py") == "mine"
    shop.write("src/cart.py", landed)
    assert cli("undo", note, "--json").json["status"] == "undone"
    assert (shop.git("rev-parse", "main"), shop.git("status", "--porcelain")) == before


def test_undo_moves_a_branch_that_is_not_checked_out_unless_work_is_on_top(cli, do, shop, note):
    before = shop.git("rev-parse", "main")
    do(note, EDIT, "--land")
    shop.commit("On top")
    assert "git revert" in cli("undo", note, expect=1).stderr
    shop.git("reset", "-q", "--hard", "HEAD^")
    shop.git("switch", "-qc", "other", before)
    cli("undo", note)
    assert shop.git("rev-parse", "main") == before
