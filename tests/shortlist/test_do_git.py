"""`byway do` among people's git settings, hooks and half-finished operations."""

import os
import re
import shutil
import subprocess

import pytest

from byway.shortlist.atoms import atom_files
from tests.support.adviser import BRANCH, EDIT, ID, shell_agent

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


def kill_a_run(cli, agent, verify="true"):
    env = os.environ | shell_agent(agent) | {"BYWAY_VERIFY": verify}
    with cli.start("do", ID, env=env) as process:
        assert process.wait(60) == -9


def test_ordinary_settings_change_nothing(do, shop, atom):
    for name, value in SETTINGS.items():
        shop.git("config", name, value)
    atom_files.update(atom, {"title": "#12 again: round the total"})
    result = do(EDIT).json
    assert (result["outcome"], result["files"]) == ("shipped", ["src/cart.py"])
    assert shop.git("rev-parse", "main") == result["commit"]
    assert shop.git("log", "-1", "--format=%s") == "#12 again: round the total"


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="ssh-keygen is not installed")
def test_a_commit_is_signed_as_configured_or_else_parked(do, shop, atom, tmp_path):
    key = tmp_path / "key"
    signing = {"commit.gpgSign": "true", "gpg.format": "ssh", "user.signingKey": str(key)}
    for name, value in (signing | {"log.showSignature": "true"}).items():
        shop.git("config", name, value)
    assert do(EDIT, expect=1).json["outcome"] == "parked"
    shop.git("branch", "-D", BRANCH)
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    assert do(EDIT).json["outcome"] == "shipped"
    assert "gpgsig" in shop.git("cat-file", "commit", "main")


def test_the_check_sees_only_what_was_committed(do, shop, atom):
    shop.write(".git/info/exclude", "helper.py\n")
    result = do(f"{EDIT}; touch helper.py", env={"BYWAY_VERIFY": "test -f helper.py"}, expect=1)
    assert result.json["outcome"] == "parked"


def test_a_git_hooks_variables_do_not_lead_the_agent_to_the_users_checkout(do, shop, atom):
    shop.commit()
    before = shop.git("rev-parse", "main")
    env = {"GIT_DIR": str(shop.root / ".git"), "BYWAY_VERIFY": 'test -n "$GIT_DIR"'}
    assert do(f"{EDIT}; git commit -qam mine", env=env, expect=1).json["passed"] is False
    assert shop.git("rev-parse", "main") == before


def test_work_that_cannot_be_committed_is_not_deleted(cli, do, shop, atom):
    script = f'{EDIT}; touch "$(git rev-parse --git-dir)/index.lock"'
    assert "It is still in" in cli("do", ID, env=shell_agent(script), expect=1).stderr
    (lock,) = shop.root.glob(".git/worktrees/*/index.lock")
    lock.unlink()
    assert do("", "--land").json["files"] == ["src/cart.py"]


def test_a_default_branch_in_the_middle_of_a_rebase_is_left_alone(do, shop, atom):
    shop.commit()
    before = shop.git("rev-parse", "main")
    shop.git("-c", "sequence.editor=echo break >", "rebase", "-qi", "HEAD")
    assert (do(EDIT).json["outcome"], shop.git("rev-parse", "main")) == ("parked", before)


def test_a_default_branch_in_a_deleted_worktree_is_no_dirty_tree(cli, shop, atom, tmp_path):
    shop.git("switch", "-qc", "feature")
    shop.git("worktree", "add", "-q", str(tmp_path / "gone"), "main")
    shutil.rmtree(tmp_path / "gone")
    cli("do", ID, "--dry-run", env={"BYWAY_EXECUTION_AGENT_COMMAND": "true"})


def test_a_commit_hook_that_objects_parks_the_work(do, shop, atom):
    hook(shop, "pre-commit", "echo untidy; exit 1")
    assert "untidy" in do(EDIT, expect=1).json["reasons"][0]
    assert "rounded" in shop.git("show", f"{BRANCH}:src/cart.py")


def test_work_that_a_hook_refused_lands_only_once_it_passes(do, shop, atom, tmp_path):
    hook(shop, "pre-commit", "! git diff --cached | grep '^+.*PASSWORD'")
    do(f"{EDIT}; echo '# PASSWORD' >> src/cart.py", expect=1)
    before = shop.git("rev-parse", "main")
    assert "PASSWORD" in do("", "--land", expect=1).stderr
    assert shop.git("rev-parse", "main") == before

    shop.git("worktree", "add", "-q", str(tmp_path / "mend"), BRANCH)
    file = tmp_path / "mend/src/cart.py"
    file.write_text(file.read_text().replace("# PASSWORD\n", ""))
    shop.git("-C", str(tmp_path / "mend"), "commit", "-qam", "Drop it")
    shop.git("worktree", "remove", str(tmp_path / "mend"))
    assert do("", "--land").json["commit"] == shop.git("rev-parse", "main")
    landed = shop.git("log", "-p", f"{before}..main")
    assert "rounded" in landed and "PASSWORD" not in landed and "Refused" not in landed


def test_a_failing_checkout_hook_leaves_nothing_behind(do, shop, atom):
    hook(shop, "post-checkout", "echo git-lfs was not found >&2; exit 2")
    assert "git-lfs was not found" in do(EDIT, expect=1).stderr
    assert not shop.git("branch", "--list", BRANCH)


def test_an_agent_that_switches_branches_still_delivers(do, shop, atom):
    assert do(f"git switch -qc own; {EDIT}").json["outcome"] == "shipped"


def test_the_work_of_a_killed_build_is_saved(cli, do, atom):
    kill_a_run(cli, f"{EDIT}; kill -9 $PPID")
    assert do("", "--land").json["files"] == ["src/cart.py"]


def test_a_killed_build_whose_files_are_gone_lands_nothing(cli, do, shop, atom):
    kill_a_run(cli, 'rm -r "$PWD"; kill -9 $PPID')
    assert "no branch" in do("", "--land", env={"BYWAY_VERIFY": "true"}, expect=1).stderr
    shop.git("branch", BRANCH)
    assert "nothing that main" in do("", "--land", env={"BYWAY_VERIFY": "true"}, expect=1).stderr
    assert atom_files.read(atom).status == "proposed"


def test_the_worktree_of_a_killed_check_is_cleared_away(cli, do, atom):
    kill_a_run(cli, EDIT, verify="touch litter; kill -9 $PPID")
    assert do("", "--land").json["files"] == ["src/cart.py"]


def test_an_atom_deleted_during_its_build_is_no_failure(do, shop, atom):
    assert do(f"{EDIT}; rm {atom}").json["outcome"] == "shipped"


def test_names_cannot_disguise_the_report_or_its_commands(cli, shop, atom):
    atom = atom.rename(atom.with_name("sugg-project-$(id).md"))
    settings = shell_agent("touch 'a\nshipped: b'") | {"BYWAY_VERIFY": "true"}
    shown = cli("do", atom.stem, env=settings).stdout
    assert not re.search("^shipped", shown, re.M) and "do 'sugg-project-$(id)' --land" in shown


def test_the_agent_is_told_how_angle_brackets_are_written(do, atom):
    atom_files.update(atom, {}, "Return List<int>." + " More." * 5000)
    prompt = do(EDIT, "--dry-run").json["brief"]
    assert "List&lt;int>" in prompt and "`&lt;` stands for" in prompt
    assert "[cut to fit]" in prompt and len(prompt) < 18_000
