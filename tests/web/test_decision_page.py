"""A decision's page in a real browser, and the routes behind it."""

import pytest

from byway.decisions import engine, stubs
from byway.documents.decision_records import read_decision
from tests.decisions import sample
from tests.decisions.sample import SLUG
from tests.support.web import accessibility_findings, button

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.slow

MARKS = {**sample.MARKS, "LRU": (5, 3, 3, 3, 3, 4), "LFU": (3, 4, 4, 4, 4, 3)}
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def driver(desk):
    sample.stock(desk)
    driver = sample.Driver(desk)
    driver.reach(
        "deliberation",
        scores=sample.scores(MARKS),
        falsification=sample.falsification(MARKS["LRU"]),
        defence=sample.defence(why=MARKUP),
        **{"thin-coverage": {"choice": "continue"}},
    )
    return driver


def test_weights_recompute_live_and_only_kept_ones_are_confirmed(driver, page):
    page.get_by_role("link", name="Open the decision").click()
    names, totals = page.locator(".matrix tbody th"), page.locator(".total")
    expect(totals).to_have_text(["45", "42", "38"])
    expect(page.get_by_text(MARKUP)).to_be_visible()

    page.fill("#weight-scale", "1")
    expect(names).to_have_text(["LFU", "LRU", "FIFO"])
    expect(totals).to_have_text(["36", "35", "32"])
    expect(button(page, "Confirm")).to_be_disabled()
    assert driver.case.leader.name == "LRU"

    button(page, "Reset").click()
    page.fill("#weight-accuracy", "2")
    button(page, "Keep these weights").click()
    expect(page.get_by_role("heading", name="Recommendation [REWEIGHTED]")).to_be_visible()
    page.wait_for_load_state()
    button(page, "Confirm").click()
    expect(page.get_by_role("heading", name="Confirmed: LRU")).to_be_visible()
    assert "  accuracy: 2\n" in driver.read("evaluation.md")
    page.reload()
    expect(page.locator(".heading .chip")).to_contain_text("confirmed")


def test_an_override_is_recorded_with_its_reason(driver, page, served):
    page.goto(f"{served.url}/decisions/{SLUG}")
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    assert axe.run(page).response["violations"] == []
    button(page, "Override…").click()
    page.get_by_label("Reason, for the record").fill("The team knows it.")
    button(page, "Confirm the override").click()
    expect(page.get_by_role("heading", name="Confirmed: LFU")).to_be_visible()
    assert "Override reason: The team knows it." in driver.read("adr.md")


def test_a_decision_is_accessible_in_the_dark_at_phone_width(driver, page, served):
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 360, "height": 800})
    page.goto(f"{served.url}/decisions/{SLUG}")
    page.locator("summary").first.click()
    page.fill("#weight-scale", "1")
    expect(page.locator("#trial")).to_be_visible()
    findings = accessibility_findings(page)
    button(page, "Reset").click()
    button(page, "Override…").click()
    findings += accessibility_findings(page)
    button(page, "Cancel").click()
    button(page, "Confirm").click()
    expect(page.get_by_role("heading", name="Confirmed: LRU")).to_be_visible()
    page.reload()
    assert findings + accessibility_findings(page) == []


def test_the_routes_keep_the_gates(driver, served):
    api, shown = f"/api/decisions/{SLUG}", {"expect": driver.case.dossier.digest()}
    assert served.api.get(f"{api}/ranking?scale=4").is_client_error
    assert served.api.post(f"{api}/confirm", json={"expect": ""}).is_client_error
    assert served.api.post(f"{api}/confirm", json={**shown, "override": "LFU"}).is_client_error
    as_agent = served.api.post(f"{api}/confirm", json=shown, headers={"Byway-Actor": "planner"})
    assert as_agent.status_code == 403
    kept = served.api.post(f"{api}/weights", json={**shown, "weights": {"scale": 1}})
    assert kept.json() == {"step": "falsification"}
    assert served.api.post(f"{api}/confirm", json=shown).status_code == 409
    assert "cannot be confirmed yet" in served.api.get(f"/decisions/{SLUG}").text
    assert read_decision(driver.root, SLUG).standing == "draft"


def test_a_failed_slider_request_leaves_the_page_as_it_was(driver, page, served):
    page.goto(f"{served.url}/decisions/{SLUG}")
    weight = page.input_value("#weight-scale")
    page.route("**/ranking?*", lambda route: route.abort())
    page.fill("#weight-scale", "1")
    expect(page.locator(".toast.error")).to_be_visible()
    expect(page.locator("#weight-scale")).to_have_value(weight)
    button(page, "Confirm").click()
    expect(page.get_by_role("heading", name="Confirmed: LRU")).to_be_visible()


def test_a_rejected_recommendation_says_so_and_confirming_completes_its_card(
    driver, page, served, cli
):
    [item] = (record["suggestion_id"] for record in cli("list", "--json").json)
    cli("reject", item, "--reason", "Too much memory.")
    page.goto(f"{served.url}/decisions/{SLUG}")
    expect(page.locator("#verdict")).to_contain_text("rejected in the inbox, because: Too much")
    button(page, "Confirm").click()
    expect(page.get_by_role("heading", name="Confirmed: LRU")).to_be_visible()
    assert cli.show(item)["status"] == "completed"


def test_an_abandoned_decision_is_not_taken_for_one_whose_slug_it_begins(driver, served, desk):
    engine.abandon(desk, SLUG)
    stubs.close(desk, f"{SLUG} at the edge", "Not ours to run.")
    text = served.api.get(f"/decisions/{SLUG}").text
    assert "Abandoned" in text and "Not ours to run." not in text
    assert "Not ours to run." in served.api.get(f"/decisions/{SLUG}-at-the-edge").text
