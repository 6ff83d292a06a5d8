"""Filings name the items that resemble them, by words and, with the extra, by meaning."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from byway.inbox.filing import submit
from byway.inbox.memory import model_files, recall
from byway.inbox.review import modify, respond
from byway.store import erasure

# Read at import: the tests' own environment is built from nothing.
MODEL = os.environ.get("BYWAY_MEMORY_MODEL_FOLDER", "")
RETRY = {
    "title": "Retry failed uploads",
    "description": "upload_chunk gives up after one dropped connection. Retry with backoff.",
}
REWORDED = {
    "title": "Add retries to uploadChunk",
    "description": "One dropped connection makes the upload fail; it should retry with backoff.",
}


@pytest.fixture
def model(monkeypatch):
    if not (model_files.is_installed() and MODEL and Path(MODEL, model_files.NETWORK).is_file()):
        pytest.skip("needs the semantic extra, and BYWAY_MEMORY_MODEL_FOLDER set to the model")
    monkeypatch.setenv("BYWAY_MEMORY_MODEL_FOLDER", MODEL)


def ids(reply):
    return [other["suggestion_id"] for other in reply["similar"]]


def recognised(desk, file, rewordings, which):
    originals = [file(**case["original"])["suggestion_id"] for case in rewordings]
    for identifier in originals:
        respond.reject(desk, identifier)
    replies = [file(**case["same"][which]) for case in rewordings]
    return sum(i in ids(reply) for i, reply in zip(originals, replies, strict=True))


def test_every_light_rewording_finds_its_original_and_nothing_is_dropped(
    desk, file, rewordings, unrelated
):
    assert recognised(desk, file, rewordings, 0) == len(rewordings)
    different = [file(**idea) for case in rewordings for idea in case["different"]]
    assert {reply["outcome"] for reply in different} == {"created"}
    assert sum(bool(reply["similar"]) for reply in submit.file(desk, unrelated)) <= 1


def test_the_reason_reaches_the_agent_and_the_card(cli):
    original = cli.add(**RETRY)["suggestion_id"]
    cli("reject", original, "--reason", "The SDK \x1b[31mretries already.")
    reply = cli.add(**REWORDED)
    assert reply["similar"] == [
        {
            "suggestion_id": original,
            "title": RETRY["title"],
            "status": "rejected",
            "reason": "The SDK \x1b[31mretries already.",
        }
    ]
    assert cli.show(reply["suggestion_id"])["memory"]["similar"] == reply["similar"]
    for card in (cli("show", reply["suggestion_id"]), cli("review", input="q\n")):
        assert "You declined something like this, because: The SDK" in card.stdout
        assert "\x1b[31mretries" not in card.stdout


def test_a_later_rejection_shows_on_an_earlier_card(desk, file):
    earlier = file(**RETRY)
    respond.reject(desk, file(**REWORDED)["suggestion_id"], "No.")
    assert [other["reason"] for other in recall.about(desk, earlier)["similar"]] == ["No."]


def test_open_duplicates_do_not_crowd_out_a_rejection(desk, file):
    rejected = file(**REWORDED)["suggestion_id"]
    respond.reject(desk, rejected)
    replies = [file(**RETRY, files=[f"part{number}.py"]) for number in range(6)]
    assert len(ids(replies[-1])) == 3
    assert rejected in ids(replies[-1])


def test_in_a_batch_only_the_later_item_is_told(desk):
    first, second = submit.file(desk, [RETRY, REWORDED])
    assert (ids(first), ids(second)) == ([], [first["suggestion_id"]])


def test_text_without_spaces_is_matched(file):
    first = file("为登录接口添加限流", description="登录接口没有限制尝试次数，容易被暴力破解。")
    other = file("删除旧的导出脚本", description="这个脚本已经很久没有人使用过了。")
    second = file("登录接口需要限流", description="登录接口不限制尝试次数，可能被暴力破解。")
    assert (ids(other), ids(second)) == ([], [first["suggestion_id"]])


def test_the_index_follows_rewording_closing_and_erasure(desk, file):
    def counts():
        return desk.store.terms.counts(["chunk", "zebra"])

    identifier = file(**RETRY, by="user")["suggestion_id"]
    assert counts() == {"chunk": 1}
    modify.modify(desk, identifier, {"title": "Feed the zebra", "description": "It is hungry."})
    assert counts() == {"zebra": 1}
    respond.withdraw(desk, identifier)
    assert counts() == {}
    respond.reopen(desk, identifier)
    respond.reject(desk, identifier)
    assert desk.store.terms.holders("zebra", 9) == [identifier]
    erasure.erase(desk.store, [identifier])
    for table in ("terms", "item_terms", "track_record"):
        assert desk.store._driver.execute(f"SELECT * FROM {table}") == []


@pytest.mark.slow
def test_a_rare_match_is_found_among_thousands_that_share_its_common_words(desk, file):
    original = file(**RETRY)["suggestion_id"]
    crowd = [
        {"title": f"Retry job{n}x", "description": f"The upload{n}x fails."} for n in range(2500)
    ]
    submit.file(desk, crowd)
    assert ids(file(**REWORDED)) == [original]


def test_a_broken_model_costs_only_the_hints(cli, tmp_path):
    for name in (model_files.NETWORK, model_files.TOKENIZER):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("cut short")
    os.environ["BYWAY_MEMORY_MODEL_FOLDER"] = str(tmp_path)
    original = cli.add(**RETRY)["suggestion_id"]
    assert ids(cli.add(**REWORDED)) == [original]
    assert "semantic" in cli("semantic", expect=1).stderr
    if model_files.is_installed():
        assert "semantic --again" in cli("doctor", expect=1).stdout


@pytest.mark.slow
def test_most_heavy_rewordings_are_found_by_meaning(model, desk, file, rewordings, unrelated):
    assert recognised(desk, file, rewordings, 1) >= len(rewordings) * 2 / 3
    assert sum(bool(reply["similar"]) for reply in submit.file(desk, unrelated)) < 4


@pytest.mark.slow
def test_earlier_items_are_indexed_and_only_filing_loads_the_model(model, cli, rewordings):
    case = rewordings[2]
    original = cli(
        "add",
        "--title",
        case["original"]["title"],
        "--description",
        case["original"]["description"],
        "--json",
        env={"BYWAY_MEMORY_SEMANTIC": "0"},
    )
    identifier = original.json["suggestion_id"]
    cli("reject", identifier)
    assert cli("semantic", "--json").json["indexed"] == 1
    reply = cli.add(case["same"][1]["title"], description=case["same"][1]["description"])
    assert ids(reply) == [identifier]
    command = [sys.executable, "-X", "importtime", "-m", "byway", "show", reply["suggestion_id"]]
    shown = subprocess.run(command, cwd=cli.root, capture_output=True, text=True)
    assert "You declined something like this" in shown.stdout
    assert "onnxruntime" not in shown.stderr


@pytest.mark.slow
def test_the_model_runtime_keeps_no_telemetry(model, cli, home):
    process = cli.start("add", "--title", RETRY["title"], "--description", RETRY["description"])
    process.communicate()
    assert (process.returncode, cli("semantic", "--json").json["indexed"]) == (0, 0)
    assert not (home / ".cache").exists()


def test_detectors_cards_are_not_similar_to_each_other_but_an_agents_filing_is(cli):
    def card(kind):
        return cli.add(
            f"Fix a stale {kind} in CLAUDE.md",
            description="CLAUDE.md tells agents of something that is no longer there.",
            snooze_key=kind,
            metadata={"detector": kind},
        )

    first, second = card("path"), card("command")
    assert second["similar"] == cli.show(second["suggestion_id"])["memory"]["similar"] == []
    told = cli.add(first["title"], description=f"{first['description']} Truly.")["similar"]
    assert first["suggestion_id"] in [other["suggestion_id"] for other in told]
