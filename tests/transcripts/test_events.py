"""What is kept of each call."""

import json
import re

import pytest

from byway.transcripts.keywords import keywords
from byway.transcripts.problems import diagnose
from tests.support.clients import Codex
from tests.support.logs import ClaudeLog, CodexLog
from tests.support.model_server import Call, ModelServer, Raw


def commands(events):
    return [(step.folder, " ".join(step.words)) for event in events for step in event.steps]


def test_a_command_line_is_reduced_to_what_it_does(repo, logs, events):
    ClaudeLog(logs, repo.root).run(
        f"cd {repo.root}/web && timeout 60 npm test 2>&1 | tail -5; git status\n"
        "git commit -m \"$(cat <<'EOF'\nrm -rf prose\nEOF\n)\"; cd /tmp && make"
    )
    assert commands(events()) == [("web", "npm test"), ("web", 'git commit -m "…"')]


def test_looking_through_the_shell_counts_as_reading(repo, home, events):
    log = CodexLog(home / ".codex/sessions", repo.root)
    log.run("sed -n '10,20p' src/a.py").run("rg -n 'def load' src", "", failed=True).edit(
        "src/a.py"
    )
    log.run("cat a.txt b.txt", "text\ncat: b.txt: No such file or directory", failed=True)
    assert [(it.kind, it.target, it.outcome) for it in events()] == [
        ("read", "src/a.py", "ok"),
        ("search", "def load", "empty"),
        ("edit", "src/a.py", "ok"),
        ("read", "a.txt", "ok"),
        ("read", "b.txt", "missing"),
    ]
    assert events()[0].lines == (10, 20)


def test_older_codex_rows(repo, home, events):
    log = CodexLog(home / ".codex/sessions", repo.root)
    log.row("event_msg", type="user_message", message="Repair the build").prompt("Repair the build")
    output = json.dumps({"output": "error: no such target", "metadata": {"exit_code": 2}})
    log.call("shell", {"command": ["bash", "-lc", "make all"]}, output)
    assert [(it.kind, it.outcome) for it in events()] == [("prompt", "ok"), ("shell", "failed")]
    assert commands(events()) == [("", "make all")]


def test_a_slow_command_ends_in_a_later_call(repo, home, events):
    log, running = (
        CodexLog(home / ".codex/sessions", repo.root),
        "Process running with session ID 7",
    )
    log.call("exec_command", {"cmd": "make all"}, running)
    for output in (running, "Process exited with code 2\nOutput:\nerror: no such target"):
        log.call("write_stdin", {"session_id": 7}, output)
    assert [(it.outcome, len(it.problems)) for it in events()] == [("failed", 1)]


def test_a_result_may_come_in_a_later_scan(repo, logs, events):
    log = ClaudeLog(logs, repo.root)
    call = log.use("Bash", command="make")
    assert events() == []
    log.result(call, "Exit code 2", failed=True)
    assert [it.outcome for it in events()] == ["failed"]


def test_refused_calls_and_the_hosts_own_text_are_left_out(repo, logs, events):
    log = ClaudeLog(logs, repo.root)
    log.tool("Bash", "The user doesn't want to proceed with this tool use.", True, command="make")
    log.prompt("<task-notification>add an endpoint</task-notification>")
    log.prompt("add an endpoint", isMeta=True).prompt("add an endpoint", isCompactSummary=True)
    log.prompt("add an endpoint", origin={"kind": "task"})
    assert events() == []


@pytest.mark.parametrize(
    ("cwd", "path"),
    [
        ("/Users/a/clone", "/Users/a/clone/app/models.py"),
        ("/Users/a/clone/app", "/Users/a/clone/app/models.py"),
        ("/Users/a/app", "/Users/a/app/app/models.py"),
        ("/Users/a/clone", "/Users/a/clone/.worktrees/a/topic/app/models.py"),
        ("/Users/a/clone/.claude/worktrees/x", "/Users/a/clone/.claude/worktrees/x/app/models.py"),
        ("C:\\work\\clone", "C:\\work\\clone\\app\\models.py"),
        ("c:\\work\\clone", "C:\\work\\clone\\app\\models.py"),
    ],
)
def test_other_checkouts_are_mapped_onto_this_one(repo, tmp_path, events, cwd, path):
    repo.write("app/models.py", "")
    log = ClaudeLog(tmp_path / "logs", cwd)
    log.tool("Read", file_path=path).tool("Read", file_path="/etc/hosts")
    assert [it.target for it in events(logs=tmp_path / "logs")] == ["app/models.py"]


def test_no_secret_and_no_prose_is_stored(repo, logs, events):
    log = ClaudeLog(logs, repo.root).prompt("please rename zebrafish everywhere")
    log.run("API_TOKEN=swordfish1 ./deploy", "fatal: cannot reach https://u:swordfish2@host/", True)
    log.search("password=swordfish3").run("git commit -m 'the zebrafish is now renamed'")
    log.use("Bash", command="mysql -pswordfish4")
    assert len(events()) == 4
    stored = (repo.root / ".git/byway/observations.db").read_bytes()
    assert b"deploy" in stored and b"mysql" in stored
    assert b"swordfish" not in stored and b"zebrafish" not in stored


