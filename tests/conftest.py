"""Fixtures for every test. None of them can reach the real home folder."""

import os
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.repo import Repo
from tests.support.team_fixtures import database, postgres, team_url, usual_hurry  # noqa: F401

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

_SYSTEM_VARIABLES = ("SYSTEMROOT", "COMSPEC", "PATHEXT", "TMPDIR", "TEMP", "TMP")
_BASE_ENVIRONMENT = {
    **{name: os.environ[name] for name in _SYSTEM_VARIABLES if name in os.environ},
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")]),
    "LANG": "C.UTF-8",
    "DO_NOT_TRACK": "1",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "Test",
    "GIT_AUTHOR_EMAIL": "test@example.com",
    "GIT_COMMITTER_NAME": "Test",
    "GIT_COMMITTER_EMAIL": "test@example.com",
}


def _reset_environment(home):
    own = {name: value for name, value in os.environ.items() if name.startswith("PYTEST_")}
    os.environ.clear()
    os.environ.update(_BASE_ENVIRONMENT, **own, HOME=str(home), USERPROFILE=str(home))


@pytest.fixture(scope="session", autouse=True)
def session_home():
    """Covers fixtures that are wider than one test."""
    with tempfile.TemporaryDirectory() as folder:
        _reset_environment(folder)
        yield folder


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch, session_home):
    folder = tmp_path_factory.mktemp("home")
    _reset_environment(folder)
    monkeypatch.chdir(folder)
    yield folder
    _reset_environment(session_home)


@pytest.fixture
def repo(tmp_path):
    repo = Repo.create(tmp_path / "project")
    repo.write("README.md", "# Sample\n")
    repo.commit("Begin")
    return repo


@pytest.fixture
def desk(repo):
    from byway.runtime.desks import open_desk

    with open_desk(repo.root) as desk:
        yield desk


@pytest.fixture
def cli(repo):
    from tests.support.cli import Cli

    return Cli(repo.root)
