"""A desk whose clock the test sets, and shorthand for filing through it."""

import json
from datetime import datetime
from pathlib import Path

import pytest

from byway.core.actors import Actor
from byway.inbox.filing import submit

HERE = Path(__file__).with_name("memory")


class Clock:
    def __init__(self):
        self.time = datetime(2031, 3, 10, 12).timestamp()

    def __call__(self):
        return self.time


@pytest.fixture
def clock(desk):
    desk.now = Clock()
    return desk.now


@pytest.fixture
def file(desk):
    def file_one(title="A plain suggestion", *, by="developer", files=(), **fields):
        draft = {"title": title, "description": f"Because: {title}", **fields}
        if files:
            draft["context"] = {"related_files": list(files)}
        return submit.file(desk.acting_as(Actor(by)), [draft])[0]

    return file_one


@pytest.fixture
def rewordings():
    """Model-labelled: an original, its light and heavy rewording, and different ideas."""
    path = HERE / "rewordings.jsonl"
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@pytest.fixture
def unrelated():
    lines = (HERE / "unrelated.txt").read_text("utf-8").splitlines()
    return [{"title": line, "description": line} for line in lines]
