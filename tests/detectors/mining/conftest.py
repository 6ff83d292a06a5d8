"""Scanning a project whose sessions a test writes."""

import time

import pytest

from byway.core.clock import DAY
from tests.support.logs import daily


class Mine:
    def __init__(self, repo, cli, folder):
        self.repo, self.cli, self.folder = repo, cli, folder

    def sessions(self, count=3, **options):
        return daily(self.folder, "/Users/someone/clone", count, **options)

    def scan(self, *flags):
        self.folder.mkdir(exist_ok=True)
        result = self.cli("scan", "--logs", self.folder, *flags, expect=None)
        assert "logs-" not in result.stderr, result.stderr
        return result

    def cards(self, *flags):
        """The pending cards made from logs."""
        self.scan("--json", *flags)
        listed = self.cli("list", "--json", "--limit", "0").json
        mined = [
            card for card in listed if card["metadata"].get("detector", "").startswith("logs-")
        ]
        assert all(card["metadata"]["private"] for card in mined)
        return mined

    def card(self, kind, *flags):
        """The only card, which must be of this kind."""
        cards = self.cards(*flags)
        assert [card["metadata"]["kind"] for card in cards] == [kind]
        return cards[0]

    def apply(self, card, *flags):
        """Accept it, see that it is not proposed again and can be undone, and give the changes."""
        self.repo.commit()
        before = self._files()
        self.cli("accept", card["suggestion_id"], "--yes")
        after = self._files()
        assert self.cards(*flags) == []
        self.cli("undo", card["suggestion_id"])
        assert self._files() == before
        return {
            path: after.get(path) for path in before | after if before.get(path) != after.get(path)
        }

    def commit_long_ago(self, days):
        self.repo.git("add", "-A")
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("GIT_COMMITTER_DATE", f"{int(time.time() - days * DAY)} +0000")
            self.repo.git("commit", "-q", "-m", "Long ago")

    def _files(self):
        paths = (
            path.relative_to(self.repo.root) for path in self.repo.root.rglob("*") if path.is_file()
        )
        return {path.as_posix(): self.repo.read(path) for path in paths if path.parts[0] != ".git"}


@pytest.fixture
def mine(repo, cli, tmp_path):
    repo.write("CLAUDE.md", "# Project\n")
    return Mine(repo, cli, tmp_path / "logs")
