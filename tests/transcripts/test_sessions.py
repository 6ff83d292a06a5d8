"""`byway sessions`: whose logs are read, and each response counted once."""

import json
import shutil

from tests.support.logs import ClaudeLog, CodexLog
from tests.support.repo import Repo


def totals(cli, *flags):
    return {it["session_id"]: it["total_tokens"] for it in cli("sessions", "--json", *flags).json}


def test_a_response_in_several_rows_counts_once_with_its_last_output(cli, repo, logs):
    log = ClaudeLog(logs, repo.root).reply(1000, 1, id="a").reply(1000, 50, id="a")
    log.reply(9999, model="<synthetic>").row(
        "api-request-blob", message={"usage": {"input_tokens": 7}}
    )
    log.compact().reply(300, 20)
    (session,) = cli("sessions", "--json").json
    assert (session["responses"], session["output_tokens"], session["total_tokens"]) == (
        2,
        70,
        1370,
    )
    assert (session["peak_context"], session["compactions"]) == (1050, 1)
    assert "1,370 tokens" in cli("sessions").stdout


def test_a_fork_adds_only_its_own_responses(cli, repo, logs):
    parent = ClaudeLog(logs, repo.root, "parent").reply(1000, 0)
    fork = ClaudeLog(logs, repo.root, "second")
    fork.path.write_text(parent.path.read_text().replace('"parent"', '"second"'))
    fork.reply(200, 0)
    assert totals(cli) == {"parent": 1000, "second": 200}


def test_subagents_add_tokens_but_not_peak(cli, repo, logs):
    log = ClaudeLog(logs, repo.root, "s").reply(100, 0)
    ClaudeLog(logs, repo.root, "s", agent="nested").reply(5000, 0, id="copied")
    flat = ClaudeLog(logs, repo.root, "s", agent="flat").reply(700, 0)
    flat.path.rename(logs / "agent-flat.jsonl")
    copy = {"type": "assistant", "message": {"id": "copied", "usage": {"input_tokens": 5000}}}
    log.row("progress", data={"type": "agent_progress", "agentId": "nested", "message": copy})
    (session,) = cli("sessions", "--json").json
    assert (session["total_tokens"], session["peak_context"]) == (5800, 100)


def test_codex_cached_tokens_repeats_and_replays(cli, repo, home):
    folder = home / ".codex" / "sessions" / "2026"
    parent = CodexLog(folder, repo.root, "parent", start=1e9).reply(1000, 10, cached=800)
    counted = json.loads(parent.path.read_text().splitlines()[-1])["payload"]
    parent.row("event_msg", **counted)
    fork = CodexLog(folder, repo.root, "second", forked_from_id="parent").row(
        "event_msg", **counted
    )
    fork.total = parent.total
    fork.reply(200, 0)
    CodexLog(folder, repo.root, "twin").reply(1000, 10)
    assert totals(cli) == {"parent": 1010, "second": 200, "twin": 1010}
    first = cli("sessions", "--json").json[-1]
    assert (first["input_tokens"], first["cache_read_tokens"]) == (200, 800)


def test_codex_subagents_and_reviewers_belong_to_their_session(cli, repo, home):
    folder, spawn = home / ".codex" / "sessions", {"thread_spawn": {"parent_thread_id": "s"}}
    CodexLog(folder, repo.root, "s").reply(100, 0)
    CodexLog(folder, repo.root, source={"subagent": spawn}).reply(20, 0)
    CodexLog(folder, repo.root, source={"subagent": "review"}, parent_thread_id="s").reply(3, 0)
    assert totals(cli) == {"s": 123}


def test_only_this_projects_sessions_are_read(cli, repo, logs, tmp_path):
    folders = {
        "own": repo.root / "src",
        "worktree": repo.worktree(tmp_path / "linked").root,
        "neighbour": f"{repo.root}-2",
        "nested": Repo.create(repo.root / "vendor").root,
    }
    for name, cwd in folders.items():
        ClaudeLog(logs, cwd, name).reply()
    assert set(totals(cli)) == {"own", "worktree"}
    assert set(totals(cli, "--logs", logs)) == set(folders)


