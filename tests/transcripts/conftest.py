"""Reading logs into a project's index."""

import pytest

from byway.project.project import Project
from byway.transcripts.observe import observe


@pytest.fixture
def logs(home):
    """Where Claude Code keeps a project's logs."""
    return home / ".claude" / "projects" / "some-slug"


@pytest.fixture
def events(repo):
    def read(**options):
        index = observe(Project.find(repo.root), **options)
        found = [event for trail in index.trails() for event in trail.events]
        index.close()
        return found

    return read
