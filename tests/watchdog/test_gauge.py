"""The person is told once at each level, from the freshest figure."""

import io
import json
import os
import subprocess
import sys
import time

import pytest

from byway.hosts.table import read_event
from byway.project.options import watchdog
from byway.watchdog import gauge
from byway.watchdog.state import Notes
from tests.support.logs import CodexLog


def run_hook(payload, *flags):
    command = [sys.executable, *flags, "-c", "from byway.hooks.main import main; main()"]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    process = subprocess.Popen(command, text=True, **streams)
    process.stdin.write(json.dumps(payload))
    process.stdin.close()
    return process


def test_each_level_warns_once_on_one_card(live, cli):
    live.log.reply(100_000)
    assert live.notice(window=200_000) == ""
    live.log.reply(119_990)
    assert "120,000 tokens (60%" in live.notice("UserPromptSubmit")
    assert live.notice() == live.notice("Stop") == ""
    live.log.reply(160_000)
    assert "close to full" in live.notice()
    assert live.notice() == ""
    (card,) = cli("list", "--json").json
    assert (card["priority"], card["metadata"]["private"]) == ("P2", True)
    assert all(way in card["description"] for way in ("Compact", "Hand off", "Reload"))


@pytest.mark.parametrize(
    ("model", "row", "window"),
    [
        ("claude", {}, 1_000_000),
        ("claude-opus-4-7", {}, None),
        ("us.anthropic.claude-sonnet-5", {}, None),
        ("claude-opus-4-6", {"version": "2.1.80"}, None),
        ("claude-sonnet-4-5-20250929", {"requestedModel": "claude-sonnet-4-5[1m]"}, None),
    ],
)
def test_a_large_window_goes_by_tokens_and_is_never_called_full(live, model, row, window):
    def notice(tokens):
        live.log.row(
            "assistant", message={"model": model, "usage": {"input_tokens": tokens}}, **row
        )
        return live.notice(window=window)

    assert notice(199_000) == ""
    assert "has reached 200,000 tokens." in notice(200_000)
    assert "has reached 300,000 tokens." in notice(300_000)


@pytest.mark.parametrize(
    ("model", "environ"),
    [
        ("claude-opus-4-20250514", {}),
        ("claude-3-7-sonnet-20250219", {}),
        ("claude-sonnet-4-6", {}),
        ("glm-5", {}),
        ("claude-opus-5", {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}),
    ],
)
def test_any_other_window_is_taken_to_be_the_smaller_size(live, monkeypatch, model, environ):
    for name, value in environ.items():
        monkeypatch.setenv(name, value)
    live.log.reply(109_000, model=model)
    assert live.notice() == ""
    live.log.reply(149_990, model=model)
    assert "has reached 150,000 tokens (75% of its window, if that is 200,000)" in live.notice()


@pytest.mark.parametrize(("trigger", "warns"), [("auto", True), ("manual", False)])
def test_a_compaction_tells_later_sessions_of_that_model(start, trigger, warns):
    first, same, other = start(), start(), start()
    first.log.reply(167_000, model="claude-opus-5")
    first.send("PreCompact", trigger=trigger)
    same.log.reply(120_000, model="claude-opus-5")
    other.log.reply(120_000, model="claude-sonnet-5")
    assert (bool(same.notice()), other.notice()) == (warns, "")


def test_a_compaction_tells_nothing_once_the_host_has_enlarged_the_window(start):
    old, new = start(), start()
    message = {"model": "claude-opus-4-6", "usage": {"input_tokens": 167_000}}
    old.log.row("assistant", message=message, version="2.1.74")
    old.send("PreCompact", trigger="auto")
    new.log.row("assistant", message=message, version="2.1.76")
    assert new.notice() == ""


def test_a_context_past_the_smaller_size_shows_that_the_window_is_large(start):
    first, second = start(), start()
    first.log.reply(240_000, model="some-model")
    assert "240,010 tokens." in first.notice()
    second.log.reply(160_000, model="some-model")
    assert second.notice() == ""


@pytest.mark.parametrize("tokens", [0, 250_000])
def test_a_chosen_token_threshold_holds(live, repo, tokens):
    repo.write("byway.toml", f"[watchdog]\ntokens = {tokens}\n")
    live.log.reply(240_000)
    assert live.notice() == ""


def test_the_window_in_the_status_line_is_remembered(live, cli):
    window = {"context_window_size": 200_000, "current_usage": None}
    cli("statusline", input=json.dumps(live.payload("", context_window=window)))
    live.log.reply(119_990)
    assert "(60%" in live.notice()


