"""Fixtures for a team: other clones, and what a shared server needs."""

import pytest

from tests.support.cli import Cli
from tests.support.repo import Repo


@pytest.fixture
def clone(repo, tmp_path):
    """Makes another machine's clone. Its command line has the clone as `.repo`."""

    def make(name="theirs", *flags):
        repo.git("clone", "-q", *flags, repo.root.as_uri(), tmp_path / name)
        cli = Cli((tmp_path / name).resolve())
        cli.repo = Repo(cli.root)
        return cli

    return make


@pytest.fixture
def stranger(tmp_path):
    """The command line of an unrelated project."""
    other = Repo.create(tmp_path / "other")
    other.commit("Begin another project")
    return Cli(other.root)
