"""Fixtures for a team: other clones, and what a shared server needs."""

import contextlib

import pytest

from tests.support.cli import Cli
from tests.support.postgres import url_for
from tests.support.relay import Relay
from tests.support.replicas import Client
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


@pytest.fixture
def relay(postgres, database, monkeypatch):
    """Byway reaches its team store through this."""
    with Relay(postgres.port) as relay:
        monkeypatch.setenv("BYWAY_STORE", url_for([relay.port], database))
        yield relay


@pytest.fixture
def connect():
    """Makes an HTTP client with a new token: `connect(cli, addresses, name, *flags)`."""
    with contextlib.ExitStack() as stack:

        def make(cli, addresses, name, *flags):
            token = cli("token", "create", name, *flags, "--json").json["token"]
            client = stack.enter_context(contextlib.closing(Client(addresses, token)))
            client.token = token
            return client

        yield make
