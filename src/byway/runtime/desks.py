"""Opens a desk on a checkout, and connects it to those who must hear of its changes."""

import os
from typing import Any

from byway.core.actors import Actor
from byway.inbox import event_log
from byway.inbox.delivery import bell
from byway.inbox.desk import Desk
from byway.inbox.identity import identify
from byway.project.locate import FOLDER_OUTSIDE_GIT
from byway.project.options.notify import URLS
from byway.project.project import Project
from byway.store.opening import open_store
from byway.store.store import Store


def open_desk(start: str | os.PathLike[str] = ".", actor: str | None = None) -> Desk:
    """The desk of the project that holds `start`. Nothing connects until it is used."""
    project = Project.find(start)
    if project.is_foreign():
        from byway.inbox.admin.adoption import adopt

        adopt(project)
        project = Project.find(start)
    if project.in_git and project.anchor.name == FOLDER_OUTSIDE_GIT:
        from byway.inbox.admin.adoption import move_into_git

        move_into_git(project)
        project = Project.find(start)
    return desk_for(project, identify(project, actor))


def desk_for(project: Project, actor: Actor, store: Store | None = None) -> Desk:
    return Desk(project, store or open_store(project), actor, after_commit=_announce)


def _announce(desk: Desk, events: list[dict[str, Any]]) -> None:
    event_log.write(desk.project, events)
    if desk.store.login and desk.actor.may_review:
        from byway.inbox.delivery import dispatch

        dispatch.pass_on(desk, events)
    bell.ring(desk.project.home)
    news = [(event["suggestion_id"], event["news"]) for event in events if "news" in event]
    if bool(news) and desk.project.settings.get_or_default(URLS):
        from byway.inbox.delivery import unsent

        unsent.add(desk.project, news)
