"""A small planned project, a scripted adviser, and an atom that a shell command builds."""

import pytest

from byway.llm import calls
from byway.shortlist.atoms import atom_files
from tests.support.adviser import ID, PLAN, Adviser, shell_agent
from tests.support.model_server import ModelServer


@pytest.fixture
def shop(repo):
    repo.write("CLAUDE.md", "# Shop\nPrices are whole cents.\n")
    repo.write("docs/plan.md", PLAN)
    repo.write("src/cart.py", "def total(prices):\n    return sum(prices)\n")
    repo.write("src/tax.py", "RATE = 20\n")
    repo.commit()
    return repo


@pytest.fixture
def adviser(shop, monkeypatch):
    adviser = Adviser()
    monkeypatch.setattr(calls, "FIRST_WAIT_SECONDS", 0)
    with ModelServer(adviser) as adviser.server:
        monkeypatch.setenv("BYWAY_MODELS_ENDPOINT", f"{adviser.server.url}/v1")
        monkeypatch.setenv("BYWAY_MODELS_NAME", "scripted")
        yield adviser


@pytest.fixture
def atom(shop, monkeypatch):
    monkeypatch.setenv("BYWAY_VERIFY", "grep -q rounded src/cart.py")
    fields = {
        "mode": "small",
        "status": "proposed",
        "project": "project",
        "title": "Round the total",
    }
    path = shop.root / "brain/suggestions" / f"{ID}.md"
    atom_files.create(path, fields | {"anchor": "src/cart.py:2"}, "Use whole cents.")
    return path


@pytest.fixture
def do(cli, shop):
    def run(script, *flags, reference=ID, env=None, expect=0):
        env = shell_agent(script) | (env or {})
        result = cli("do", reference, "--json", *flags, env=env, expect=expect)
        assert len(shop.git("worktree", "list").splitlines()) == 1
        return result

    return run
