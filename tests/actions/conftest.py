"""A plain folder to change, and a way to see all that is in it."""

import os
import stat

import pytest

from byway.actions.apply import apply
from byway.actions.planning import plan_change


class Tree:
    def __init__(self, root):
        self.root = root

    def write(self, files):
        for name, content in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(self.encoded(content))

    def holds(self, files):
        found = {name: data for name, (data, _) in self.snapshot().items() if data is not None}
        assert found == {name: self.encoded(content) for name, content in files.items()}

    def snapshot(self):
        """Every file, link and folder, with its content and mode."""
        return {
            path.relative_to(self.root).as_posix(): (self._content(path), path.lstat().st_mode)
            for path in self.root.rglob("*")
        }

    def mode(self, name):
        return stat.S_IMODE((self.root / name).stat().st_mode)

    def plan(self, **action):
        return plan_change({"type": "edit-file", **action}, self.root)

    def change(self, **action):
        plan = self.plan(**action)
        apply(plan)
        return plan

    def edit(self, name, old, new):
        return self.change(file_path=name, edits=[{"old": old, "new": new}])

    @staticmethod
    def encoded(content):
        return content.encode() if isinstance(content, str) else content

    @staticmethod
    def _content(path):
        if path.is_symlink():
            return os.fsencode(os.readlink(path))
        return None if path.is_dir() else path.read_bytes()


@pytest.fixture(scope="session")
def new_tree(tmp_path_factory):
    return lambda: Tree(tmp_path_factory.mktemp("tree").resolve())


@pytest.fixture
def tree(new_tree):
    return new_tree()
