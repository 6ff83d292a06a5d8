"""Shell history in each format."""

import random
import shutil
import subprocess

import pytest

from byway.project.project import Project
from byway.transcripts.observe import observe
from byway.transcripts.shell_history import read_entries, usual_files

WHEN = 1_700_000_000


@pytest.mark.parametrize(
    ("content", "time"),
    [
        ("make é\nmake a \\\n b\n".encode(), 0),
        (f"#{WHEN}\nmake é\n#{WHEN}\nmake a b\n".encode(), WHEN),
        (f": {WHEN}:0;make é\n: {WHEN}:3;make a \\\\\nb\n".encode(), WHEN),
        (
            f"- cmd: make é\n  when: {WHEN}\n  paths:\n    - é\n"
            f"- cmd: make a b\n  when: {WHEN}\n".encode(),
            WHEN,
        ),
        ("make é\r\n\r\nmake a `\r\n b".encode("utf-8-sig"), 0),
        ("    1  make é\n 1002  2026-01-02 03:04:05 make a b\n".encode(), 0),
    ],
    ids=["bash", "bash with times", "zsh", "fish", "powershell", "list"],
)
def test_formats(tmp_path, content, time):
    (path := tmp_path / "history").write_bytes(content)
    entries = [(it.command.split(), it.time) for it in read_entries(str(path)) if it.command]
    assert entries == [(["make", "é"], time), (["make", "a", "b"], time)]


def test_zsh_escapes_some_bytes(tmp_path):
    (path := tmp_path / "history").write_bytes(b": 1:0;echo \xe6\x83\xb7\xa5\n")
    assert [it.command for it in read_entries(str(path))] == ["echo 日"]


def test_a_half_written_command_is_replaced_by_the_whole(tmp_path, events):
    (path := tmp_path / "history").write_text("make one\nmake tw")
    events(history=path)
    path.write_text("make one\nmake two\nmake three\n")
    assert [it.steps[0].words[1] for it in events(history=path)] == ["one", "two", "three"]


def test_history_is_read_only_when_turned_on_locally(repo, home, events, monkeypatch):
    repo.write("Makefile", "")
    repo.write("byway.toml", "[mining]\nhistory = true\n")
    (home / "other").mkdir()
    (home / ".bash_history").write_text(
        f"make here\ncargo build\ncd ~/other\nmake there\ncd {repo.root}\nmake back\n"
    )
    assert events() == []
    monkeypatch.setenv("BYWAY_MINING_HISTORY", "true")
    assert [it.steps[0].words[1] for it in events()] == ["here", "back"]


def commands(path):
    return [it.command for it in read_entries(str(path)) if it.command]


@pytest.mark.parametrize(
    ("program", "flags", "setup"),
    [
        ("bash", ["--norc"], "HISTFILE=~/h"),
        ("bash", ["--norc"], "HISTFILE=~/h HISTTIMEFORMAT=%s"),
        ("zsh", ["-f"], "HISTFILE=~/h SAVEHIST=99; setopt rcs"),
        ("zsh", ["-f"], "HISTFILE=~/h SAVEHIST=99; setopt rcs extendedhistory"),
    ],
)
def test_what_real_shells_write(tmp_path, program, flags, setup):
    if not (found := shutil.which(program)):
        pytest.skip(f"{program} is not installed")
    typed = ["echo é 日本 → ă", "echo 'one\nmake two'", "true <<EOF\ndon't make\nEOF", "true last"]
    subprocess.run(
        [found, *flags, "-i"],
        input="\n".join([setup, *typed, "exit\n"]).encode(),
        env={"HOME": str(tmp_path), "LANG": "C.UTF-8", "PATH": ""},
        capture_output=True,
        start_new_session=True,
        timeout=60,
    )
    assert commands(tmp_path / "h")[1:-1] == typed


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("cd .\\src\\\r\nmake\r\n", ["cd .\\src\\", "make"]),
        ("if (1) {`\n  make`\n}\r\nmake b\r\n", ["if (1) {\n  make\n}", "make b"]),
        (f"#{WHEN}\necho a\\\\\n#{WHEN}\nmake\n", ["echo a", "make"]),
        ("make a # don't\nmake b # won't\n", ["make a # don't", "make b # won't"]),
        ("- cmd: make a\\nand make b\n- cmd: make c\n", ["make a && make b", "make c"]),
    ],
)
def test_where_a_command_ends(tmp_path, content, expected):
    (path := tmp_path / "history").write_bytes(content.encode())
    assert commands(path) == expected


def test_a_quote_that_stays_open_takes_no_other_command(tmp_path):
    lines = ["echo it's", *["make"] * 200, "echo it's"]
    (path := tmp_path / "history").write_text("\n".join(lines))
    assert commands(path) == lines


def test_each_terminal_programs_powershell_history_is_found(tmp_path):
    path = tmp_path / "powershell" / "PSReadLine" / "Visual Studio Code Host_history.txt"
    path.parent.mkdir(parents=True)
    path.touch()
    assert usual_files({"HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}) == [str(path)]


@pytest.mark.parametrize(
    "content",
    [
        *("make a\r\n".encode(it) for it in ("utf-16", "utf-16-le")),
        b"make a\rmake b\r",
        b"",
        b"ls\n",
        b"SQLite format 3\0make\n",
        b'{"cmd": "make"}\n',
        bytes(range(256)),
    ],
)
def test_a_named_file_without_commands_is_reported_in_every_scan(repo, tmp_path, content):
    (path := tmp_path / "history").write_bytes(content)
    for _ in range(2):
        index = observe(Project.find(repo.root), history=path)
        index.close()
        assert "holds no commands" in index.warnings[0]


def test_any_history_is_read_forwards_to_its_end(tmp_path):
    parts = [*"'\"`\\\n\n\r \0#é", "make", "<<E", "E", f"#{WHEN}", ": 1:0;", "- cmd: ", "  when: 1"]
    chance, path = random.Random(1), tmp_path / "history"
    for _ in range(300):
        path.write_bytes(f"x  \n{''.join(chance.choices(parts, k=30))}\n\n\nend\n".encode())
        entries = list(read_entries(str(path)))
        assert [it.end for it in entries] == sorted({it.end for it in entries})
        assert entries[-1].end == path.stat().st_size
