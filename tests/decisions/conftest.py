"""A project with a small knowledge base, and one that has decisions already."""

import pytest

from tests.decisions import established, sample


@pytest.fixture(autouse=True)
def quick_writes(monkeypatch):
    """A decision writes dozens of files, and no test here cuts the power."""
    monkeypatch.setattr("os.fsync", lambda descriptor: None)


@pytest.fixture
def driver(desk):
    sample.stock(desk)
    return sample.Driver(desk)


@pytest.fixture
def grown(desk, repo):
    established.stock(desk, repo)
    return repo
