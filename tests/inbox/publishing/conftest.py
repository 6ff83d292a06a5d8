"""A file with room for several changes, and the state of a checkout that must not be disturbed."""

import pytest

from tests.support.github_server import hosting


@pytest.fixture
def edit(cli, repo):
    """Files a change to one line of `app.txt`, and returns the id."""
    repo.write("app.txt", "".join(f"line {number}.\n" for number in range(1, 21)))
    repo.commit("Add the app")

    def file_edit(line=10, title=None, **fields):
        change = {"old": f"line {line}.", "new": f"fixed {line}."}
        action = {"file_path": "app.txt", "edits": [change]}
        return cli.add(title or f"Fix line {line}", action=action, **fields)["suggestion_id"]

    return file_edit


@pytest.fixture
def dirty(repo, edit):
    """Staged and unstaged work in the same file, and an untracked file."""
    repo.write("app.txt", repo.read("app.txt").replace("line 2.", "staged 2."))
    repo.git("add", "app.txt")
    repo.write("app.txt", repo.read("app.txt").replace("line 19.", "unstaged 19."))
    repo.write("notes.txt", "mine\n")


@pytest.fixture
def state(repo):
    looks = ("for-each-ref", "ls-files --stage -v", "diff", "status --porcelain", "worktree list")
    return lambda: [repo.git(*look.split()) for look in looks]


@pytest.fixture
def hook(repo):
    def install(name, script, folder=".git/hooks"):
        repo.write(f"{folder}/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)

    return install


@pytest.fixture
def github(repo, edit, monkeypatch):
    with hosting(repo, monkeypatch) as server:
        yield server
