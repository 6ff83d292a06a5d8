"""Retries, caps, parallelism and resuming, against a scripted OpenAI-compatible server."""

import contextlib
import json
import socket
import threading
import time
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Struct

from byway.llm import calls, replies
from byway.llm.calls import Caller, Limits
from byway.llm.endpoint import Endpoint
from byway.llm.model import BadReply, ModelBusy, ModelError, ModelUnavailable, Prompt, Usage
from byway.llm.saved_replies import SavedReplies
from tests.support.model_server import Failure, Hangup, ModelServer, Raw, Reply, Silence

GOOD = '{"score": 4}'


class Score(Struct):
    score: int


def prompts(count):
    check = partial(replies.convert, shape=Score)
    return [
        Prompt(f"p{n}", "Judge.", f"Case {n}", replies.schema_of(Score), check)
        for n in range(count)
    ]


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(calls, "FIRST_WAIT_SECONDS", 0)
    with ModelServer() as server:
        yield server


@pytest.fixture
def caller(server, tmp_path):
    def make(timeout=20, local=None, **limits):
        model = Endpoint(f"{server.url}/v1", "", timeout)
        judge = local and Endpoint(f"{local.url}/v1", "small", 0.5)
        return Caller(
            model, SavedReplies(tmp_path / "run"), Limits(**{"parallel": 1} | limits), judge
        )

    return make


@pytest.mark.parametrize(
    "fault",
    [Failure(429), Failure(503), Hangup(), Raw(b"<html>", content_type="text/html"), Raw(b"{}"),
     "Sorry.", '{"score": "high"}', Reply('{"sco', truncated=True)],
)  # fmt: skip
def test_a_passing_fault_is_retried(server, caller, fault):
    server.play([fault, f"Here:\n```json\n{GOOD}\n```"])
    assert caller().answer("judge", prompts(1)) == [Score(4)]


def test_retries_are_bounded_and_failed_replies_are_counted_in_the_usage(server, caller):
    server.play(lambda _: Reply("No.", input_tokens=7, output_tokens=2))
    calling = caller(retries=2)
    assert isinstance(calling.answer("judge", prompts(1))[0], BadReply)
    report = calling.report()
    assert (report["calls"], report["input_tokens"], report["output_tokens"]) == (3, 21, 6)
    assert report["cost_usd"] is None


def test_a_refused_key_stops_the_run_at_once(server, caller):
    server.play(lambda _: Failure(401))
    with pytest.raises(ModelUnavailable, match=r"(?s)401.*api_key_variable"):
        caller().answer("judge", prompts(5))
    assert len(server.requests) == 1


def test_silence_times_out(server, caller):
    server.play([Silence()])
    with pytest.raises(ModelBusy, match="timed out"):
        caller(timeout=0.3, retries=0).answer("judge", prompts(1))


def test_the_cap_holds_and_the_next_run_pays_only_for_the_rest(server, caller):
    server.play(lambda _: GOOD)
    with pytest.raises(ModelUnavailable, match="cap of 3"):
        caller(max_calls=3, parallel=4).answer("judge", prompts(5))
    assert len(server.requests) == 3
    again = caller()
    assert again.answer("judge", prompts(5)) == [Score(4)] * 5
    assert (len(server.requests), again.report()["resumed"]) == (5, 3)
    again.finish()
    caller().answer("judge", prompts(1))
    assert len(server.requests) == 6


def test_calls_overlap_up_to_the_limit(server, caller):
    together, seats = threading.Barrier(3), threading.Semaphore(3)

    def answer(_):
        assert seats.acquire(blocking=False)
        together.wait(20)
        seats.release()
        return GOOD

    server.play(answer)
    assert caller(parallel=3, retries=0).answer("judge", prompts(6)) == [Score(4)] * 6


def test_a_server_without_schema_support_gets_the_schema_as_text(server, caller):
    server.play([Failure(400, "response_format is not supported"), GOOD])
    assert caller(retries=0).answer("judge", prompts(1)) == [Score(4)]
    first, second = server.requests
    assert first.body["response_format"]["json_schema"]["schema"]["additionalProperties"] is False
    assert "response_format" not in second.body and '"score"' in second.text


