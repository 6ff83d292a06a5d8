"""Signing in and out, on the local server and the shared one."""

import functools
import re
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest

from byway.core.clock import DAY
from byway.project.project import Project
from byway.web.team.access import RateLimit, TokenAccess
from byway.web.team.server import ServerDesk, without_checkout
from tests.support.cli import Cli
from tests.support.repo import Repo
from tests.support.web import Served, accessibility_findings, button
from tests.web.test_guard import routes_of

expect = pytest.importorskip("playwright.sync_api").expect
slow = pytest.mark.slow


def shared(root):
    project = without_checkout(Project.find(root))
    access, desks = TokenAccess(project, RateLimit(0)), functools.partial(ServerDesk.of, project)
    return Served(root, adapt=lambda site: replace(site, access=access, open_desk=desks))


def token(cli, name, *flags):
    return cli("token", "create", name, *flags, "--json").json["token"]


def session(server, secret):
    """The headers that a browser's page sends after signing in, here to one public name."""
    reply = server.client(Host="localhost").post("/login", data={"token": secret})
    assert secret not in str(reply.headers)
    return {
        "Host": "localhost",
        "Origin": "http://localhost",
        "Cookie": reply.headers["set-cookie"].partition(";")[0],
        "Byway-Key": reply.headers["location"].partition("#key=")[2],
    }


def test_a_cookie_alone_changes_nothing_and_cannot_fetch_the_key(served, cli):
    item = cli.add(action={"command": "touch ran"})["suggestion_id"]
    headers = session(served, served.access.token)
    key, cookie = headers.pop("Byway-Key"), headers["Cookie"].partition("=")[2]
    caught = served.client(**headers)
    for method, path in routes_of(served, item):
        for guess in ({}, {"Byway-Key": cookie}) if path != "/logout" else ():
            reply = caught.request(method, path, headers=guess)
            assert method != "POST" or reply.status_code == 401, path
            assert not re.search(f"{key}|{served.access.token}", f"{reply.headers}{reply.text}")
    assert caught.get(f"/login?code={cookie}").headers["location"] == "/"
    assert caught.post("/login", data={"token": cookie}).status_code == 401
    assert served.client(Authorization=f"Bearer {cookie}").get("/").status_code == 401
    assert cli.show(item)["status"] == "pending"
    assert caught.post(f"/api/suggestions/{item}/reject", headers={"Byway-Key": key}).is_success


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("/items/sug-1?status=open", "/items/sug-1?status=open"),
        *((bad, "/") for bad in ("//other.test", "/\\other.test", "/\t/x", "http://x", "/login")),
    ],
)
def test_signing_in_leads_only_to_this_servers_pages(served, wanted, reached):
    form = {"token": served.access.token}
    reply = served.client().post("/login", params={"next": wanted}, data=form)
    assert reply.headers["location"].partition("#")[0] == reached


@pytest.mark.parametrize("store", ["sqlite", pytest.param("team_url", marks=slow)])
def test_a_session_spans_replicas_until_sign_out_revocation_or_old_age(
    cli, store, request, monkeypatch
):
    if store != "sqlite":
        request.getfixturevalue(store)
    secret, item = token(cli, "ada", "--role", "user"), cli.add()["suggestion_id"]
    with shared(cli.root) as one, shared(cli.root) as other:
        laptop, phone = session(one, secret), session(one, secret)

        def status(headers):
            return other.client(**headers).get("/api/projects").status_code

        assert other.client(**laptop).post(f"/api/suggestions/{item}/reject").is_success
        one.client(**laptop).post("/logout")
        assert (status(laptop), status(phone)) == (401, 200)
        with monkeypatch.context() as later:
            clock = SimpleNamespace(time=lambda: time.time() + 31 * DAY)
            later.setattr("byway.web.team.access.time", clock)
            assert status(phone) == 401
        cli("token", "revoke", "ada")
        token(cli, "ada", "--role", "user")
        assert status(phone) == 401


def test_restoring_a_backup_does_not_bring_a_session_back(cli):
    secret = token(cli, "ada", "--role", "user")
    with shared(cli.root) as server:
        browser = server.client(**session(server, secret))
        cli("backup")
        browser.post("/logout")
        cli("restore", "--yes")
        assert browser.get("/api/projects").status_code == 401


