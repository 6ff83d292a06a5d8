"""`byway-hook` as a real process: it always exits 0, and is light when idle."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import apsw
import pytest

from byway.inbox.delivery import dispatch
from byway.store.local.outbox import FILE_NAME
from tests.support.cli import Cli
from tests.support.hook_driver import Agent, run_hook
from tests.support.repo import Repo
from tests.support.waiting import wait_until


@pytest.fixture
def session(cli):
    return Agent(cli, "session-a")


@pytest.fixture
def answered(cli):
    asked = cli("ask", "Which cache?", "--json", env={"CLAUDE_CODE_SESSION_ID": "session-a"}).json
    cli("answer", asked["suggestion_id"], "Memcached")
    return asked["suggestion_id"]


def quiet(done):
    return (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"\xff\xfe\x00garbage",
        b"[1]",
        b"[" * 100_000,
        b'{"hook_event_name": "FromTheFuture", "session_id": "session-a"}',
        b'{"hook_event_name": "Stop", "session_id": 7, "cwd": [], "tool_input": 1}',
        b'{"hook_event_name": "Stop", "session_id": "\\ud800", "cwd": "\\u0000"}',
    ],
    ids=lambda data: repr(data[:30]),
)
def test_bad_payloads_and_unknown_flags_are_harmless(repo, answered, data):
    assert quiet(run_hook(data, "--no-such-flag", cwd=repo.root))


def test_it_creates_nothing_where_byway_is_not_in_use(repo, session, home):
    before = sorted(repo.root.rglob("*"))
    for name in ("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "SessionEnd"):
        assert quiet(run_hook(session.payload(name)))
    assert quiet(run_hook(session.payload("Stop", cwd=str(home))))
    assert sorted(repo.root.rglob("*")) == before and not list(home.iterdir())


def test_after_init_it_still_creates_no_store(cli, repo, session):
    cli("init", "--host", "claude", "--yes")
    assert quiet(run_hook(session.payload("UserPromptSubmit")))
    assert not list(repo.root.rglob("*.db"))


def test_no_event_gets_a_reply_from_an_empty_inbox(cli, repo, session):
    cli("--as", "developer", "withdraw", cli.add()["suggestion_id"])
    events = "SessionStart UserPromptSubmit PreToolUse PostToolUse SubagentStop Stop SessionEnd"
    for name in events.split():
        payload = session.payload(name, tool_name="Bash", tool_input={"command": "ls"})
        assert quiet(run_hook(payload, env={"BYWAY_WATCHDOG_ENABLED": "0"})), name
    assert not (repo.root / ".git/byway/hook-error.txt").exists()


def test_parallel_hooks_deliver_once(session, answered):
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(run_hook, [session.payload("PostToolUse")] * 4))
    runs.append(run_hook(session.payload("PostToolUse")))
    assert sum(done.stdout.count(b"Memcached") for done in runs) == 1


def test_a_store_locked_by_a_writer_still_delivers(repo, session, answered):
    writer = apsw.Connection(str(repo.root / ".git/byway/byway.db"))
    writer.execute("BEGIN EXCLUSIVE")
    done = run_hook(json.dumps(session.payload("PostToolUse")).encode("utf-16"))
    writer.close()
    assert b"Memcached" in done.stdout


def test_a_corrupt_store_is_left_alone(repo, session, answered):
    store = repo.write(".git/byway/byway.db", b"not a database" * 500)
    assert quiet(run_hook(session.payload("PostToolUse")))
    assert store.read_bytes() == b"not a database" * 500


def test_a_corrupt_outbox_is_rebuilt(repo, session, answered):
    repo.write(f".git/byway/{FILE_NAME}", b"not a database" * 500)
    assert b"Memcached" in run_hook(session.payload("PostToolUse")).stdout


def test_code_in_the_project_is_never_imported(repo, session, answered):
    for name in ("json.py", "byway/__init__.py"):
        repo.write(name, "open('ran', 'w')")
    assert b"Memcached" in run_hook(session.payload("PostToolUse"), cwd=repo.root).stdout
    assert not (repo.root / "ran").exists()


def test_a_backlog_is_cleared_in_the_background(cli, session, answered):
    drafts = [
        {
            "title": f"Idea {number:x} x",
            "description": f"Details of idea {number:x}x",
            "type": "learning",
        }
        for number in range(dispatch.PAGE + 1)
    ]
    cli("add", "-", input=json.dumps(drafts))
    wait_until(lambda: b"Memcached" in run_hook(session.payload("PostToolUse")).stdout)


def test_an_idle_session_is_woken_only_for_an_answer_that_needs_action(cli, session):
    def hook(name, **fields):
        return run_hook(session.payload(name, **fields), env={"BYWAY_HOOKS_WAKE": "1"})

    shell = {"CLAUDE_CODE_SESSION_ID": "session-a"}
    agreed, differs = (
        cli("ask", question, "--assume", "Redis", "--json", env=shell).json["suggestion_id"]
        for question in ("Which cache?", "Which queue?")
    )
    assert "watchPaths" not in run_hook(session.payload("SessionStart")).stdout.decode()
    [bell] = json.loads(hook("SessionStart").stdout)["hookSpecificOutput"]["watchPaths"]
    cli("answer", agreed, "Redis")
    assert quiet(hook("FileChanged", file_path=bell))

    hook("UserPromptSubmit")
    hook("Stop")
    cli("answer", differs, "RabbitMQ")
    assert os.path.getsize(bell) and quiet(hook("FileChanged", file_path="/another/file"))
    woken = hook("FileChanged", file_path=bell)

    assert woken.returncode == 2 and b"RabbitMQ" in woken.stderr
    assert quiet(hook("FileChanged", file_path=bell))


def test_the_daily_scan_is_optional_and_daily(repo, session, answered, monkeypatch):
    started = []
    monkeypatch.setattr("byway.hooks.freshness.ensure", lambda *_: None)
    monkeypatch.setattr("byway.project.background.start", lambda *given: started.append(given))
    session.event("SessionStart")
    assert not started

    session.env = {"BYWAY_SCAN_DAILY": "1"}
    session.event("SessionStart")
    session.event("SessionStart")

    assert started == [("byway", ["scan", "--json"], str(repo.root))]


def test_the_idle_path_imports_nothing_heavier_than_apsw(cli, repo, session):
    cli.add(context={"related_files": ["elsewhere.py"]})
    payload = session.payload("PostToolUse", tool_name="Read", tool_input={"file_path": "a.py"})
    payload["transcript_path"] = str(repo.write("log", '{"type": "assistant"}'))
    run_hook(payload)

    def imports(code):
        command = [sys.executable, "-X", "importtime", "-c", code]
        done = subprocess.run(command, input=json.dumps(payload), capture_output=True, text=True)
        return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    extra = imports("from byway.hooks.main import main; main()") - imports("import apsw")

    assert "byway.hooks.messages" in extra
    assert {name for name in extra if not name.startswith("byway")} <= {"zlib", "_json"}


def test_a_sync_that_finishes_late_does_not_hold_back_the_next_answer(cli, repo, monkeypatch):
    session, shell = Agent(cli, "session-a"), {"CLAUDE_CODE_SESSION_ID": "session-a"}
    question = cli("ask", "Which cache?", "--json", env=shell).json["suggestion_id"]
    monkeypatch.setattr("byway.hooks.freshness._DEADLINE_SECONDS", 0)
    session.tool()
    wait_until(lambda: not (repo.root / ".git/byway/sync-failed").exists())

    cli("answer", question, "Memcached")

    assert b"Memcached" in run_hook(session.payload("Stop")).stdout


def test_a_payload_over_the_limit_is_skipped_with_a_word(session, answered):
    done = run_hook(session.payload("PostToolUse", tool_response="x" * 65 * 1024 * 1024))
    assert (done.returncode, done.stdout) == (0, b"") and b"64 MB" in done.stderr
    assert b"Memcached" in run_hook(session.payload("PostToolUse")).stdout


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_it_delivers_in_a_folder_whose_name_is_not_utf_8(tmp_path):
    cli = Cli(Repo.create(tmp_path / os.fsdecode(b"caf\xe9")).root)
    asked = cli("ask", "Which cache?", "--json", env={"CLAUDE_CODE_SESSION_ID": "a"}).json
    cli("answer", asked["suggestion_id"], "Memcached")
    assert b"Memcached" in run_hook(Agent(cli, "a").payload("PostToolUse")).stdout


def test_a_fault_in_one_part_is_recorded_and_silences_no_other(repo, session, answered):
    repo.write(".git/byway/watchdog", "A file where the watchdog wants a folder.")

    done = run_hook(session.payload("PostToolUse", transcript_path="log.jsonl"))

    assert done.returncode == 0 and b"Memcached" in done.stdout
    assert "watchdog" in (repo.root / ".git/byway/hook-error.txt").read_text("utf-8")
