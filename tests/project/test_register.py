"""The list of a user's projects."""

import pytest

from byway.project import register
from byway.project.project import Project


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("ada:secret@db:5432/byway", "ada@db:5432/byway"),
        ("ada:se@c/ret@db/byway", "ada@db/byway"),
        ("db:5432/byway?password=secret", "db:5432/byway"),
        ("db/byway?password=secret&sslpassword=secret&sslmode=require", "db/byway?sslmode=require"),
        ("db:5432/byway?password=se@cret", "db:5432/byway"),
        ("ada@db:5432/byway", "ada@db:5432/byway"),
    ],
)
def test_a_url_is_kept_without_its_passwords(repo, home, given, kept):
    environ = {"HOME": str(home), "USERPROFILE": str(home)}
    register.remember(Project.find(repo.root, environ | {"BYWAY_STORE": f"postgresql://{given}"}))
    assert [it.variables for it in register.known(environ)] == [
        {"BYWAY_STORE": f"postgresql://{kept}"}
    ]
