"""The graph, analytics and accessibility, in a real browser."""

import itertools
import json
import re

import pytest

from tests.support.web import accessibility_findings

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.slow


def write_scaffold(repo, patterns):
    """Pattern 0 is an island, and the first context page has a dead edge."""

    def write(name, targets):
        edges = "".join(f"  - target: {target}\n    condition: always\n" for target in targets)
        repo.write(f".mex/{name}", f"---\nname: x\ndescription: y\nedges:\n{edges}---\n# Page\n")

    context = [f"context/topic-{n}.md" for n in range(9)]
    names = [f"patterns/migrate-the-background-worker-number-{n}.md" for n in range(patterns)]
    write("ROUTER.md", [*context, *names[1:]])
    for page in context:
        write(page, ["ROUTER.md", *(["context/gone.md"] if page == context[0] else [])])
    for page, topic in zip(names, itertools.cycle(context)):
        write(page, [topic])
    repo.commit()


def test_scan_then_show_a_finding_in_the_graph(page, repo):
    write_scaffold(repo, 3)
    page.get_by_role("button", name="Scan now").click()
    expect(page.get_by_text("Scan finished")).to_be_visible()
    page.get_by_role("link", name="Dead edge in").click()
    page.get_by_role("link", name="Show in graph").click()
    expect(page.locator(".node[aria-pressed=true]")).to_have_attribute(
        "data-id", ".mex/context/topic-0.md"
    )
    expect(page.locator(".wire.dead.out")).to_have_count(1)
    expect(page.locator(".node.island")).to_contain_text("number-0")
    page.get_by_role("link", name="Its items").click()
    expect(page.locator("#item-title")).to_contain_text("Dead edge")


def test_the_graph_marks_a_findings_own_pages_and_follows_a_scan(page, served, repo, cli):
    write_scaffold(repo, 3)
    plain = "---\nname: x\ndescription: y\n---\n# Page\n"
    for number in (7, 8):
        repo.write(f".mex/context/topic-{number}.md", plain)
    cli("scan")
    cards = {card["metadata"]["kind"]: card for card in cli("list", "--json").json}
    for kind, labels in (("GRAPH_ISLAND", ["number-0"]), ("GRAPH_DEAD_END", ["-7", "-8"])):
        page.goto(f"{served.url}/items/{cards[kind]['suggestion_id']}")
        page.get_by_role("link", name="Show in graph").click()
        expect(page.locator(".node[aria-pressed=true]")).to_contain_text(labels)
        expect(page.locator(".node[aria-pressed=true]")).to_have_count(len(labels))

    cli("defer", *(card["suggestion_id"] for card in cli("list", "--json").json))
    page.get_by_role("button", name="Scan now").click()
    expect(page.locator(".toast")).to_have_text(re.compile(r"finished: \d+ findings snoozed\.$"))
    repo.write(".mex/context/fresh.md", plain)
    page.get_by_role("button", name="Scan now").click()
    page.locator(".node", has_text="fresh").click()
    expect(page.locator(".chosen b")).to_have_text(".mex/context/fresh.md")


def test_large_text_keeps_the_figures_clear_of_the_pager(page, cli):
    drafts = [{"title": f"Idea {n:02}", "description": f"Reason number {n}"} for n in range(30)]
    cli("add", "-", input=json.dumps(drafts))
    page.reload()
    page.evaluate("for (const each of [pulse, pager]) each.style.fontSize = '24px'")
    edges = page.locator("#pulse span").evaluate_all(
        "all => all.map(each => each.getBoundingClientRect().left + each.scrollWidth)"
    )
    assert max(edges) <= page.locator("#pager").bounding_box()["x"]


def test_sixty_nodes_keep_their_labels_apart_and_legible(page, served, repo):
    write_scaffold(repo, 50)
    page.goto(f"{served.url}/graph")
    boxes = page.locator(".node text").evaluate_all(
        "all => all.map(t => t.getBoundingClientRect())"
    )
    assert page.locator(".node:not(.missing)").count() == 60
    assert min(box["height"] for box in boxes) >= 11
    for a, b in itertools.combinations(boxes, 2):
        beside = a["right"] <= b["left"] or b["right"] <= a["left"]
        assert beside or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]


def test_lift_a_muted_key(page, served, cli):
    identifier = cli.add("Sort the imports", snooze_key="style:imports")["suggestion_id"]
    cli("mute", "add", identifier)
    page.goto(f"{served.url}/analytics")
    page.get_by_role("button", name="Lift: Sort the imports").click()
    expect(page.get_by_text("Nothing is muted")).to_be_visible()
    assert cli.show(identifier)["status"] == "pending"


def test_lift_a_source_that_went_quiet(page, served, cli):
    drafts = [{"title": f"Idea {n:02}", "description": f"Reason number {n}"} for n in range(15)]
    filed = cli("--as", "nag", "add", "-", "--json", input=json.dumps(drafts)).json
    cli("reject", *(item["suggestion_id"] for item in filed))
    page.goto(f"{served.url}/analytics")
    expect(page.get_by_text("Quiet", exact=True)).to_have_count(2)  # the agent and its type
    page.get_by_role("button", name="Lift: agent:nag").dblclick()
    expect(page.get_by_text("Lifted.")).to_be_visible()
    expect(page.get_by_text("Quiet", exact=True)).to_have_count(1)
    assert [group["quiet"] for group in cli("analytics", "--json").json["by_agent"]] == [False]


def test_in_a_large_store_the_marks_follow_the_page(page, served, cli, monkeypatch):
    monkeypatch.setattr("byway.web.pages.inbox._COMPARED_AT_ONCE_UP_TO", 1)
    cli("reject", cli.add("Cache the parsed settings file")["suggestion_id"])
    cli.add("Cache the parsed settings file in memory")
    assert "Declined before" not in served.api.get("/").text
    page.reload()
    expect(page.locator(".row")).to_contain_text("Declined before")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 1280), ("light", 360)])
def test_no_view_has_a_serious_accessibility_finding(page, served, cli, repo, scheme, width):
    write_scaffold(repo, 3)
    repo.write("app.py", "def total(n):\n    # sums\n    return len('a') + 1\n")
    cli("scan", expect=None)
    edit = {
        "file_path": "app.py",
        "edits": [{"old": "# sums\n    return len", "new": "return max"}],
    }
    cli("reject", cli.add("Take the maximum")["suggestion_id"], "--reason", "No")
    cli("mute", "add", "some:key")
    cards = [
        cli.add("Take the maximum here", action=edit, type="security"),
        cli.add("Which store?", action={"question": "Which?", "options": ["A"], "assumption": "A"}),
        cli.add("Run the linter", action={"command": "make lint"}),
    ]
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 900})
    findings = []

    for path in ("/", "/?q=nothing", "/graph?focus=.mex/ROUTER.md", "/analytics", "/nowhere"):
        page.goto(served.url + path)
        findings += accessibility_findings(page)
    for card in cards:
        page.goto(f"{served.url}/items/{card['suggestion_id']}")
        page.wait_for_selector("#detail:not([inert]) .item")
        for summary in page.locator("summary").all():
            summary.click()
        findings += accessibility_findings(page)
    for key in "arsm?":
        page.keyboard.press(key)
        page.wait_for_selector("dialog[open]")
        findings += accessibility_findings(page)
        page.keyboard.press("Escape")
    page.context.clear_cookies()
    page.goto(served.url)
    findings += accessibility_findings(page)
    assert not findings
