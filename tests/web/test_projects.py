"""One server for all of a person's projects."""

import shutil

import pytest

from tests.support.cli import Cli
from tests.support.projects import EDIT, project
from tests.support.web import Served, accessibility_findings, button
from tests.web.test_triage import expect, opened

AGENT = {"Byway-Actor": "bot"}


@pytest.fixture
def served(home):
    with Served(home, everything=True) as served:
        yield served


@pytest.fixture
def three(tmp_path):
    return {name: project(tmp_path / name) for name in ("api", "site", "tools")}


def fill(projects):
    """One edit in each, ranked in their order."""
    return {
        name: cli.add(f"Rename in {name}", action=EDIT, impact={"confidence": 1 - n / 100})[
            "suggestion_id"
        ]
        for n, (name, cli) in enumerate(projects.items())
    }


def applied(projects):
    return [name for name, cli in projects.items() if "Example" in cli.repo.read("README.md")]


def test_routes_find_the_project_by_themselves(served, three):
    assert served.api.get("/api/suggestions").json() == {"items": [], "total": 0, "left_out": []}
    ids, api = fill(three), served.api
    page = api.get("/api/suggestions?limit=2&offset=1").json()
    assert ([it["project"]["name"] for it in page["items"]], page["total"]) == (
        ["site", "tools"],
        3,
    )
    assert api.get("/api/suggestions?project=site").json()["total"] == 1
    assert api.post(f"/api/suggestions/{ids['site']}/accept").json()["status"] == "completed"
    assert applied(three) == ["site"]
    bulk = {"decision": "reject", "ids": [ids["api"], ids["tools"], "sug-none"]}
    result = api.post("/api/bulk", json=bulk).json()
    assert (len(result["changed"]), len(result["refused"])) == (2, 1)
    assert api.get("/api/analytics").json()["acceptance"]["rejected"] == 2
    draft = {"title": "Newly filed", "description": "The reasons"}
    assert api.post("/api/suggestions", json=draft).status_code == 400
    api.post("/api/suggestions?project=tools", json=draft).raise_for_status()
    assert len(three["tools"].everything()) == 2
    api.post("/api/projects/drop", json={"projects": ["api"]}).raise_for_status()
    assert [it["name"] for it in api.get("/api/projects").json()] == ["site", "tools"]


def test_a_commit_is_made_in_the_items_own_project(served, three):
    ids = fill(three)
    mixed = served.api.post("/api/publish", json={"ids": list(ids.values()), "to": "commit"})
    assert "not the items of one project" in mixed.text
    assert "Rename in site" in served.api.get(f"/parts/outgoing?ids={ids['site']}&to=commit").text
    (record,) = served.api.post("/api/publish", json={"ids": [ids["site"]], "to": "commit"}).json()
    assert "commit" in record["execution"]["published"] and applied(three) == ["site"]


def test_the_feed_gives_each_change_once_across_an_absence(served, three, tmp_path):
    fill(three)

    def follow(last):
        return served.api.get("/api/changes", params={"cursor": last["cursor"]}).json()

    first = follow({"cursor": ""})
    assert sorted(it["project"]["name"] for it in first["changes"]) == list(three)
    three["site"].add("Later")
    three["site"].root.rename(tmp_path / "away")
    during = follow(first)
    assert (during["changes"], [it["name"] for it in during["left_out"]]) == ([], ["site"])
    (tmp_path / "away").rename(three["site"].root)
    assert [it["project"]["name"] for it in follow(during)["changes"]] == ["site"]


def test_an_agent_gets_one_project(served, three):
    ids = fill(three)
    assert served.api.get("/api/suggestions", headers=AGENT).status_code == 400
    assert served.api.get("/api/suggestions?project=api", headers=AGENT).json()["total"] == 1
    with Served(three["api"].root, everything=True) as inside:
        assert inside.api.get("/api/suggestions").json()["total"] == 3
        assert inside.api.get("/api/suggestions", headers=AGENT).json()["total"] == 1
        for path in ("/api/suggestions?project=site", f"/api/suggestions/{ids['site']}"):
            assert inside.api.get(path, headers=AGENT).status_code == 404


def test_an_agent_names_its_project_though_only_one_is_known(served, three):
    item = three["api"].add()["suggestion_id"]
    assert served.api.get("/api/suggestions", headers=AGENT).status_code == 400
    for path in ("/api/suggestions?project=api", f"/api/suggestions/{item}"):
        assert served.api.get(path, headers=AGENT).status_code == 200


def test_an_item_of_a_copied_clone_has_one_row_and_a_link_to_the_copy(served, three, tmp_path):
    item = three["api"].add()["suggestion_id"]
    Cli(shutil.copytree(three["api"].root, tmp_path / "copy"))("list")
    text = served.api.get("/parts/list").text
    assert text.count(f'data-id="{item}"') == 1 and "copy has its own copy of 1 item" in text


@pytest.mark.slow
def test_items_of_three_projects_appear_live_and_each_applies_in_its_own(page, three):
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    fill(three)
    expect(page.locator(".row .project-name")).to_have_text(list(three))
    expect(page.locator("#project option")).to_have_text(["All projects", *three])
    for done, name in enumerate(three, 1):
        page.locator(".row > a", has_text=f"Rename in {name}").click()
        opened(page, f"Rename in {name}")
        expect(page.locator(".item .project-name")).to_have_text(name)
        button(page, "Apply Changes").click()
        expect(page.locator(".item").get_by_text("Applied to 1 file")).to_be_visible()
        assert applied(three) == list(three)[:done]


@pytest.mark.slow
def test_the_page_narrows_to_a_project_and_names_one_that_has_moved(page, three, tmp_path):
    ids = fill(three)
    three["api"]("mute", "add", ids["api"])
    page.reload()
    three["tools"].root.rename(tmp_path / "away")
    expect(page.get_by_text("tools is left out")).to_be_visible()
    assert accessibility_findings(page) == []
    page.get_by_role("link", name="Analytics").click()
    page.get_by_role("button", name="Lift: Rename in api").click()
    expect(page.get_by_text("Lifted.")).to_be_visible()
    page.get_by_role("link", name="Inbox", exact=True).click()
    expect(page.locator(".row .project-name")).to_have_text(["api", "site"])
    page.wait_for_load_state()  # the menu works once the scripts have run
    page.get_by_label("Project").select_option(label="site")
    expect(page.locator(".row .title")).to_have_text(["Rename in site"])
    page.wait_for_load_state()
    page.get_by_label("Project").select_option(label="All projects")
    expect(page.locator(".row")).to_have_count(2)
