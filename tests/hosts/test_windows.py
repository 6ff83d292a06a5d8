"""What `init` writes on Windows, as far as another system can show it."""

import shutil
import subprocess
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from byway.cli import review_loop
from byway.hosts.claude.install import spellings
from byway.hosts.install import entries

FOLDERS = ["plain", "Jo Smith", "O'Brien", "O\u2019Brien d'Arc", "a$b`c(d)&e;f,g", "José"]
SHELLS = [
    (entries.command_line, ["sh", "-c"]),
    pytest.param(entries.powershell_line, ["pwsh", "-NoProfile", "-c"], marks=pytest.mark.slow),
]


@pytest.mark.parametrize(("line", "shell"), SHELLS)
def test_the_shell_runs_the_hook_from_any_folder(tmp_path, monkeypatch, line, shell):
    if not shutil.which(shell[0]):
        pytest.skip(f"{shell[0]} is not installed")
    for folder in FOLDERS:
        hook = tmp_path / folder / "byway-hook"
        hook.parent.mkdir()
        hook.write_text("#!/bin/sh\ncat\n")
        hook.chmod(0o755)
        monkeypatch.setattr(entries, "program", lambda _, path=str(hook): path)
        done = subprocess.run([*shell, line("byway-hook")], input=b"payload", capture_output=True)
        assert done.stdout.strip() == b"payload", done.stderr


@pytest.mark.parametrize("line", [entries.command_line, entries.powershell_line])
@pytest.mark.parametrize("folder", FOLDERS)
def test_a_second_init_knows_its_own_hook(monkeypatch, line, folder):
    monkeypatch.setattr(entries, "program", lambda name: f"C:/Users/{folder}/{name}.exe")
    assert entries.runs({"command": line("byway-hook")}, "byway-hook")


def test_hooks_that_an_earlier_init_doubled_are_removed():
    document = {"hooks": {"Stop": [entries.group("C:/Users/O'Brien/byway-hook.exe")] * 2}}
    entries.remove_hooks(document)
    assert document == {}


def test_the_server_is_listed_under_both_spellings_of_a_drive():
    assert spellings(PureWindowsPath(r"C:\Work\app")) == ["C:/Work/app", "c:/Work/app"]
    assert spellings(PureWindowsPath(r"\\host\share\app")) == ["//host/share/app"]
    assert spellings(PurePosixPath("/Work/app")) == ["/Work/app"]


def test_review_knows_the_arrow_keys(monkeypatch):
    keys = iter(["\xe0P", "\xe0H", "\x00M", "\x00K"])
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("click.getchar", keys.__next__)
    assert [review_loop._read_key() for _ in range(4)] == ["n", "b", "n", "b"]
