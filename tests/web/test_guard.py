"""Who gets in, and what a browser is allowed to do with the replies."""

import re

import pytest
from starlette.routing import Mount

from byway.core.actors import Actor
from tests.support.web import Served

DRAFT = {"title": "A plain suggestion", "description": "The reasons behind it."}


def routes_of(served, identifier="sug-x"):
    for route in served.app.routes:
        if not isinstance(route, Mount):
            for method in route.methods:
                yield method, re.sub(r"{\w+}", identifier, route.path)


def signed_in(served):
    browser = served.client()
    reply = browser.get(served.login_link())
    browser.headers["Byway-Key"] = reply.headers["location"].partition("#key=")[2]
    return browser


def test_every_route_but_login_health_and_static_refuses_an_anonymous_caller(served, cli):
    identifier = cli.add()["suggestion_id"]
    routes = list(routes_of(served, identifier))
    strangers = [
        served.client(Origin=served.url, **headers)
        for headers in (
            {},
            {"Authorization": "Bearer wrong"},
            {"Authorization": "Bearer"},
            {"Authorization": f"Basic {served.access.token}"},
            {"Cookie": f"byway_{served.url.rpartition(':')[2]}=wrong"},
        )
    ]
    let_in = {
        path
        for client in strangers
        for method, path in routes
        if path not in ("/login", "/logout") and client.request(method, path).status_code != 401
    }
    assert len(routes) > 40
    assert let_in == {"/health"}
    assert [route.path for route in served.app.routes if isinstance(route, Mount)] == ["/static"]
    assert served.anonymous.get("/static/base.css").status_code == 200
    assert served.anonymous.get("/static/%2e%2e/guard.py").status_code == 404
    assert served.anonymous.get("/static/%00").status_code == 404
    assert cli.show(identifier)["status"] == "pending"


def test_the_login_link_works_once_and_sets_a_guarded_cookie(served):
    link, first, second = served.login_link(), served.client(), served.client()
    assert "set-cookie" not in second.head(link).headers
    reply = first.get(link)
    assert (reply.status_code, reply.headers["location"][:2]) == (303, "/#")
    assert {"httponly", "samesite=strict"} <= set(reply.headers["set-cookie"].lower().split("; "))
    assert first.get("/").status_code == 200
    assert second.get(link).status_code == 401
    assert second.get("/").status_code == 401
    assert first.get(link).status_code == 303  # already signed in, so it need not work again


def test_the_token_signs_a_second_browser_in_without_becoming_its_cookie(served):
    browser = served.client(Accept="text/html")
    assert 'name="token"' in browser.get("/").text
    assert browser.post("/login", data={"token": "wrong é"}).status_code == 401
    reply = browser.post("/login", data={"token": served.access.token})
    assert served.access.token not in reply.headers["set-cookie"]
    assert browser.get("/").status_code == 200


@pytest.mark.parametrize(
    "host", ["other.test", "localhost.other.test", "a@localhost", "localhost/x", "localhost:x", ""]
)
def test_other_host_names_are_refused(served, host):
    for path in ("/health", "/api/suggestions"):
        reply = served.api.get(path, headers={"Host": host})
        assert reply.json()["error"]["code"] == "unknown_host"


def test_loopback_and_listed_host_names_are_answered(repo, monkeypatch):
    monkeypatch.setenv("BYWAY_WEB_ALLOWED_HOSTS", "Inbox.test")
    with Served(repo.root) as served:
        for host in ("localhost:9", "[::1]:9", "inbox.test"):
            assert served.api.get("/health", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Origin": "null"},
        {"Origin": "http://other.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "own", "Sec-Fetch-Site": "same-site"},
    ],
)
def test_a_cookie_writes_only_from_the_pages_own_origin(served, cli, headers):
    browser = signed_in(served)
    headers = {name: served.url if text == "own" else text for name, text in headers.items()}
    reply = browser.post("/api/suggestions", json=DRAFT, headers=headers)
    assert (reply.status_code, reply.json()["error"]["code"]) == (403, "cross_origin")
    assert cli("list", "--json").json == []
    assert browser.post("/api/suggestions", json=DRAFT, headers={"Origin": served.url}).is_success


def test_a_token_does_not_excuse_another_origin(served):
    headers = {"Origin": "http://other.test"}
    for method in ("POST", "OPTIONS"):
        reply = served.api.request(method, "/api/suggestions", json=DRAFT, headers=headers)
        assert reply.status_code == 403
        assert "access-control-allow-origin" not in reply.headers


def test_every_reply_forbids_framing_and_inline_code(served):
    replies = [served.api.get(path) for path in ("/", "/missing", "/static/ui.js")]
    for reply in [*replies, served.anonymous.get("/")]:
        policy = reply.headers["content-security-policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
        assert reply.headers["x-frame-options"] == "DENY"


def test_get_changes_nothing(served, cli, repo):
    edit = {"file_path": "README.md", "edits": [{"old": "Sample", "new": "Example"}]}
    identifier = cli.add(action=edit)["suggestion_id"]
    before = cli.show(identifier)
    for _, path in routes_of(served, identifier):
        assert served.api.get(path).status_code < 500
    assert {**cli.show(identifier), "score": 0} == {**before, "score": 0}
    assert "shown_at" not in before["metadata"]
    assert repo.git("status", "--porcelain") == ""


def test_a_body_past_the_limit_is_refused_however_it_is_sent(repo, cli, monkeypatch):
    monkeypatch.setenv("BYWAY_WEB_MAX_BODY_BYTES", "1000")
    with Served(repo.root) as served:
        for content in (b" " * 1001, iter([b" " * 600] * 2)):
            reply = served.api.post("/api/suggestions", content=content)
            assert (reply.status_code, reply.json()["error"]["code"]) == (413, "too_large")
        assert served.api.post("/api/suggestions", json=DRAFT).is_success


def test_a_server_that_an_agent_started_cannot_decide_for_the_person(repo, cli):
    path = f"/api/suggestions/{cli.add(by='claude')['suggestion_id']}/accept"
    with Served(repo.root, Actor("claude")) as served:
        assert served.api.post(path).status_code == 403
        assert served.api.post(path, headers={"Byway-Actor": "user"}).status_code == 403


@pytest.mark.parametrize("proto", ["https", "http"])
def test_behind_a_tls_proxy_on_another_machine_the_cookie_is_secure(repo, monkeypatch, proto):
    monkeypatch.setenv("FORWARDED_ALLOW_IPS", "")  # so that loopback is as any other address
    with Served(repo.root) as served:
        reply = served.client().get(served.login_link(), headers={"X-Forwarded-Proto": proto})
    assert ("Secure" in reply.headers["set-cookie"]) == (proto == "https")
