"""A decision on an atom shows on its inbox item, and the other way round."""

import errno

import pytest

from byway.shortlist.atoms import atom_files

ATOM = """\
---
id: sugg-project-cache
type: suggestion
mode: small
status: proposed
project: project
title: Cache the prices
anchor: README.md
composite: 4.0
command: touch ran
---
Prices are fetched on every request.
"""


@pytest.fixture
def path(repo):
    return repo.write("brain/suggestions/sugg-project-cache.md", ATOM)


@pytest.fixture
def item(cli, path):
    (record,) = cli("list", "--json").json
    return record["suggestion_id"]


def set_status(path, status):
    path.write_text(
        path.read_text().replace(f"status: {atom_files.read(path).status}", f"status: {status}")
    )


def test_an_atom_from_elsewhere_becomes_one_item(cli, path, item):
    record = cli.show(item)
    assert (record["title"], record["description"]) == (
        "Cache the prices",
        "Prices are fetched on every request.",
    )
    assert len(record["audit_trail"]) == 1 and path.read_text() == ATOM


def test_the_best_score_is_not_urgent(cli, path):
    path.write_text(ATOM.replace("4.0", "5"))
    assert cli("list", "--json").json[0]["priority"] == "P1"


def test_inbox_decisions_reach_the_file(cli, path, item):
    cli("reject", item, "--reason", "Prices change hourly")
    assert (atom_files.read(path).status, atom_files.read(path).text("reason")) == (
        "declined",
        "Prices change hourly",
    )
    cli("reopen", item)
    assert path.read_text() == ATOM
    cli("accept", item)
    assert atom_files.read(path).status == "accepted"


def test_every_change_in_the_file_reaches_the_inbox_and_runs_nothing(
    cli, repo, path, item, monkeypatch
):
    monkeypatch.setenv("BYWAY_EXECUTION_AGENT_COMMAND", "touch ran")
    in_inbox = {"proposed": "pending", "accepted": "accepted", "declined": "rejected"}
    for status in ("accepted", "declined", "accepted", "proposed", "declined", "proposed"):
        set_status(path, status)
        assert cli.show(item)["status"] == in_inbox[status]
        assert atom_files.read(path).status == status
    assert cli.show(item)["audit_trail"][-1]["actor"] == "atom file"
    assert not (repo.root / "ran").exists()


def test_an_older_copy_from_git_does_not_undo_a_refusal(cli, repo, path, item):
    repo.commit()
    cli("reject", item)
    repo.git("checkout", "--", ".")
    assert cli.show(item)["status"] == "rejected"
    set_status(path, "proposed")
    assert cli.show(item)["status"] == "pending"


def test_an_undecided_item_comes_and_goes_with_its_file(cli, path, item):
    path.unlink()
    assert cli.show(item)["status"] == "resolved"
    path.write_text(ATOM)
    assert cli.show(item)["status"] == "pending"


def test_a_damaged_atom_is_reported_once_and_catches_up_later(cli, path, item):
    path.write_text(ATOM.replace("title:", "title: a:"))
    assert path.name in cli("reject", item).stderr
    assert path.name not in cli("list").stderr
    path.write_text(ATOM)
    cli("list")
    assert atom_files.read(path).status == "declined"


def test_a_read_in_a_linked_worktree_leaves_its_copies_alone(cli, repo, path, item, tmp_path):
    repo.commit()
    linked = repo.worktree(tmp_path / "linked")
    type(cli)(linked.root)("reject", item)
    assert not linked.git("status", "--porcelain")
    assert atom_files.read(path).status == "declined"


def test_what_a_killed_write_left_is_gone_after_the_next_command(cli, path, item):
    path.with_name(".byway-0123456789ab.tmp").write_text("---\nid: su")
    cli("list")
    assert list(path.parent.iterdir()) == [path]


def test_a_decision_reaches_a_file_that_could_not_be_written_at_first(cli, path, item, monkeypatch):
    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(atom_files, "write_atomic", full_disk)
        assert "Cannot update" in cli("reject", item).stderr
        assert "Cannot update" not in cli("list").stderr
    assert cli.show(item)["status"] == "rejected" and atom_files.read(path).status == "declined"


def test_an_atom_that_is_too_large_is_named(cli, path):
    path.write_text(ATOM + "x" * 2**20)
    listed = cli("list", "--json")
    assert listed.json == [] and "larger than the limit of 1 MB" in listed.stderr


@pytest.mark.parametrize(
    "seen", ['{"a": 1}', '{"a": {}}', "[" * 5000], ids=["type", "keys", "depth"]
)
def test_a_damaged_record_of_atoms_is_rebuilt(cli, repo, item, seen):
    repo.write(".git/byway/atoms.json", f'{{"folders": {{}}, "seen": {seen}}}')
    assert [record["suggestion_id"] for record in cli.everything()] == [item]


def test_an_acceptance_that_is_taken_back_leaves_the_atom_proposed(cli, path, item):
    cli("accept", item)
    assert atom_files.read(path).status == "accepted"
    cli("reopen", item)
    assert (atom_files.read(path).status, cli.show(item)["status"]) == ("proposed", "pending")
