"""What counts as the reply that ends a turn, in each host's log."""

import contextlib
import json
import shutil
import sqlite3

import pytest

from byway.project.project import Project
from byway.transcripts.replies import read_replies
from tests.support.logs import ClaudeLog, CodexLog
from tests.transcripts.test_later_hosts import OPENCODE_TABLES, TIME, append


@pytest.fixture
def replies(repo, tmp_path):
    def read():
        found = read_replies(Project.find(repo.root), tmp_path / "logs", [])
        return [(it.session, it.asked, it.text) for it in found]

    return read


def say(log, text, **more):
    return log.reply(content=[{"type": "text", "text": text}], **more)


def claude(folder, root):
    log = say(ClaudeLog(folder, root, "s").prompt("Fix it"), "Looking.").run("make")
    say(say(log, "Fixed."), "No response requested.", model="<synthetic>")
    say(ClaudeLog(folder, root, "s", agent="a"), "A subagent's report.")
    shutil.copy(log.path, folder / "copy.jsonl")


def codex(folder, root):
    log = CodexLog(folder, root, "s").prompt("Fix it")
    log.row("event_msg", type="agent_message", message="Looking.").run("make")
    log.item("AgentMessage", content=[{"type": "Text", "text": "Fixed."}])
    log.row("event_msg", type="task_complete").run("make")


def gemini(folder, root):
    call = {"id": "c", "name": "glob", "args": {"pattern": "*"}, "status": "success"}
    parts = [{"text": "Hmm.", "thought": True}, {"text": "Fixed."}]
    append(
        folder / "s.jsonl",
        {"sessionId": "s", "projectHash": "h", "startTime": TIME},
        {"id": "1", "type": "user", "content": "Fix it"},
        {"id": "2", "type": "gemini", "content": "Looking.", "toolCalls": [call]},
        {"id": "3", "type": "gemini", "content": parts},
    )


def copilot(folder, root):
    rows = [
        ("session.start", {"sessionId": "s", "context": {"cwd": str(root)}}),
        ("user.message", {"content": "Fix it"}),
        ("assistant.message", {"content": "Fixed."}),
        ("assistant.message", {"content": "A subagent's report.", "parentToolCallId": "c"}),
    ]
    append(folder / "s.jsonl", *({"type": kind, "data": data} for kind, data in rows))


def opencode(folder, root):
    folder.mkdir()
    messages = [
        ({"role": "user", "summary": {"diffs": []}}, "Fix it"),
        ({"role": "assistant"}, "Fixed."),
        ({"role": "assistant", "summary": True}, "So far we have done much."),
    ]
    with contextlib.closing(sqlite3.connect(folder / "opencode.db")) as database, database:
        database.executescript(OPENCODE_TABLES)
        database.execute("INSERT INTO session VALUES ('s', 'global', NULL, ?, 1)", (str(root),))
        for n, (message, text) in enumerate(messages):
            part = json.dumps({"type": "text", "text": text})
            row = (f"m{n}", n, n, json.dumps(message))
            database.execute("INSERT INTO message VALUES (?, 's', ?, ?, ?)", row)
            database.execute("INSERT INTO part VALUES (?, ?, ?)", (f"p{n}", f"m{n}", part))


@pytest.mark.parametrize("write", [claude, codex, gemini, copilot, opencode])
def test_only_the_main_threads_last_words_count(repo, tmp_path, replies, write):
    write(tmp_path / "logs", repo.root)
    assert replies() == [("s", "Fix it", "Fixed.")]


def test_a_turn_that_nobody_typed_does_not_swallow_the_reply_before(repo, tmp_path, replies):
    log = say(ClaudeLog(tmp_path / "logs", repo.root, "s").prompt("Fix it"), "Fixed.")
    say(log.prompt("<command-name>/review</command-name>").run("make"), "Reviewed.")
    say(log.prompt("Again"), "Looking.").run("make")
    assert replies() == [("s", "Fix it", "Fixed."), ("s", "", "Reviewed.")]
