"""The JSON routes, on a real server."""

import contextlib
import dataclasses
import json
import sys

import jsonschema
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.web import Served

EDIT = {"file_path": "README.md", "edits": [{"old": "Sample", "new": "Example"}]}
STREAM = {"Accept": "application/x-ndjson"}


def act(served, item, verb, **body):
    return served.api.post(f"/api/suggestions/{item['suggestion_id']}/{verb}", json=body)


def code_of(reply):
    return reply.status_code, reply.json()["error"]["code"]


def preview_of(served, item):
    return served.api.get(f"/api/suggestions/{item['suggestion_id']}/preview").json()


def test_filing_as_an_agent_then_listing_and_withdrawing(served):
    agent = served.client(**served.api.headers, **{"Byway-Actor": "qa"})
    drafts = [
        {"title": "Cover the café", "description": "Nothing tests it.", "type": "testing", "x": 1},
        {"title": "Escape the name", "description": "It reaches SQL.", "type": "security"},
    ]
    cover, escape = agent.post("/api/suggestions", json=drafts).json()
    assert (cover["outcome"], cover["metadata"]["agent"], cover["x"]) == ("created", "qa", 1)
    assert agent.post("/api/suggestions", json=drafts[0]).json()["outcome"] == "repeat"

    def titles(query):
        found = served.api.get(f"/api/suggestions?{query}").json()
        return [item["title"] for item in found["items"]], found["total"]

    assert titles("limit=1") == (["Escape the name"], 2)
    assert titles("q=CAFÉ&agent=qa") == (["Cover the café"], 1)
    assert titles("type=testing&type=security&offset=1") == (["Cover the café"], 2)
    path = f"/api/suggestions/{escape['suggestion_id']}"
    assert code_of(agent.post(f"{path}/accept")) == (403, "not_permitted")
    assert agent.post(f"{path}/withdraw").json()["status"] == "withdrawn"


def test_an_approval_holds_only_for_what_was_previewed(served, cli, repo):
    item = cli.add(action=EDIT)
    seen = preview_of(served, item)
    assert "+# Example" in seen["diff"]
    repo.write("README.md", "# Sample\nMore\n")
    assert code_of(act(served, item, "accept", expect=seen["digest"])) == (409, "content_changed")
    assert repo.read("README.md") == "# Sample\nMore\n"
    digest = preview_of(served, item)["digest"]
    assert act(served, item, "accept", expect=digest).json()["status"] == "completed"
    assert repo.read("README.md") == "# Example\nMore\n"
    assert act(served, item, "undo").json()["status"] == "undone"
    assert repo.read("README.md") == "# Sample\nMore\n"


def test_a_command_needs_confirming_and_streams_its_output(served, cli, repo):
    repo.write("greet.py", "print('\\x1b[32mhello\\x1b[0m \\u202e')")
    item = cli.add(action={"command": f'"{sys.executable}" greet.py'})
    assert code_of(act(served, item, "accept")) == (409, "needs_confirmation")
    path = f"/api/suggestions/{item['suggestion_id']}/accept"

    def events():
        reply = served.api.post(path, json={"confirm": True}, headers=STREAM)
        return [json.loads(line) for line in reply.iter_lines()]

    *output, last = events()
    assert "".join(event["output"] for event in output) == "hello \\u202e\n"
    assert last["result"]["status"] == "completed"
    assert events()[0]["error"]["code"] == "refused"


def test_no_secret_is_in_the_stream_or_the_stored_output(served, cli, repo):
    pieces = ["at https://ada:sw0rd", "fish@db/\n\x1b[31mghp_\x1b[m", "a" * 20, " and no more"]
    script = f"for it in {pieces}: print(it, end='', flush=True); time.sleep(0.06)"
    repo.write("leak.py", f"import time\n{script}")
    item = cli.add(action={"command": f'"{sys.executable}" leak.py'})
    path = f"/api/suggestions/{item['suggestion_id']}/accept"
    reply = served.api.post(path, json={"confirm": True}, headers=STREAM)
    *output, last = map(json.loads, reply.iter_lines())
    expected = ["at https://[redacted]@db/", "[redacted] and no more"]
    assert "".join(event["output"] for event in output).splitlines() == expected
    assert last["result"]["execution"]["output"].splitlines() == expected


def test_each_decision_reaches_the_store_and_the_feed(served, cli):
    item = cli.add()
    position = served.api.get("/api/changes").json()["last"]
    changed = act(served, item, "modify", changes={"priority": "P0"}, assign="qa").json()
    assert (changed["priority"], changed["metadata"]["assigned_to"]) == ("P0", "qa")
    assert "defer_until" in act(served, item, "defer", until="3d").json()["user_response"]
    assert act(served, item, "reject", reason="No").json()["user_response"]["notes"] == "No"
    for verb in ("reopen", "accept", "done"):
        act(served, item, verb).raise_for_status()
    feed = served.api.get(f"/api/changes?after={position}").json()
    moves = [change["entry"]["details"].get("to") for change in feed["changes"]]
    assert moves == [None, "deferred", "rejected", "pending", "accepted", "completed"]
    assert served.api.get(f"/api/changes?after={feed['last']}").json()["changes"] == []


