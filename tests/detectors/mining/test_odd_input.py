"""Odd commands and pages, and what a scan says of what it could not use."""

import os
import subprocess

import pytest

from byway.detectors.mining.naming import spelled
from byway.transcripts.shell import split


def test_a_command_without_a_name_or_with_escapes(mine):
    for log in mine.sessions():
        log.run("''").run("make a").run("timeout $() x").edit("a.py")
        log.run("./one\x1b[2K\u202e").run("./two").run("./three")
    skills = [card["action"]["content"] for card in mine.cards()]
    assert len(skills) == 2 and all(skill.replace("\n", "").isprintable() for skill in skills)


@pytest.mark.skipif(os.name == "nt", reason="needs sh")
def test_a_secret_between_single_quotes_becomes_a_variable_that_expands():
    (step,) = split("echo 'X-Api-Key: swordfish'")
    ran = subprocess.run(["/bin/sh", "-c", spelled(step)], env={"SECRET": "s"}, capture_output=True)
    assert ran.stdout == b"X-Api-Key: s\n"


def test_a_moved_section_keeps_its_underlined_heading(mine, repo):
    long = "".join(f"Line {number} of a long history.\n" for number in range(300))
    repo.write(".cai/context/big.md", f"Ports\n=====\n\nUse 8080.\n\nPast\n====\n\n{long}")
    for log in mine.sessions():
        log.read(".cai/context/big.md", offset=-(10**11), limit=3)
    assert "Past\n====\n\nRead" in mine.apply(mine.card("LITTLE_USED"))[".cai/context/big.md"]


def test_an_odd_name_is_archived_from_an_index_with_odd_separators(mine, repo):
    router = "# Router\n\nOne\x0ctwo\u2028three\n{}- `context/used.md`\n"
    repo.write(".cai/ROUTER.md", router.format("- `context/é b.md`\n"))
    for name in ("é b", "used"):
        repo.write(f".cai/context/{name}.md", f"# {name}\n")
    mine.commit_long_ago(30)
    for log in mine.sessions(5):
        log.read(".cai/context/used.md")
    changes = mine.apply(mine.card("UNREAD_CONTEXT"))
    assert changes[".cai/ROUTER.md"] == router.format("")
    assert changes[".cai/archive/context/é b.md"] == "# é b\n"


@pytest.mark.parametrize("setting", ["true", "false"])
def test_a_scan_does_not_speak_of_an_absent_rtk(cli, setting):
    result = cli("scan", env={"BYWAY_MINING_RTK": setting})
    assert "rtk" not in result.stdout + result.stderr


def test_a_scan_says_which_named_files_gave_nothing(mine, tmp_path):
    (path := tmp_path / "history").touch()
    said = mine.scan("--json", "--history", path).stderr
    assert "No session was found" in said and "holds no commands" in said


def test_history_that_is_on_but_not_found_is_reported(cli, home):
    on = {"BYWAY_MINING_HISTORY": "true"}
    assert "--history FILE" in cli("scan", env=on).stderr
    assert "--history" not in cli("scan").stderr
    (home / ".zhistory").write_text(": 1700000000:0;make\n")
    assert "--history" not in cli("scan", env=on).stderr
