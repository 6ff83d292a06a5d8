import json

import pytest

from byway.inbox.delivery import notifications, unsent
from byway.runtime.desks import open_desk
from tests.support.receiver import receiving
from tests.support.waiting import wait_until

BLOCKING = {"type": "security", "impact": {"confidence": 1, "risk_level": "critical"}}


@pytest.fixture
def receiver(monkeypatch):
    with receiving() as server:
        monkeypatch.setenv("BYWAY_NOTIFY_URLS", server.url)
        yield server


@pytest.fixture
def started(monkeypatch):
    """The senders that would have been started."""
    calls = []
    monkeypatch.setattr("byway.project.background.start", lambda *given: calls.append(given))
    monkeypatch.setattr(unsent, "QUIET", 0)
    return calls


@pytest.fixture
def sent(desk, receiver, started):
    """Does the sender's work in this process, and returns the new (title, body) pairs."""

    def send():
        receiver.messages.clear()
        notifications.send_waiting(desk)
        return [(message["title"], message["message"]) for message in receiver.messages]

    return send


def ask(cli, question="Which port should it use?"):
    return cli("--as", "developer", "ask", question, "--json").json["suggestion_id"]


def test_a_burst_is_one_message_of_titles_and_is_not_sent_again(cli, sent):
    def file_all():
        cli.add("A quick win", type="quick-win", impact={"confidence": 1})
        cli.add("A minor header", type="security")
        cli.add("Only on this machine", **BLOCKING, metadata={"private": True})
        question = ask(cli)
        return question, cli.add("SQL injection", **BLOCKING, action={"command": "fix --it"})

    question, blocking = file_all()
    lines = [
        f"Blocking: SQL injection ({blocking['suggestion_id']})",
        f"Question: Which port should it use? ({question})",
        "1 private item",
    ]
    assert sent() == [("project: 3 items need you", "\n".join(lines))]
    file_all()
    cli("reject", question)
    cli("reopen", question)
    assert sent() == []


def test_a_private_item_alone_names_nothing(cli, sent):
    cli.add("Only on this machine", **BLOCKING, metadata={"private": True})
    assert sent() == [("Byway: 1 item needs you", "1 private item")]


def test_a_long_burst_is_cut_and_what_was_decided_meanwhile_is_left_out(cli, sent):
    asked = [ask(cli, f"Is {number} the right port?") for number in range(13)]
    cli("answer", asked[0], "Yes")
    ((title, body),) = sent()
    assert (title, body.splitlines()[10:]) == ("project: 12 items need you", ["2 more"])
    assert asked[0] not in body


def test_only_a_revision_that_was_asked_for_is_sent(cli, sent):
    identifier = cli.add("The first version")["suggestion_id"]
    cli.add("The second version", revises=identifier)
    cli("revise", identifier, "Make it shorter")
    assert sent() == []
    cli.add("The third", revises=identifier)
    assert sent() == [("project: 1 item needs you", f"Revision: The third ({identifier})")]


def test_an_item_that_becomes_blocking_is_sent_unless_the_person_made_it_so(cli, sent):
    cli("modify", cli.add("By hand", type="security")["suggestion_id"], "--priority", "P0")
    cli.add("It got worse", type="security", snooze_key="worse")
    assert sent() == []
    identifier = cli.add("It got worse", **BLOCKING, snooze_key="worse")["suggestion_id"]
    assert [body for _, body in sent()] == [f"Blocking: It got worse ({identifier})"]


def test_a_title_is_one_line_and_pings_nobody(cli, sent):
    cli.add("Tell @everyone\nand <@123> \x1b[2J", **BLOCKING)
    ((_, body),) = sent()
    assert "everyone and" in body
    assert not any(text in body for text in ("@everyone", "<@1", "\x1b", "\n"))


def test_a_committed_file_cannot_name_a_url(cli, repo, desk, started):
    with receiving() as server:
        repo.write("byway.toml", f"[notify]\nurls = {json.dumps([server.url])}\n")
        ask(cli)
        assert "no URL" in cli("doctor", "--notify", expect=1).stdout
    assert (started, unsent.waiting(desk.project), server.messages) == ([], [], [])


def test_news_whose_sender_died_is_sent_by_the_next_command(cli, desk, sent, started):
    ask(cli)
    (desk.project.home / unsent.FOLDER / "started").unlink()
    cli("list")
    assert (len(started), len(sent())) == (2, 1)


def test_a_filing_succeeds_when_its_news_cannot_be_kept(cli, desk, receiver, started):
    cli.add()
    (desk.project.home / unsent.FOLDER).write_text("in the way")
    assert cli.show(ask(cli))["status"] == "pending"


def test_doctor_tests_each_url_and_shows_none_of_them(cli, receiver, monkeypatch):
    monkeypatch.setenv("BYWAY_NOTIFY_URLS", f"{receiver.url}?:tags=a,b,nonesuch://hook-key-1234")
    report = cli("doctor", "--notify", "--json", expect=1)
    assert [check["ok"] for check in report.json["checks"]] == [True, False]
    assert "hook-key" not in report.stdout
    assert [(m["title"], m["tags"]) for m in receiver.messages] == [("project: a test", "a,b")]


def test_doctor_tells_of_a_failure_until_one_arrives(cli, receiver, sent):
    def state():
        checks = cli("doctor", "--json", expect=None).json["checks"]
        return next(check for check in checks if check["name"] == "notify")

    receiver.status = 500
    ask(cli)
    assert (len(sent()), sent()) == (1, [])
    assert not state()["ok"] and "500" in state()["detail"]
    receiver.status = 200
    cli("doctor", "--notify")
    assert state()["ok"]


def test_only_the_service_that_refused_gets_it_again(cli, receiver, started, monkeypatch):
    monkeypatch.setattr(notifications, "_FIRST_WAIT", 0)
    with receiving() as sound:
        monkeypatch.setenv("BYWAY_NOTIFY_URLS", f"{receiver.url},{sound.url}")
        receiver.status = 503
        ask(cli)
        with open_desk(cli.root) as desk:
            for _ in range(3):
                notifications.send_waiting(desk)
                receiver.status = 200
        assert (len(receiver.messages), len(sound.messages)) == (2, 1)


def test_a_service_that_timed_out_does_not_get_it_again(cli, started, monkeypatch):
    with receiving(hang=True) as server:
        monkeypatch.setenv("BYWAY_NOTIFY_URLS", f"{server.url}?rto=0.2")
        ask(cli)
        with open_desk(cli.root) as desk:
            assert notifications.send_waiting(desk) is None
        assert len(wait_until(lambda: server.messages)) == 1


@pytest.mark.slow
def test_a_real_filing_ends_while_the_receiver_hangs_and_is_sent_once(cli, desk, monkeypatch):
    with receiving(hang=True) as server:
        monkeypatch.setenv("BYWAY_NOTIFY_URLS", f"{server.url}?rto=600")
        for number, question in enumerate(["Which port?", "Which port?", "Which host?"]):
            process = cli.start("ask", question)
            process.communicate(timeout=120)  # a sender that kept its pipes would hold this up
            assert process.returncode == 0
            wait_until(lambda wanted=number // 2 + 1: len(server.messages) >= wanted)
        assert [message["message"][:21] for message in server.messages] == [
            "Question: Which port?",
            "Question: Which host?",
        ]
        assert unsent.waiting(desk.project) == []
