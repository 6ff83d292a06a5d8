"""Fixtures for tests that need PostgreSQL. One server serves the run, with a database a test."""

import functools
from unittest import mock

import pytest

from tests.support.postgres import Postgres, why_absent


@pytest.fixture(scope="session")
def postgres():
    if reason := why_absent():
        pytest.skip(reason)
    with Postgres("fsync = off", "max_connections = 200") as server:
        yield server


@pytest.fixture
def usual_hurry(postgres, monkeypatch):
    """A filing in this process waits long for the server, except inside `with usual_hurry()`.

    Otherwise any pause of a busy machine would spool a filing that a test takes to be stored.
    """
    from byway.store.postgres import statements

    usual = statements._HURRY_SECONDS
    monkeypatch.setattr(statements, "_HURRY_SECONDS", 30)
    return functools.partial(mock.patch.object, statements, "_HURRY_SECONDS", usual)


@pytest.fixture
def database(postgres, usual_hurry):
    from byway.store.postgres.pool import close_all

    # A language's collation, as most servers have, which does not order text by its bytes.
    has_icu = postgres.sql("SELECT 1 FROM pg_collation WHERE collname = 'en-x-icu'")
    recent = postgres.sql("SHOW server_version_num") >= [("150000",)]
    collation = "TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'"
    name = postgres.new_database(collation if has_icu and recent else "")
    yield name
    close_all()
    postgres.sql(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def team_url(postgres, database, monkeypatch):
    """An empty team store, which BYWAY_STORE names."""
    monkeypatch.setenv("BYWAY_STORE", postgres.url(database))
    return postgres.url(database)
