"""A release's backup file, and a dump of its team store. Both hold the items of its export."""

import contextlib

import pytest

from byway.inbox.admin import tokens
from byway.project.project import Project
from byway.store.catalogue import Catalogue
from tests.compatibility.test_old_stores import RELEASES, assert_whole, release  # noqa: F401


def assert_works(cli):
    assert len(cli("list", "--search", "日本語", "--json").json) == 1
    assert cli.add("Rewrite it in Rust")["outcome"] == "suppressed"
    assert cli.add("Another muted one", snooze_key="noisy")["outcome"] == "suppressed"
    assert cli.add("Something new")["outcome"] == "created"


def test_an_old_backup_is_restored_whole(cli, release):  # noqa: F811
    cli("restore", release / "backup.db")
    assert_whole(cli, release)
    assert_works(cli)


@pytest.mark.slow
@pytest.mark.parametrize("release", [each for each in RELEASES if (each / "team.sql").exists()])
def test_an_old_team_store_opens_whole(cli, release, team_url, postgres, database, monkeypatch):  # noqa: F811
    postgres.sql((release / "team.sql").read_text("utf-8"), database)
    monkeypatch.setenv("BYWAY_PROJECT", "sample")
    assert_whole(cli, release)
    assert_works(cli)
    with contextlib.closing(Catalogue(Project.find(cli.root))) as catalogue:
        assert tokens.verify(catalogue, "byway_" + "0" * 64)["projects"] == ["sample"]
