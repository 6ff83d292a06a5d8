import pytest

from byway.hooks import freshness
from byway.hooks.sync import sync
from byway.project.project import Project
from tests.support.hook_driver import Agent


@pytest.fixture
def agent(cli, monkeypatch):
    """A session whose syncs run in this process. `test_executable.py` starts real ones."""
    monkeypatch.setattr(
        freshness, "_sync_now", lambda visit, *_: sync(Project(visit.location, visit.event.environ))
    )
    return Agent(cli, "session-a")


@pytest.fixture
def other(agent):
    return Agent(agent.cli, "session-b")