def test_a_worker_is_named_on_its_card_and_offered_only_what_it_may_do(cli):
    secrets = {"bot": token(cli, "bot"), "ada": token(cli, "ada", "--role", "user")}
    others = cli.add(action={"question": "Which?", "options": ["This"]})["suggestion_id"]
    with shared(cli.root) as server:
        bot, ada = (server.client(Authorization=f"Bearer {each}") for each in secrets.values())
        metadata = {"agent": "ada", "detector": "drift", "host": "bot"}
        draft = {"title": "Borrow a name", "description": "It is not mine.", "metadata": metadata}
        own = bot.post("/api/suggestions", json=draft).json()["suggestion_id"]

        def buttons(client, item):
            found = re.findall(r'data-do="(\w+)"', client.get(f"/parts/items/{item}").text)
            return set(found) - {"close", "reload"}

        assert (buttons(bot, own), buttons(bot, others)) == ({"modify"}, set())
        assert buttons(ada, others) == {"answer", "reject", "defer", "modify", "revise"}
        assert "data-bulk" in ada.get("/").text and "data-bulk" not in bot.get("/").text
        ada.post("/api/mutes", json={"targets": ["style:imports"]}).raise_for_status()
        assert "data-lift" in ada.get("/analytics").text
        assert "data-lift" not in bot.get("/analytics").text
        for text in (ada.get("/").text, ada.get(f"/parts/items/{own}").text):
            assert "ada (filed by bot)" in text
    assert "ada (filed by bot)" in cli("show", own).stdout


def test_a_teammates_rejection_is_shown_as_theirs(cli):
    secrets = [token(cli, name, "--role", "user") for name in ("ada", "bo")]
    first = cli.add("Cache the parsed settings file")["suggestion_id"]
    with shared(cli.root) as server:
        ada, bo = (server.client(Authorization=f"Bearer {each}") for each in secrets)
        ada.post(f"/api/suggestions/{first}/reject").raise_for_status()
        second = cli.add("Cache the parsed settings file in memory")["suggestion_id"]
        assert "Rejected by ada" in bo.get(f"/parts/items/{first}").text
        assert "ada declined something like this" in bo.get(f"/parts/items/{second}").text
        assert "You declined something like this" in ada.get(f"/parts/items/{second}").text
    assert "ada declined something like this" in cli("show", second).stdout


@slow
def test_new_tabs_and_reloads_decide_and_a_lost_key_leads_to_signing_in(page, served, cli):
    def accept(tab):
        item = cli.add(f"Idea number {len(cli('list', '--status', 'all', '--json').json)}")
        tab.goto(f"{served.url}/items/{item['suggestion_id']}")
        tab.reload()
        tab.locator("[data-do=accept]").click()
        return item["suggestion_id"]

    assert page.url == f"{served.url}/"
    tab = page.context.new_page()
    accept(tab)
    expect(tab.locator(".toast")).to_contain_text("Accepted")
    tab.close()

    page.evaluate("localStorage.clear()")
    item = accept(page)
    page.get_by_role("link", name="Sign in").click()
    assert cli.show(item)["status"] == "pending"
    page.get_by_label("Token").fill(served.access.token)
    page.keyboard.press("Enter")
    page.locator(f".item[data-id={item}] [data-do=accept]").click()
    expect(page.locator(".toast")).to_contain_text("Accepted")


@slow
def test_an_items_link_on_a_phone_from_signing_in_to_signing_out(browser, cli, team_url, tmp_path):
    second = Repo.create(tmp_path / "zebra")
    second.commit("Begin another project")
    cli.add("In the first project")
    item = Cli(second.root).add("In the second project")["suggestion_id"]
    flags = ("--role", "user", "--all-projects")

    def sign_in(secret):
        page.get_by_label("Token").fill(secret)
        page.keyboard.press("Enter")

    with shared(cli.root) as server, browser.new_context() as context:
        page = context.new_page()
        page.set_viewport_size({"width": 360, "height": 740})
        page.goto(f"{server.url}/items/{item}")
        with page.expect_navigation():
            sign_in("mistyped")
        sign_in(token(cli, "ada", *flags))
        expect(page.locator("#item-title")).to_have_text("In the second project")
        expect(page.get_by_text("Acting as ada")).to_be_in_viewport(ratio=1)
        expect(page.locator("#project option:checked")).to_have_text("zebra")
        expect(page.locator(".actions")).to_be_in_viewport(ratio=1)
        assert accessibility_findings(page) == []

        cli("token", "revoke", "ada")
        page.get_by_role("link", name="Sign in").click()
        sign_in(token(cli, "ada", *flags))
        page.locator("[data-do=accept]").click()
        expect(page.locator(".toast")).to_contain_text("Accepted: In the second project")
        button(page, "Sign out").click()
        expect(page.get_by_label("Token")).to_be_visible()
        assert context.cookies() == []
