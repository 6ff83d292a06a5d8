"""A note and an atom in a small project, and a shell command in the agent's place."""

import pytest

from byway.shortlist.atoms import atom_files
from tests.shortlist.conftest import adviser, shop  # noqa: F401
from tests.support.adviser import ID, shell_agent


@pytest.fixture
def note(cli, shop):  # noqa: F811
    return cli.add("Round the total", context={"related_files": ["src/cart.py"]})["suggestion_id"]


@pytest.fixture
def atom(shop, monkeypatch):  # noqa: F811
    monkeypatch.setenv("BYWAY_VERIFY", "grep -q rounded src/cart.py")
    fields = {"mode": "small", "status": "proposed", "project": "project"}
    fields |= {"title": "Round the total", "anchor": "src/cart.py:2"}
    path = shop.root / "brain/suggestions" / f"{ID}.md"
    atom_files.create(path, fields, "Use whole cents.")
    return path


@pytest.fixture
def do(cli, shop):  # noqa: F811
    """Runs `byway do` with a script as the agent, whose prompt is `$0`. No worktree may be left."""

    def run(reference, script, *flags, env=None, expect=0):
        before = shop.git("worktree", "list").count("\n")
        env = shell_agent(script) | (env or {})
        result = cli("do", reference, "--json", *flags, env=env, expect=expect)
        assert shop.git("worktree", "list").count("\n") == before
        return result

    return run
