"""A scan reuses the last one's findings only while it would find the same."""

import pytest

from byway.detectors import registry

CHAIN = "make gen && make lint && make deploy"


@pytest.fixture
def scanned(mine):
    mine.repo.write(".gitignore", ".claude/\nCLAUDE.local.md\n")
    mine.repo.commit()
    for log in mine.sessions():
        log.run(CHAIN)
    mine.card("COMMAND_CHAIN")
    return mine


def test_an_unchanged_scan_gives_the_same_without_the_detectors(scanned, monkeypatch):
    before, load, loaded = scanned.cards(), registry.load, []
    monkeypatch.setattr(registry, "load", lambda name: loaded.append(name) or load(name))
    (card,) = scanned.cards()
    assert card | {"score": 0} == before[0] | {"score": 0}
    assert "logs-chains" not in loaded
    assert "logs-rtk" in loaded


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("CLAUDE.md", f"Run `{CHAIN}`.\n"),
        ("CLAUDE.local.md", f"Run `{CHAIN}`.\n"),
        (".claude/skills/ship/SKILL.md", CHAIN),
        ("Makefile", f"ship:\n\t{CHAIN}\n"),
        ("byway.toml", "[mining]\nmin_sessions = 4\n"),
        (".git/byway/config.toml", "[mining]\nmin_sessions = 4\n"),
    ],
)
def test_a_second_change_to_a_file_is_seen_too(scanned, path, text):
    scanned.repo.write(path, "# Nothing yet\n")
    scanned.card("COMMAND_CHAIN")
    scanned.repo.write(path, text)
    assert scanned.cards() == []


def test_a_commit_and_a_new_session_are_seen(scanned):
    scanned.sessions(1)[0].run(CHAIN)
    assert "4 times" in scanned.card("COMMAND_CHAIN")["description"]
    scanned.repo.write("Makefile", f"ship:\n\t{CHAIN}\n")
    scanned.repo.commit()
    assert scanned.cards() == []
