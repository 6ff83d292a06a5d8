"""Reading logs into a project's journal."""

import pytest

from byway.hosts.logs.observe import observe
from byway.project.project import Project


@pytest.fixture
def logs(home):
    """Where Claude Code keeps a project's logs."""
    return home / ".claude" / "projects" / "some-slug"


@pytest.fixture
def events(repo):
    def read(**options):
        journal = observe(Project.find(repo.root), **options)
        found = [event for trail in journal.trails() for event in trail.events]
        journal.close()
        return found

    return read