def test_an_openai_key_is_not_sent_to_another_server(server, caller, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-private")
    server.play([GOOD])
    caller().answer("judge", prompts(1))
    assert "made-up-private" not in str(server.requests[0].headers)


@pytest.mark.parametrize("fault", ["Unsure.", Failure(401), Failure(500), Silence()])
def test_the_local_judge_defers_on_any_failure(server, caller, fault):
    server.play(lambda _: GOOD)
    with ModelServer(['{"score": 1}', fault]) as local:
        calling = caller(local=local)
        assert calling.answer("judge", prompts(2)) == [Score(1), Score(4)]
    assert (calling.report()["local_verdicts"], calling.report()["calls"]) == (1, 1)


def test_the_local_judge_only_judges(server, caller):
    server.play([GOOD])
    with ModelServer() as local:
        caller(local=local).answer("generate", prompts(1))
    assert not local.requests


@pytest.mark.parametrize(
    "content",
    [
        f"Here it is:\n{GOOD}\nI hope that helps.",
        f'<think>\n```json\n{{"score": 1}}\n```\nNo, higher.</think>{GOOD}',
    ],
)
def test_an_answer_is_found_amid_prose_and_after_reasoning(content):
    assert replies.decode(content) == {"score": 4}


def test_two_answers_are_none():
    with pytest.raises(BadReply):
        replies.decode(f'Either\n{GOOD}\nor\n{{"score": 1}}')


@pytest.mark.parametrize("key", ["", "made-up-own"])
def test_headers_meant_for_openai_go_to_no_other_server(server, monkeypatch, key):
    monkeypatch.setenv("OPENAI_ORG_ID", "private-org")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "private-project")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: private-a\nX-Gate: private-b")
    server.play([GOOD])
    Endpoint(f"{server.url}/v1", "any", 20, key).ask(prompts(1)[0])
    headers = server.requests[0].headers
    assert "private" not in str(headers) and headers["authorization"] == f"Bearer {key or 'none'}"


def test_a_server_that_keeps_sending_blanks_times_out():
    def drip(listener):
        with listener.accept()[0] as connection, contextlib.suppress(OSError):
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 1000\r\n\r\n")
            for _ in range(200):
                connection.sendall(b" ")
                time.sleep(0.02)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=drip, args=(listener,), daemon=True).start()
        model = Endpoint(f"http://127.0.0.1:{listener.getsockname()[1]}/v1", "any", 0.5)
        with pytest.raises(ModelBusy, match="timed out"):
            model.ask(prompts(1)[0])


def test_an_error_that_comes_with_status_200_is_named(server, caller):
    server.play([Raw(b'{"error": {"code": 402, "message": "Out of credit"}}')])
    with pytest.raises(ModelUnavailable, match="402: Out of credit"):
        caller().answer("judge", prompts(1))


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        (lambda _: Raw(b" " * 17 * 2**20), "more than 16 MB"),
        (lambda _: Raw(b"[" * 100_000), "did not answer with a chat completion"),
        (lambda _: "[" * 40 + "]" * 40, "no structured output"),
    ],
    ids=["large body", "deep body", "deep reply"],
)
def test_replies_past_the_limits(server, fault, complaint):
    server.play(fault)
    with pytest.raises(ModelError, match=complaint):
        replies.decode(Endpoint(f"{server.url}/v1", "any", 60).ask(prompts(1)[0]).content)


def test_usage_that_is_no_amount_counts_as_unreported():
    counts = {"in": "many", "out": 3, "cost": float("nan")}
    assert Usage.read(counts, ["in"], "out") == Usage(0, 3, None)


@given(st.lists(st.sampled_from([*'{}[]",:\n', "```", "</think>", "1", '"\\ud83d"', GOOD])))
def test_any_text_is_a_value_or_a_bad_reply(parts):
    with contextlib.suppress(BadReply):
        assert json.dumps(replies.decode("".join(parts)), ensure_ascii=False).encode()