def test_a_store_created_after_the_server_started_is_seen_at_once(served, cli):
    assert served.api.get("/api/mutes").json() == []
    cli("mute", "add", "some:key")
    assert [mute["key"] for mute in served.api.get("/api/mutes").json()] == ["some:key"]


def test_asking_and_answering(served):
    question = {"question": "Which port?", "assumption": "80", "options": ["80", "443"]}
    asked = served.api.post("/api/questions", json=question).json()
    response = act(served, asked, "answer", answer="443").json()["user_response"]
    assert (response["answer"], response["assumption_held"]) == ("443", False)


def test_bulk_accepting_applies_nothing_and_reports_each_refusal(served, cli, repo):
    item = cli.add(action=EDIT)
    body = {"decision": "accept", "ids": ["sug-gone", item["suggestion_id"]]}
    result = served.api.post("/api/bulk", json=body).json()
    assert [record["status"] for record in result["changed"]] == ["accepted"]
    assert [refusal["error"]["code"] for refusal in result["refused"]] == ["not_found"]
    assert repo.read("README.md") == "# Sample\n"
    assert act(served, item, "execute").json()["status"] == "completed"


def test_every_error_has_one_shape(served, cli):
    item = f"/api/suggestions/{cli.add()['suggestion_id']}"
    cases = [
        ("GET", "/nowhere", b"", 404),
        ("DELETE", item, b"", 405),
        ("GET", "/api/suggestions/sug-gone", b"", 404),
        ("GET", "/api/suggestions?project=other", b"", 404),
        ("GET", "/api/suggestions?status=sleepy", b"", 400),
        ("GET", "/api/suggestions?limit=many", b"", 400),
        ("POST", "/api/suggestions", b"{", 400),
        ("POST", "/api/suggestions", b"\xff\xfe\x00", 400),
        ("POST", "/api/suggestions", b"[" * 100_000, 400),
        ("POST", "/api/suggestions", b'{"title": 3}', 400),
        ("POST", f"{item}/accept", b'{"expcet": "abc"}', 400),
        ("POST", f"{item}/defer", b'{"until": "\\ud800"}', 400),
        ("POST", f"{item}/undo", b"", 409),
    ]
    for method, path, body, status in cases:
        reply = served.api.request(method, path, content=body)
        error = reply.json()["error"]
        assert reply.status_code == status, (path, error)
        assert set(error) == {"code", "message", "remedy", "faults"}
        assert error["message"] and error["remedy"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_body_saved_by_another_editor_reads_the_same(served, encoding):
    text = '{\r\n"title": "Crème brûlée",\r\n"description": "Needs a recipe."\r\n}'
    reply = served.api.post("/api/suggestions", content=text.encode(encoding))
    assert reply.json()["title"] == "Crème brûlée"


def test_replies_match_the_openapi_document(served, cli):
    item = cli.add(action=EDIT)
    act(served, cli.add("Something else"), "reject")
    document = served.api.get("/openapi.json").json()
    checked = 0
    for path, methods in document["paths"].items():
        content = methods.get("get", {}).get("responses", {}).get("200", {}).get("content", {})
        if "application/json" in content and "{slug}" not in path:
            reply = served.api.get(path.format(id=item["suggestion_id"]))
            schema = {**content["application/json"]["schema"], "components": document["components"]}
            jsonschema.validate(reply.json(), schema)
            checked += 1
    assert checked >= 9
    assert "snooze_key" in document["components"]["schemas"]["Suggestion"]["properties"]


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def either_store(request):
    if request.param == "postgresql":
        request.getfixturevalue("team_url")


def test_metrics_count_what_other_processes_did(either_store, served, cli):
    names = ("Apply this one", "Reject that one", "Let it wait", "Let it lapse")
    applied, rejected, snoozed, _ = (
        cli.add(name, by='q"a', **({"action": EDIT} if name == names[0] else {})) for name in names
    )
    cli("accept", applied["suggestion_id"])
    cli("reject", rejected["suggestion_id"], "--reason", '"to":"accepted"')
    cli("defer", snoozed["suggestion_id"])
    cli("cleanup", "--max-age-hours", "0")
    cli.add("Still pending", by='q"a')

    def figures():
        families = text_string_to_metric_families(served.api.get("/metrics").text)
        samples = [s for family in families for s in family.samples if "le" not in s.labels]
        labels = {"agent": 'q"a', "type": "next-step", "priority": applied["priority"]}
        assert all(sample.labels == labels for sample in samples)
        return {sample.name: sample.value for sample in samples if "_sum" not in sample.name}

    assert figures() == {
        "suggestions_created_total": 5,
        "suggestions_accepted_total": 1,
        "suggestions_rejected_total": 1,
        "suggestions_expired_total": 1,
        "suggestions_pending_count": 1,
        "suggestions_queue_depth": 2,
        "suggestion_response_time_seconds_count": 2,
        "suggestion_execution_duration_seconds_count": 1,
    }
    cli("reopen", rejected["suggestion_id"])
    assert figures()["suggestions_rejected_total"] == 1


def test_modifying_an_item_moves_its_gauges_and_no_counter(either_store, served, cli):
    def figures():
        families = text_string_to_metric_families(served.api.get("/metrics").text)
        samples = [sample for family in families for sample in family.samples]
        return {(s.name, s.labels["type"]): s.value for s in samples if s.value}

    item = cli.add()["suggestion_id"]
    cli("accept", item)
    before = figures()
    change = {"changes": {"type": "testing", "priority": "P0"}}
    served.api.post(f"/api/suggestions/{item}/modify", json=change).raise_for_status()
    before["suggestions_queue_depth", "testing"] = before.pop(
        ("suggestions_queue_depth", "next-step")
    )
    assert figures() == before


def test_a_scan_reports_progress_then_its_findings(served, repo):
    repo.write("AGENTS.md", "Read [the guide](docs/guide.md) first.\n")
    repo.commit()
    *steps, last = map(json.loads, served.api.post("/api/scan", headers=STREAM).iter_lines())
    assert steps[0]["progress"]["total"] > 1
    assert "BROKEN_LINK" in [record["metadata"]["kind"] for record in last["result"]["records"]]


def test_a_changed_setting_counts_without_a_restart(served, repo):
    def level(title):
        draft = {"title": title, "description": f"Because of {title}"}
        return served.api.post("/api/suggestions", json=draft).json()["priority"]

    assert level("Before") != "P0"
    repo.write("byway.toml", "[priority.weights]\nnext-step = 9\n")
    assert level("After") == "P0"


def test_without_a_checkout_nothing_is_applied(repo, cli):
    def without_checkout(site):
        @contextlib.contextmanager
        def open_desk(actor, project):
            with site.open_desk(actor, project) as desk:
                desk.has_checkout = False
                yield desk

        return dataclasses.replace(site, open_desk=open_desk)

    item = cli.add(action=EDIT)
    with Served(repo.root, adapt=without_checkout) as served:
        card = served.api.get(f"/parts/items/{item['suggestion_id']}").text
        assert "Example" in card and "Apply Changes" not in card
        assert "data-scan" not in served.api.get("/").text
        assert act(served, item, "accept").json()["status"] == "accepted"
        for reply in (act(served, item, "execute"), served.api.post("/api/scan")):
            assert code_of(reply) == (403, "not_permitted")
    assert repo.read("README.md") == "# Sample\n"


def test_search_and_a_questions_files_are_named_as_at_the_other_doors(served, cli):
    cli.add("Tidy the parser")
    asked = served.api.post("/api/questions", json={"question": "Which cache?", "files": ["a.py"]})
    for query in ("search=cache", "file=a.py"):
        found = served.api.get(f"/api/suggestions?{query}").json()["items"]
        assert [item["suggestion_id"] for item in found] == [asked.json()["suggestion_id"]]


def test_a_file_filter_takes_any_spelling_and_a_list(served, cli, repo):
    cli.add(context={"related_files": ["src/a.py"]})
    cli.add("An idea about no file")
    for spelled in ("./src/a.py", str(repo.root / "src/a.py"), "b.py,src/a.py", "src"):
        assert served.api.get("/api/suggestions", params={"file": spelled}).json()["total"] == 1


def test_a_misspelt_parameter_is_refused(served):
    reply = served.api.get("/api/suggestions?stauts=all")
    assert code_of(reply) == (400, "invalid_input") and "stauts" in reply.text


def test_an_actors_name_may_have_accents_in_utf_8(served):
    def ask(encoding):
        headers = {"Byway-Actor": "José".encode(encoding)}
        return served.api.post("/api/questions", json={"question": "Which cache?"}, headers=headers)

    assert ask("utf-8").json()["metadata"]["agent"] == "José"
    refused = ask("latin-1")
    assert code_of(refused) == (400, "invalid_input") and "UTF-8" in refused.text


def test_a_card_says_who_filed_it_under_anothers_name(served):
    draft = {"title": "Drop the table", "description": "Nothing reads it."}
    draft["metadata"] = {"agent": "ada"}
    filed = served.api.post("/api/suggestions", json=draft, headers={"Byway-Actor": "night-job"})
    card = served.api.get(f"/parts/items/{filed.json()['suggestion_id']}").text
    assert '<dt>Filed by</dt><dd class="text">night-job</dd>' in card
