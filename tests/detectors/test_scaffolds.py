import pytest

from byway.detectors.graph import scaffold_graph
from byway.project.project import Project
from tests.support.drift import commit, faults, findings, move, page

INDEX = "<!-- | [x](x.md) | example | -->\n\n| Pattern | Use when |\n|---|---|\n"
STEPS = " ".join(f"then open file{n} and change part{n} with care" for n in range(12))
SCAFFOLD = {
    ".mex/ROUTER.md": page("", "context/stack.md", ".mex/patterns/INDEX.md"),
    ".mex/context/stack.md": page("", "setup.md"),
    ".mex/context/setup.md": page("See [the stack](stack.md)."),
    ".mex/patterns/INDEX.md": INDEX + "| [ship.md](ship.md#task-one) | Shipping, and `NEWS.md` |\n",
    ".mex/patterns/ship.md": page(STEPS, "context/setup.md"),
}


def cards(cli):
    return {card["metadata"]["kind"]: card for card in cli("scan", "--json").json}


def test_three_bases_links_and_two_way_edges_are_all_sound(repo, cli):
    copy = f"<!-- cai:start -->\n{STEPS} `src/gone.py`\n<!-- cai:end -->\n"
    commit(repo, SCAFFOLD | {".claude/rules/ship.md": copy, "src/a.py": ""})
    assert cards(cli) == {}
    graph = scaffold_graph(Project.find(repo.root))
    assert (len(graph["nodes"]), len(graph["edges"])) == (5, 6)
    assert graph["islands"] == graph["dead_ends"] == graph["cycles"] == graph["dead_edges"] == []


@pytest.mark.parametrize("order", [1, -1])
def test_index_gaps_and_orphans_are_mended_in_either_order(repo, cli, order):
    index = SCAFFOLD[".mex/patterns/INDEX.md"] + "| [lost.md](lost.md) | Lost |\n"
    added = {f".mex/patterns/{name}.md": page("", "ROUTER.md") for name in ("one", "two")}
    commit(repo, SCAFFOLD | added | {".mex/patterns/INDEX.md": index})
    found = cards(cli)
    assert found.keys() == {"INDEX_MISSING_ENTRY", "INDEX_ORPHAN_ENTRY"}
    for card in list(found.values())[::order]:
        cli("accept", card["suggestion_id"], "--yes")
    assert repo.read(".mex/patterns/INDEX.md") == SCAFFOLD[".mex/patterns/INDEX.md"] + (
        "| [one.md](one.md) | About one thing |\n| [two.md](two.md) | About one thing |\n"
    )
    assert cards(cli) == {}


def test_a_dead_edge_follows_a_move(repo):
    commit(repo, SCAFFOLD)
    move(repo, ".mex/context/setup.md", ".mex/context/install.md")
    found = faults(repo.root)
    assert [(f.kind, f.line, f.action["edits"][0]["new"]) for f in found] == [
        ("DEAD_EDGE", 4, "  - target: install.md"),
        ("DEAD_EDGE", 4, "  - target: context/install.md"),
    ]


def test_invalid_frontmatter_is_a_finding_and_its_edges_still_count(repo, cli):
    router = SCAFFOLD[".mex/ROUTER.md"].replace("About one thing", "Read: this first")
    odd = "---\nedges: 7\nlast_updated: [YYYY-MM-DD]\n---\n[s](stack.md)"
    commit(repo, SCAFFOLD | {".mex/ROUTER.md": router, ".mex/context/setup.md": odd})
    assert [(f.kind, f.line) for f in faults(repo.root)] == [("INVALID_FRONTMATTER", 2)]
    assert cards(cli).keys() == {"INVALID_FRONTMATTER"}


def test_islands_dead_ends_and_rings(repo, cli):
    ring = {f".mex/context/{a}.md": page("", f"{b}.md") for a, b in ("ab", "bc", "ca")}
    extra = {".mex/context/alone.md": page("", "stack.md"), ".mex/patterns/ship.md": page(STEPS)}
    commit(repo, SCAFFOLD | ring | extra)
    found = cards(cli)
    assert {kind: card["context"]["related_files"] for kind, card in found.items()} == {
        "GRAPH_ISLAND": [".mex/context/alone.md"],
        "GRAPH_DEAD_END": [".mex/patterns/ship.md"],
        "GRAPH_CYCLE": list(ring),
    }
    cli("accept", found["GRAPH_ISLAND"]["suggestion_id"], "--yes")
    assert "GRAPH_ISLAND" not in cards(cli)


def test_overlapping_patterns_are_handed_to_an_agent(repo, cli):
    rows = "| [send.md](send.md) | a |\n| [other.md](other.md) | b |\n"
    files = {
        ".mex/patterns/INDEX.md": SCAFFOLD[".mex/patterns/INDEX.md"] + rows,
        ".mex/patterns/send.md": page(STEPS + " and finally post it", "ROUTER.md"),
        ".mex/patterns/other.md": page(STEPS[:200] + STEPS[200:].replace(" ", " x "), "ROUTER.md"),
    }
    commit(repo, SCAFFOLD | files)
    (card,) = cli("scan", "--json").json
    assert card["title"] == "Merge ship.md into send.md"
    accepted = cli("accept", card["suggestion_id"], "--json").json
    assert accepted["status"] == "accepted"
    assert "keeping every step" in accepted["action"]["task_template"]["brief"]


def test_a_new_scaffold_and_pattern_pass_every_detector(repo, cli):
    repo.write("CLAUDE.md", "Be brief.")
    assert "CLAUDE.md" in cli("scaffold", "init", "--json").json["files"]
    assert repo.read("CLAUDE.md").startswith("Be brief.\n\nStart each task by reading `.cai/")
    for name in ("Add an endpoint", "déploiement"):
        cli("pattern", "add", name, "--description", "When: a | b")
    assert "(add-an-endpoint.md) | When: a \\| b |" in repo.read(".cai/patterns/INDEX.md")
    assert findings(repo.root) == []
    assert cards(cli) == {}
    assert cli("scaffold", "init", "--json").json == {"files": []}
    assert "already exists" in cli("pattern", "add", "add-an-endpoint", expect=1).stderr
    assert "already has" in cli("scaffold", "init", "--folder", ".mex", expect=1).stderr
    cli("pattern", "add", "../escape", expect=2)


def test_without_a_scaffold_a_pattern_is_a_skill(repo, cli):
    assert cli("pattern", "add", "ship", "--json").json["files"] == [".claude/skills/ship/SKILL.md"]
    assert repo.read(".claude/skills/ship/SKILL.md").startswith("---\nname: ship\ndescription: ")


@pytest.mark.parametrize("folder", [".cai", ".mex"])
def test_a_sound_scaffold_outside_git_lacks_only_its_unlisted_pattern(tmp_path, folder):
    unlisted = f"{folder}/patterns/grep.md"
    for path, text in (SCAFFOLD | {unlisted: page("Search.", "context/setup.md")}).items():
        file = tmp_path / path.replace(".mex", folder)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text.replace(".mex", folder), "utf-8")
    graph = scaffold_graph(Project.find(tmp_path))
    assert (graph["dead_edges"], graph["islands"]) == ([], [unlisted])
    gaps = [f for f in findings(tmp_path) if f.kind.startswith("INDEX_")]
    assert [finding.related_files[0] for finding in gaps] == [unlisted]
