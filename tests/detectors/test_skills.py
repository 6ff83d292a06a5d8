"""Skills, slash commands and subagents are checked only as far as they are about this project."""

import pytest

from tests.support.drift import commit, faults, move, subjects

OWN = {f"src/billing/{name}.py": f"{name} = 1\n" for name in ("tax", "refunds", "invoices")}
GROUNDED = "".join(f"- `{path}`\n" for path in OWN)
SKILL = ".claude/skills/release/SKILL.md"


@pytest.mark.parametrize(
    "file",
    [SKILL, ".claude/commands/ops/ship.md", ".claude/agents/ship.md", ".agents/skills/a/SKILL.md"],
)
def test_a_moved_script_is_found_with_its_edit(repo, file):
    commit(repo, {"scripts/ship.sh": "echo ship\n", file: "Run `scripts/ship.sh` to publish.\n"})
    move(repo, "scripts/ship.sh", "tools/ship.sh")
    (found,) = faults(repo.root)
    assert found.file == file
    assert found.action["edits"][0]["new"] == "Run `tools/ship.sh` to publish."


def test_a_skill_for_any_project_raises_no_alarm(repo):
    text = (
        "Uses React 17.\n\n- `src/hooks/useAuth.ts`\n- `src/billing/cards.py`\n- `docs/brand.md`\n"
        "\nRun `yarn build` and `npm run lint`, then read `CHANGELOG.md` and [this](more.md).\n"
    )
    manifest = '{"scripts": {"dev": "vite"}, "dependencies": {"react": "^19.0.0"}}'
    commit(repo, OWN | {SKILL: text, "package.json": manifest, "CHANGELOG.md": "# Changes\n"})
    commit(repo, {"CHANGELOG.md": None, "CLAUDE.md": "Run `npm run dev`.\n"})
    assert subjects(repo.root) == []


def test_a_skill_that_knows_the_project_is_held_to_it(repo):
    text = f"{GROUNDED}- `src/billing/cards.py`\n\nRun `npm run lint`.\n"
    commit(repo, OWN | {SKILL: text, "package.json": '{"scripts": {"dev": "vite"}}'})
    assert subjects(repo.root) == ["src/billing/cards.py", "npm run lint"]


def test_what_a_skill_makes_may_come_and_go(repo):
    text = f"{GROUNDED}\nCreate the `plan/` folder.\n\nThen open `plan/steps.md`.\n"
    commit(repo, OWN | {SKILL: text, "plan/steps.md": "# Steps\n"})
    commit(repo, {"plan/steps.md": None})
    assert subjects(repo.root) == []