@pytest.mark.parametrize("size", ["100000", "500", "500k"])
def test_a_smaller_compaction_window_counts_as_claude_code_reads_it(live, cli, monkeypatch, size):
    monkeypatch.setenv("CLAUDE_CODE_AUTO_COMPACT_WINDOW", size)
    live.log.reply(50_000)
    assert live.notice(window=1_000_000) == ""
    window = {"current_usage": {"input_tokens": 60_000}, "used_percentage": 6}
    cli("statusline", input=json.dumps(live.payload("", context_window=window)))
    assert "(60%" in live.notice()


def test_thresholds_are_settings(live, repo):
    repo.write("byway.toml", "[watchdog]\ntokens = 5000\n")
    live.log.reply(6000)
    assert live.notice()


def test_it_can_be_switched_off(live, monkeypatch):
    monkeypatch.setenv(watchdog.ENABLED.variable, "false")
    live.log.prompt("Build the importer for me").reply(900_000)
    assert live.notice() == live.send("PreCompact") == ""


def test_compaction_resets_it_although_the_log_lags(live, cli):
    live.log.reply(250_000)
    assert live.notice()
    live.send("SessionStart", source="compact")
    assert cli("list", "--json").json == []
    assert live.notice() == ""
    live.log.compact(20_000)
    assert live.notice() == ""
    live.log.reply(210_000)
    assert live.notice()
    assert len(cli("list", "--json").json) == 1


def test_a_compaction_seen_only_in_the_log_resets_it_too(live):
    live.log.reply(250_000)
    assert live.notice()
    live.log.compact(20_000)
    assert live.notice() == ""
    live.log.reply(250_000)
    assert live.notice()


def test_the_tail_looks_past_long_lines_subagents_and_half_a_row(live):
    live.log.reply(250_000).reply(10, model="<synthetic>").result("x", '"assistant" ' * 150_000)
    live.log.row("assistant", isSidechain=True, message={"usage": {"input_tokens": 5}})
    with live.log.path.open("a") as file:
        file.write('{"type":"assistant","mess')
    assert live.notice(agent_id="helper") == ""
    assert "250,010" in live.notice()


def test_codex_logs_its_own_window(start):
    live = start(CodexLog)
    live.log.reply(140_000, cached=130_000)
    assert live.notice() == ""
    live.log.reply(150_000)
    assert "58%" in live.notice()


@pytest.mark.parametrize(("age", "warns"), [(0, True), (120, False)])
def test_the_bridge_file_counts_while_fresh(live, tmp_path, monkeypatch, age, warns):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    bridge = tmp_path / f"claude-ctx-{live.log.session}.json"
    live.log.reply(1000)
    bridge.write_text('{"remaining_perc')
    assert live.notice() == ""
    bridge.write_text(json.dumps({"remaining_percentage": 40, "timestamp": time.time() - age}))
    assert ("60%" in live.notice()) is warns


def test_the_status_line_comes_before_the_log(live, cli):
    live.log.reply(1000)
    usage = {"input_tokens": 10, "cache_read_input_tokens": 119_990}
    window = {"current_usage": usage, "used_percentage": 60, "total_input_tokens": 9_000_000}
    shown = cli("statusline", input=json.dumps(live.payload("", context_window=window)))
    assert "context 60%" in shown.stdout
    assert "120,000 tokens (60%" in live.notice()


def test_hooks_that_run_together_warn_once(live):
    live.log.reply(250_000)
    hooks = [run_hook(live.payload("PostToolUse")) for _ in range(4)]
    assert sum("250,010" in hook.stdout.read() for hook in hooks) == 1
    assert [hook.wait() for hook in hooks] == [0] * 4


def test_the_idle_path_imports_nothing_heavy(live):
    live.log.reply(1000)
    live.notice()  # fills the cache of settings
    imports = run_hook(live.payload("PostToolUse"), "-X", "importtime").stderr.read()
    assert "byway.watchdog.gauge" in imports
    assert not any(name in imports for name in ("msgspec", "byway.inbox.desk", "dataclasses"))


def test_what_is_read_does_not_grow_with_the_log(live, monkeypatch):
    sizes = []

    class Counted(io.FileIO):
        def read(self, size=-1):
            data = super().read(size)
            sizes.append(len(data))
            return data

    monkeypatch.setattr(gauge, "open", Counted, raising=False)
    totals = []
    for padding in (200_000, 5_000_000):
        live.log.result("x", "x" * padding)
        live.log.reply(1000)
        sizes.clear()
        event = read_event(live.payload("Stop"), {})
        assert gauge.last_fill(event, Notes(str(live.log.path.parent))).tokens == 1010
        totals.append(sum(sizes))
    assert 0 < totals[0] == totals[1] < 200_000


def test_notes_on_a_session_go_after_two_weeks(live, repo):
    old, recent = (repo.write(f".git/byway/watchdog/sessions/{n}/log", "{}").parent for n in "ab")
    os.utime(old, (0, time.time() - 15 * 86400))
    live.send("SessionStart", source="startup")
    assert (old.exists(), recent.exists()) == (False, True)
