"""Shell history in each format."""

import pytest

from byway.hosts.history import read_entries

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
        ("make é\r\nmake a b\r\n".encode("utf-16"), 0),
        ("make é\nmake a b\n".encode("cp1252"), 0),
    ],
    ids=["bash", "bash with times", "zsh", "fish", "powershell", "utf-16", "cp1252"],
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