def test_a_second_copy_of_the_logs_lists_the_same_totals(cli, repo, logs, tmp_path):
    ClaudeLog(logs, repo.root, "s").reply(100, 0)
    assert totals(cli) == {"s": 100}
    assert totals(cli, "--logs", shutil.copytree(logs, tmp_path / "copy")) == {"s": 100}


def test_a_project_without_logs_gets_no_state(cli, repo, logs):
    ClaudeLog(logs, "/elsewhere").reply()
    assert "No sessions" in cli("sessions").stdout
    assert not (repo.root / ".git" / "byway").exists()


def test_reading_can_be_switched_off(cli, repo, logs):
    ClaudeLog(logs, repo.root).reply()
    assert cli("sessions", "--json", env={"BYWAY_MINING_LOGS": "false"}).json == []


def test_a_missing_folder_is_bad_input(cli):
    assert "--logs" in cli("sessions", "--logs", "nowhere", expect=2).stderr


def test_broken_lines_are_skipped_and_a_half_line_waits(cli, repo, logs):
    log = ClaudeLog(logs, repo.root, "s").reply(100, 0)
    with log.path.open("ab") as file:
        file.write(
            b'{"type": "assi\n\n\xff\x00\n[1]\n{"type":"user","message":7}\n' + b"[" * 9999 + b"\n"
        )
    log.reply(20, 0, content=[{"type": "text", "text": "cut \ud83d"}]).reply(300, 0)
    whole = log.path.read_bytes()
    log.path.write_bytes(whole[:-30])
    (logs / "empty.jsonl").touch()
    assert totals(cli) == {"s": 120}
    log.path.write_bytes(whole)
    assert totals(cli) == {"s": 420}


def test_a_byte_order_mark_and_windows_line_ends(cli, repo, logs):
    log = ClaudeLog(logs, repo.root, "s").reply(100, 0).reply(20, 0)
    log.path.write_bytes(log.path.read_text().replace("\n", "\r\n").rstrip().encode("utf-8-sig"))
    assert totals(cli) == {"s": 120}


def test_a_rescan_reads_only_what_was_appended(cli, repo, logs):
    log = ClaudeLog(logs, repo.root, "s").prompt("x" * 2000).reply(105, 0, id="middle")
    log.prompt("y" * 2000)
    assert totals(cli) == {"s": 105}
    log.path.write_text(log.path.read_text().replace('"middle"', '"unseen"'))
    log.reply(20, 0)
    assert totals(cli) == {"s": 125}


def test_a_rewritten_log_is_read_again_and_a_deleted_one_is_remembered(cli, repo, logs):
    log = ClaudeLog(logs, repo.root, "s").reply(100, 0)
    assert totals(cli) == {"s": 100}
    log.path.unlink()
    log.reply(7, 0).reply(8, 0)
    assert totals(cli) == {"s": 15}
    shutil.rmtree(logs)
    assert totals(cli) == {"s": 15}


def test_damaged_observations_are_rebuilt(cli, repo, logs):
    ClaudeLog(logs, repo.root, "s").reply(100, 0)
    totals(cli)
    (repo.root / ".git/byway/observations.db").write_bytes(b"nonsense" * 999)
    assert totals(cli) == {"s": 100}


def test_batches_and_workers_give_the_same_totals(cli, repo, logs, monkeypatch):
    monkeypatch.setattr("byway.transcripts.reading.LOG_BATCH", 1000)
    monkeypatch.setattr("byway.transcripts.reading._WORTH_WORKERS", 1000)
    for name in "abc":
        log = ClaudeLog(logs, repo.root, name)
        for _ in range(20):
            log.run("make")
    assert totals(cli) == dict.fromkeys("abc", 20 * 110)


def test_listing_sessions_keeps_no_events_and_a_scan_then_finds_them_all(cli, repo, logs, events):
    log = ClaudeLog(logs, repo.root, "s").run("make earliest").reply(100, 0)
    totals(cli)
    assert b"earliest" not in (repo.root / ".git/byway/observations.db").read_bytes()
    log.run("make second")
    counted = totals(cli)
    assert [it.steps[0].words[1] for it in events()] == ["earliest", "second"]
    assert totals(cli) == counted
    log.run("make third")
    totals(cli)
    assert [it.steps[0].words[1] for it in events()] == ["earliest", "second", "third"]
