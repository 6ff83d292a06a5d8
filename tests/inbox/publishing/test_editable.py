"""A check in a scratch checkout imports the change, though the project is installed elsewhere."""

import os
import sys
import venv

import pytest

from tests.support.adviser import shell_agent
from tests.support.cli import Cli

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it uses POSIX paths")
ACTION = {"file_path": "lib/shop/__init__.py", "edits": [{"old": "20", "new": "7"}]}
# The part of setuptools' finder that matters here.
FINDER = """
import importlib.util, sys
MAPPING, NAMESPACES = {"shop": %r}, {}
class Finder:
    def find_spec(self, name, *_):
        if name in MAPPING:
            return importlib.util.spec_from_file_location(name, MAPPING[name] + "/__init__.py")
sys.meta_path.append(Finder())
"""


@pytest.fixture(params=["path", "finder"])
def site(request, repo):
    """The `site-packages` of an environment that holds the project as an editable install."""
    repo.write(".gitignore", ".venv/\n_version.py\n")
    repo.write("lib/shop/__init__.py", "RATE = 20\n")
    repo.commit()
    venv.create(repo.root / ".venv", symlinks=True)
    [site] = repo.root.glob(".venv/lib/*/site-packages")
    if request.param == "path":
        (site / "shop.pth").write_text(str(repo.root / "lib"))
    else:
        (site / "shop.pth").write_text("import __editable___shop_1_finder")
        (site / "__editable___shop_1_finder.py").write_text(FINDER % str(repo.root / "lib/shop"))
    return site


def check(repo, code="import shop; assert shop.RATE == 7"):
    return {"BYWAY_VERIFY": f"{repo.root}/.venv/bin/python -c '{code}'"}


def test_a_branch_is_checked_with_its_change(cli, repo, site):
    item = cli.add(action=ACTION)["suggestion_id"]
    cli("accept", item, "--branch", "fix", env=check(repo))


def test_so_is_a_build_from_another_worktree_and_its_landing(repo, site, tmp_path):
    cli = Cli(repo.worktree(tmp_path / "other").root)
    env = check(repo) | shell_agent("echo RATE = 7 > lib/shop/__init__.py")
    assert cli("do", cli.add()["suggestion_id"], "--land", "--json", env=env).json["passed"]


def test_all_else_is_imported_as_before(cli, repo, site, tmp_path):
    repo.write("lib/shop/_version.py", "")
    (site / "installed.py").write_text("")
    repo.write(".git/info/exclude", "clone/\n")
    repo.git("init", "-q", "clone")
    repo.write("clone/cloned.py", "")
    (tmp_path / "sitecustomize.py").write_text("IS_THEIRS = True")
    code = "import shop._version, installed, cloned, sitecustomize; sitecustomize.IS_THEIRS"
    env = check(repo, code) | {"PYTHONPATH": f"{tmp_path}{os.pathsep}{repo.root / 'clone'}"}
    cli("accept", cli.add(action=ACTION)["suggestion_id"], "--branch", "fix", env=env)
