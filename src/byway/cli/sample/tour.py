"""Builds the sample project and takes suggestions through the whole loop in it."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from byway.cli.sample import tally
from byway.core.actors import PERSON, Actor
from byway.core.record import Filed
from byway.detectors.scan import scan
from byway.inbox.desk import Desk
from byway.inbox.filing import submit
from byway.inbox.publishing.publish import publish
from byway.inbox.review import respond, revise
from byway.inbox.running import execute
from byway.inbox.running.preview import preview
from byway.project import register
from byway.project.files import write_atomic
from byway.project.git import git
from byway.project.project import Project
from byway.runtime.desks import desk_for

# Takes a step's heading, and a diff or the lines that came of it.
Narrator = Callable[[str, str], None]
# The person's own name, key and hooks stay out of the sample's commits.
_GIT_SETTINGS = {
    "user.name": "Byway demo",
    "user.email": "demo@example.com",
    "commit.gpgsign": "false",
    "core.hooksPath": ".git/hooks",
}


def open_sample() -> Desk:
    folder = Path(tempfile.mkdtemp(prefix="byway-demo-")).resolve()
    root = folder / "tally"
    for name, text in tally.FIRST_COMMIT.items():
        write_atomic(root / name, text)
    git(root, "init", "--quiet", "--template=")
    for name, value in _GIT_SETTINGS.items():
        git(root, "config", name, value)
    _commit(root, "Split bills")
    git(root, "mv", *tally.MOVED)
    _commit(root, "Rename db to storage")
    # None of the person's own store, settings or agent logs may reach the sample.
    project = Project.find(root, {"HOME": str(folder), "PATH": os.environ.get("PATH", "")})
    (project.make_home() / register.UNLISTED).touch()  # nor may it get into their own list
    return desk_for(project, PERSON)


def _commit(root: Path, message: str) -> None:
    git(root, "add", "--all", "--force")
    git(root, "commit", "--quiet", "--message", message)


def take_tour(desk: Desk, tell: Narrator) -> None:
    def file_as(agent: str, draft: dict[str, Any]) -> Filed:
        return submit.file(desk.acting_as(Actor(agent)), [draft])[0]

    def changed() -> str:
        return git(desk.project.root, "diff", "--shortstat").strip() or "no file changed"

    tidy = file_as("developer", tally.TIDY_UP)
    diff = preview(desk, tidy).report()["diff"]
    tell(f"An agent files “{tidy['title']}” and carries on.", diff or "")
    status = execute.accept(desk, tidy["suggestion_id"])["status"]
    tell("You accept it.", f"{status}; git says: {changed()}")
    status = execute.undo(desk, tidy["suggestion_id"])["status"]
    tell("You undo it.", f"{status}; git says: {changed()}")

    identifier = file_as("developer", tally.FIRST_TRY)["suggestion_id"]
    revise.request(desk, identifier, tally.COMMENT)
    second = file_as("developer", tally.SECOND_TRY | {"revises": identifier})
    tell(
        f"You send another back: “{tally.COMMENT}” The agent revises it.",
        preview(desk, second).report()["diff"] or "",
    )
    publish(desk, [identifier], "commit")
    commit = git(desk.project.root, "log", "-1", "--format=%h %s").strip()
    tell("You accept that with --commit.", f"git log says: {commit}")

    unwanted = file_as("architect", tally.UNWANTED)
    respond.reject(desk, unwanted["suggestion_id"], "One target does not need a new tool.")
    again = file_as("developer", tally.UNWANTED)
    tell(
        f"You reject “{unwanted['title']}”. Another agent files it again.",
        f"{again['outcome']}: {again['user_response']['notes']}",
    )

    asked = file_as("developer", tally.ANSWERED)
    answer = respond.answer(desk, asked["suggestion_id"], "Rounded, half to even")["user_response"]
    tell(
        f"An agent asks “{asked['title']}” and works on.",
        f"it assumed: {asked['action']['assumption']}; you answer: {answer['answer']}",
    )

    for agent, draft in tally.WAITING:
        file_as(agent, draft)
    found = scan(desk).records
    tell("Byway scans the project itself.", f"{len(found)} findings in its instruction files")
