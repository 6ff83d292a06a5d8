"""Logs as people save them. A file that was named never gives nothing without a word."""

import gzip
import json
import re

import apsw
import pytest

from byway.transcripts import shell
from tests.support.logs import ClaudeLog, CodexLog
from tests.support.repo import Repo

OTHER_FORMS = {
    "CR": lambda text, rows: text.replace("\n", "\r").encode(),
    "UTF-16 unmarked": lambda text, rows: text.encode("utf-16-le"),
    "UTF-32": lambda text, rows: text.encode("utf-32"),
    "array": lambda text, rows: json.dumps(rows).encode(),
    "indented array": lambda text, rows: json.dumps(rows, indent=2).encode("utf-16"),
    "indented": lambda text, rows: "\r\n".join(json.dumps(it, indent=1) for it in rows).encode(),
}
SPELLINGS = {
    "counts as text": lambda text, rows: re.sub(r'(_tokens": )(\d+)', r'\1"\2"', text).encode(),
    "decimals": lambda text, rows: re.sub(r'(_tokens": \d+)', r"\1.0", text).encode(),
}


@pytest.fixture
def read(cli, tmp_path):
    def sessions(place=tmp_path / "logs"):
        result = cli("sessions", "--json", "--logs", place)
        return [it["total_tokens"] for it in result.json], result.stderr

    return sessions


@pytest.fixture
def log(tmp_path):
    return ClaudeLog(tmp_path / "logs", "/clone").reply(100, 0)


@pytest.mark.parametrize("host", [ClaudeLog, CodexLog])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_another_spelling_reads_like_the_clean_file(tmp_path, read, events, host, spelling):
    log = host(tmp_path / "logs", "/clone").reply(1000, 7).run("make é")
    text = log.path.read_text()
    log.path.write_bytes(SPELLINGS[spelling](text, list(map(json.loads, text.splitlines()))))
    assert read() == ([1117 if host is ClaudeLog else 1007], "")
    assert [it.steps[0].words for it in events()] == [("make", "é")]


@pytest.mark.parametrize("name", ["saved.jsonl", "saved.json"])
@pytest.mark.parametrize("form", OTHER_FORMS)
def test_a_form_that_no_host_writes_is_named_in_every_scan(read, log, tmp_path, form, name):
    text = ClaudeLog(tmp_path / "other", "/clone").reply(7).reply(8).path.read_text()
    rows = list(map(json.loads, text.splitlines()))
    log.path.with_name(name).write_bytes(OTHER_FORMS[form](text, rows))
    log.path.with_name("settings.json").write_text('{\n  "theme": "dark"\n}')
    for _ in range(2):
        totals, said = read()
        assert totals == [100] and f"found in {name}." in said and "one JSON row a line" in said


@pytest.mark.parametrize("count", ['"1,234"', "1.5", str(10**13)])
def test_a_count_that_is_no_plain_number_is_reported(read, log, count):
    log.path.write_text(log.reply(12345, 0).path.read_text().replace("12340", count))
    totals, said = read()
    assert totals == [100] and f"Skipped 1 line of {log.path.name}" in said


@pytest.mark.parametrize(
    "line", ["[1]", '{"a":' * 3000, json.dumps({"text": "x" * 30_000})], ids=len
)
def test_a_line_too_deep_or_too_long_is_reported(read, log, monkeypatch, line):
    for module in ("hosts.jsonl", "transcripts.reading"):
        monkeypatch.setattr(f"byway.{module}.LONGEST_LINE", 20_000)
    log.path.write_text(f"{log.path.read_text()}\n{line}\n")
    log.reply(20, 0)
    totals, said = read()
    assert totals == [120] and "Skipped" in said


@pytest.mark.parametrize("content", [b"", b"notes\n", b'{"a": 1}\n', b'{"sessionId": "s"}\n'])
def test_a_file_that_is_no_log_is_reported_in_every_scan(read, tmp_path, content):
    (path := tmp_path / "saved.txt").write_bytes(content)
    for _ in range(2):
        assert f"No session was found in {path}" in read(path)[1]


def test_a_compressed_log_beside_good_ones_is_reported(read, log):
    log.path.with_name("old.jsonl.gz").write_bytes(gzip.compress(log.path.read_bytes()))
    totals, said = read()
    assert totals == [100] and "old.jsonl.gz" in said and "uncompressed" in said


@pytest.mark.parametrize("cwd", ["/a\0b", "/a\ud83d", "/a" * 5000], ids=len)
def test_an_impossible_folder_in_one_log_spoils_no_other(cli, repo, logs, cwd):
    ClaudeLog(logs, repo.root, "s").run("make")
    ClaudeLog(logs, cwd).read("a.py")
    assert [it["session_id"] for it in cli("sessions", "--json").json] == ["s"]
    assert len(cli("sessions", "--json", "--logs", logs).json) == 2


def test_a_project_whose_path_is_not_utf8(cli, tmp_path, log):
    try:
        root = Repo.create(tmp_path / "caf\udce9").root
    except (OSError, UnicodeError):
        pytest.skip("this file system allows no such name")
    for total in (100, 120):
        (session,) = cli("-C", root, "sessions", "--json", "--logs", log.path).json
        assert session["total_tokens"] == total
        log.reply(20, 0)


def test_older_observations_stay_and_codex_logs_are_read_again(repo, home, logs, events, tmp_path):
    worktree = repo.worktree(tmp_path / "linked").root
    gone = ClaudeLog(logs, repo.root).run("make gone")
    CodexLog(home / ".codex/sessions", worktree).item("CommandExecution", command="make missed")
    events()
    gone.path.unlink()
    repo.git("worktree", "remove", str(worktree))
    database = apsw.Connection(str(repo.root / ".git/byway/observations.db"))
    database.execute("DELETE FROM events WHERE instr(body, 'missed'); PRAGMA user_version = 2")
    database.close()
    assert [it.steps[0].words[1] for it in events()] == ["gone", "missed"]


def test_only_the_start_of_a_long_command_is_kept():
    steps = shell.split("make " + "word " * 100 + "; make" * 10_000)
    assert (len(steps), len(steps[0].words)) == (30, 40)
