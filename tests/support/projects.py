"""Several projects of one person."""

from tests.support.cli import Cli
from tests.support.repo import Repo

EDIT = {"file_path": "README.md", "edits": [{"old": "Sample", "new": "Example"}]}


def project(root):
    """A new repository, as a command line that runs in it."""
    repo = Repo.create(root)
    repo.write("README.md", "# Sample\n")
    repo.commit(f"Begin {root}")
    cli = Cli(repo.root)
    cli.repo = repo
    return cli


def listed(cli, *flags, **options):
    """The project and the title of each item."""
    found = cli("list", "--json", *flags, **options).json
    return [(item["project"]["name"], item["title"]) for item in found]
