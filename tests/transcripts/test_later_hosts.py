"""The logs of Gemini CLI, Copilot CLI and OpenCode tell the same story in the same events."""

import contextlib
import json
import sqlite3

import pytest

TIME = "2026-01-01T00:00:00Z"
OPENCODE_TABLES = """
PRAGMA journal_mode = wal;
CREATE TABLE IF NOT EXISTS session (id PRIMARY KEY, project_id, parent_id, directory, time_created);
CREATE TABLE IF NOT EXISTS message (id PRIMARY KEY, session_id, time_created, time_updated, data);
CREATE TABLE IF NOT EXISTS part (id PRIMARY KEY, message_id, data);
"""


def append(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def gemini(home, root, turn, kind, target, failed):
    log = home / ".gemini/tmp/app/chats/session-1.jsonl"
    if not turn:
        append(log, {"sessionId": "s", "projectHash": "h", "startTime": TIME, "kind": "main"})
        (log.parent.parent / ".project_root").write_text(str(root))
    name, argument = {
        "shell": ("run_shell_command", "command"),
        "read": ("read_file", "file_path"),
    }[kind]
    text = "Output: no such file\nExit Code: 2" if failed else "Output: fine"
    call = {"id": "c", "name": name, "args": {argument: target}, "status": "scheduled"}
    status = "error" if failed and kind == "read" else "success"
    done = call | {
        "status": status,
        "result": [{"functionResponse": {"response": {"output": text}}}],
    }
    tokens = {"input": 100, "cached": 60, "output": 7, "thoughts": 3}
    row = {"id": f"r{turn}", "timestamp": TIME, "type": "gemini", "content": "", "tokens": tokens}
    append(log, row, row | {"toolCalls": [call]}, {"$set": {}}, *[row | {"toolCalls": [done]}] * 2)


def copilot(home, root, turn, kind, target, failed):
    name, argument = {"shell": ("bash", "command"), "read": ("view", "path")}[kind]
    usage = {"inputTokens": 100, "cacheReadTokens": 60, "outputTokens": 10}
    outcome = {"result": {"content": f"text\n<shellId: 1 completed with exit code {int(failed)}>"}}
    if failed and kind == "read":
        outcome = {"success": False, "error": {"message": "Path does not exist"}}
    call = {"toolCallId": f"c{turn}"}
    rows = {} if turn else {"session.start": {"sessionId": "s", "context": {"cwd": str(root)}}}
    rows |= {
        "session.usage_record": {"usage": usage},
        "tool.execution_start": call | {"toolName": name, "arguments": {argument: target}},
        "tool.execution_complete": call | outcome,
    }
    stamped = {"id": f"r{turn}", "timestamp": TIME}
    log = home / ".copilot/session-state/s/events.jsonl"
    append(log, *(stamped | {"type": it, "data": data} for it, data in rows.items()))


def opencode(home, root, turn, kind, target, failed):
    name, argument = {"shell": ("bash", "command"), "read": ("read", "filePath")}[kind]
    state = {"status": "completed", "output": "text", "metadata": {"exit": int(failed)}}
    if failed and kind == "read":
        state = {"status": "error", "error": f"File not found: {target}"}
    part = {"type": "tool", "tool": name, "state": state | {"input": {argument: target}}}
    tokens = {"input": 40, "output": 7, "reasoning": 3, "cache": {"read": 60, "write": 0}}
    time = 1_767_225_600_000 + turn
    message = {"role": "assistant", "time": {"created": time}, "tokens": tokens}
    (path := home / ".local/share/opencode/opencode.db").parent.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.executescript(OPENCODE_TABLES)
        database.execute(
            "REPLACE INTO session VALUES ('s', 'global', NULL, ?, ?)", (str(root), time)
        )
        database.execute(
            "INSERT INTO message VALUES (?, 's', ?, ?, ?)",
            (f"m{turn}", time, time, json.dumps(message)),
        )
        database.execute(
            "INSERT INTO part VALUES (?, ?, ?)", (f"p{turn}", f"m{turn}", json.dumps(part))
        )


@pytest.mark.parametrize("write", [gemini, copilot, opencode])
def test_a_growing_log_gives_each_call_and_response_once(cli, repo, home, events, write):
    turns = [
        ("shell", "make test", True),
        ("read", "gone.py", True),
        ("read", "README.md", False),
        ("read", 7, False),
    ]
    for number, turn in enumerate(turns):
        write(home, repo.root, number, *turn)
        found = events()

    assert [(it.kind, it.target, it.outcome) for it in found] == [
        ("shell", "", "failed"),
        ("read", "gone.py", "missing"),
        ("read", "README.md", "ok"),
    ]
    [session] = cli("sessions", "--json").json
    counted = [session[f"{name}_tokens"] for name in ("input", "output", "cache_read")]
    assert (session["session_id"], session["host"], counted) == (
        "s",
        write.__name__,
        [160, 40, 240],
    )
    assert cli("sessions", "--json", "--logs", home).json == [session]


def test_a_database_that_is_not_opencodes_is_passed_over(cli, home):
    append(home / ".local/share/opencode/opencode.db", "not a database")
    assert cli("sessions", "--json").json == []