def test_a_dry_run_writes_nothing(repo, logs, events):
    ClaudeLog(logs, repo.root).run("make")
    assert len(events(keep=False)) == 1
    assert not (repo.root / ".git/byway").exists()


@pytest.mark.parametrize(
    ("output", "rule", "file"),
    [
        ("a/b.go:1:2: error is unwrapped (wrapcheck)", "wrapcheck", "a/b.go"),
        ("a.py:1:2: B904 Raise from the error", "B904", "a.py"),
        ("B904 [*] Raise from the error\n --> a.py:1:2\n  |", "B904", "a.py"),
        ("a.py:3: error: Missing annotation  [no-untyped-def]", "no-untyped-def", "a.py"),
        (
            "/p/a.ts\n  1:2  error  Unexpected any  @ts/no-explicit-any",
            "@ts/no-explicit-any",
            "/p/a.ts",
        ),
        ("a.ts(1,2): error TS7006: Implicit any.", "TS7006", "a.ts"),
        ("\x1b[1ma.rb\x1b[0m:1:2: C: Style/GuardClause: Use one.", "Style/GuardClause", "a.rb"),
        (
            "warning: needless\n --> a.rs:1:2\n = help: see https://x/rust-clippy/master/index.html#ptr_arg",
            "clippy::ptr_arg",
            "a.rs",
        ),
    ],
)
def test_a_checkers_rule_is_found_even_behind_a_pipe(output, rule, file):
    failed, (problem,) = diagnose(output, failed=False)
    assert (failed, problem.key, problem.file) == (True, rule, file)


@pytest.mark.parametrize(
    "output",
    [
        "a.go:1:2: undefined: x (typecheck)",
        "--- FAIL: TestX\nError: bad thing",
        "FAILED tests/test_a.py::test_b - AssertionError\n1 failed",
        "make: *** [test] Error 1",
    ],
)
def test_ordinary_development_fails_without_a_key(output):
    assert diagnose(output, failed=False) == (True, [])


def test_an_accent_counts_the_same_however_it_is_encoded():
    assert keywords("Add the cafe\u0301 page") == keywords("Add the caf\u00e9 page")


def test_one_error_has_one_key():
    keys = {
        diagnose(f"Error: port {port} already in use by /tmp/{port}x/pid", True)[1][0].key
        for port in (80, 8080)
    }
    assert len(keys) == 1


def test_errors_that_passing_tests_provoke_are_no_failure(repo, logs, events):
    log = ClaudeLog(logs, repo.root).run("bun test | tail", "error: bad input\n 12 pass\n 0 fail")
    log.run('git commit -m "One\n\nTwo; three"', "error: bad input\n[main 1234567] One")
    assert [it.outcome for it in events()] == ["ok", "ok"]


def test_what_codex_does_from_a_script(repo, home, events):
    log = CodexLog(home / ".codex/sessions", repo.root)
    ran = {"command": ["/bin/bash", "-lc", "make all"], "cwd": (repo.root / "a b").as_uri()}
    log.item("CommandExecution", **ran, exit_code=2, aggregated_output="error: no such target")
    log.item("CommandExecution", **ran, status="declined")
    log.item("CommandExecution", **ran, source="unified_exec_interaction")
    log.item("FileChange", changes={str(repo.root / "a.py"): {"type": "add", "content": "x"}})
    assert [(it.kind, it.target, it.outcome) for it in events()] == [
        ("shell", "", "failed"),
        ("edit", "a.py", "ok"),
    ]
    assert commands(events()) == [("a b", "make all")]


@pytest.mark.slow
def test_a_real_codex_log_with_a_script_and_a_slow_command(repo, tmp_path, cli, events):
    patch = json.dumps("*** Begin Patch\n*** Add File: b.txt\n+b\n*** End Patch\n")
    script = f"await tools.exec_command({{cmd: 'make b'}}); await tools.apply_patch({patch})"
    call = {"type": "custom_tool_call", "call_id": "c", "name": "exec", "input": script}
    usage = {"input_tokens": 90, "output_tokens": 0, "total_tokens": 90}
    usage["input_tokens_details"] = {"cached_tokens": 10, "cache_write_tokens": 20}
    stream = [
        {"type": "response.output_item.done", "item": call},
        {"type": "response.completed", "response": {"id": "r", "usage": usage}},
    ]
    body = "".join(f"event: {it['type']}\ndata: {json.dumps(it)}\n\n" for it in stream)

    def wait(request):
        running = re.findall(r"session ID (\d+)", request.text)[-1]
        return Call("write_stdin", {"session_id": int(running), "yield_time_ms": 30_000})

    slow = Call("exec_command", {"cmd": "sleep 2; make a", "login": False, "yield_time_ms": 250})
    with ModelServer([slow, wait, Raw(body.encode(), content_type="text/event-stream")]) as model:
        codex = Codex(model, tmp_path / "codex")
        codex.run("Build it", "--enable", "code_mode", cwd=repo.root, trust_hooks=False)
    found = events(logs=codex.config / "sessions")
    assert [it.kind for it in found] == ["prompt", "shell", "shell", "edit"]
    assert commands(found) == [("", "make a"), ("", "make b")]
    (session,) = cli("sessions", "--json").json
    assert (session["cache_creation_tokens"], session["total_tokens"]) == (20, 420)
