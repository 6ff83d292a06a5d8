"""Real file permissions. Root gives up its power to ignore them."""

import json
import os
import shutil
import subprocess
import sys

import pytest

IS_ROOT = os.name != "nt" and os.geteuid() == 0
POWERLESS = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if IS_ROOT else []
FILING = ("add", "--title", "Filed regardless", "--description", "Whatever is broken.", "--json")


@pytest.fixture
def byway(repo):
    if os.name == "nt" or (IS_ROOT and not shutil.which("setpriv")):
        pytest.skip("needs POSIX permissions that apply to this user")

    def run(*arguments):
        command = [*POWERLESS, sys.executable, "-m", "byway", *arguments]
        return subprocess.run(command, cwd=repo.root, capture_output=True, encoding="utf-8")

    return run


def test_a_store_that_cannot_be_seen_takes_filings_and_is_not_empty(cli, repo, byway):
    cli.add("A security hole", type="security", impact={"confidence": 1})
    (repo.root / ".git/byway").chmod(0)
    gate, filed = byway("gate"), byway(*FILING)
    (repo.root / ".git/byway").chmod(0o700)
    assert (gate.returncode, "BYWAY_STORE" in gate.stderr) == (1, True)
    assert json.loads(filed.stdout)["outcome"] == "spooled"
    assert len(cli("list", "--json").json) == 2


def test_a_store_works_again_as_soon_as_it_is_writable(cli, repo, byway):
    cli.add()
    (repo.root / ".git/byway/byway.db").chmod(0o400)
    spooled = json.loads(byway(*FILING).stdout)["suggestion_id"]
    assert "spool" in byway("show", spooled).stderr
    (repo.root / ".git/byway/byway.db").chmod(0o600)
    assert byway("reject", spooled).returncode == 0


@pytest.mark.parametrize("name", [".git/byway/byway.db", ".git/byway"])
def test_doctor_fails_a_store_that_can_only_be_read(cli, repo, byway, name):
    cli.add()
    assert byway("doctor").returncode == 0
    (repo.root / name).chmod(0o500)
    doctor = byway("doctor")
    (repo.root / name).chmod(0o700)
    assert (doctor.returncode, "Cannot write to the store" in doctor.stdout) == (1, True)


def test_init_skips_a_folder_that_it_cannot_write_and_says_what_to_add(cli, repo, home, byway):
    (repo.root / ".claude").mkdir(0o500)
    printed = byway("init", "--host", "claude", "--yes").stdout
    assert "settings.local.json" in printed and '"hooks"' in printed
    assert (home / ".claude.json").exists()
    assert byway("uninstall", "--yes").returncode == 0
    assert list(home.iterdir()) == []
