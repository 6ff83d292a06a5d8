"""The Python API."""

import builtins
import contextlib
import functools
import os
import warnings
from collections.abc import Callable, Coroutine, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from byway.building import do, work
from byway.core.analytics import Report
from byway.core.errors import from_system
from byway.core.items import ID_PREFIX
from byway.core.record import Destination, Filed, Labelled, Suggestion
from byway.inbox import lookup
from byway.inbox.admin import backup, export, import_
from byway.inbox.admin.cleanup import Cleaned, clean_up
from byway.inbox.desk import Desk
from byway.inbox.filing import findings, prepare, submit
from byway.inbox.filing.scope import Scope
from byway.inbox.memory import mutes
from byway.inbox.memory.mutes import Mute
from byway.inbox.monitoring import analytics
from byway.inbox.publishing import proposal, publish, undo
from byway.inbox.publishing.outgoing import OutgoingReport
from byway.inbox.review import listing, modify, respond, revise
from byway.inbox.review.filters import Filter, build_query, paths_from, split_list
from byway.inbox.review.overview import Overview
from byway.inbox.running import execute, runs
from byway.inbox.running.preview import PreviewReport, preview
from byway.runtime import reach, upkeep
from byway.runtime.desks import open_desk
from byway.runtime.pool import DeskPool
from byway.runtime.projects import Listed, Projects
from byway.store.query import Query

P = ParamSpec("P")
R = TypeVar("R")
StrPath = str | os.PathLike[str]


class Inbox:
    """A project's inbox. Threads may share one; each call takes a connection of its own.

    `path` is any folder in the project. `actor` is who acts, as with `byway --as`. Any unique
    start of an id works. Methods raise `BywayError`s.
    """

    def __init__(self, path: StrPath = ".", *, actor: str | None = None) -> None:
        with open_desk(path, actor) as desk:
            self._project, self._actor = desk.project, desk.actor
        self._pool = DeskPool()

    @contextlib.contextmanager
    def _desk(self, *, quick: bool = False) -> Iterator[Desk]:
        if (project := self._project.current()) is not self._project:
            self._project = project
            self._pool.close()  # its connections are to the former store
        try:
            with self._pool.open(project, self._actor) as desk, upkeep.around(desk, quick=quick):
                yield desk
        except OSError as error:
            raise from_system(error) from error

    @contextlib.contextmanager
    def _desk_of(self, reference: str) -> Iterator[Desk]:
        """The desk of the project that holds an item. This project is looked in first."""
        projects = self._projects()
        with self._desk() as here:
            entry = (
                None if reach.settles(here, reference) else projects.other_holder(here, reference)
            )
            if entry is None:
                yield here
                return
            with projects.desk(entry, self._actor) as desk, upkeep.around(desk):
                yield desk

    def _desk_of_target(self, id_or_key: str) -> contextlib.AbstractContextManager[Desk]:
        return self._desk_of(id_or_key) if id_or_key.startswith(ID_PREFIX) else self._desk()

    def _projects(self, names: Sequence[str] = ()) -> Projects:
        return Projects(self._project, self._pool, names)

    @contextlib.contextmanager
    def _overview(self, everything: bool, project: Filter) -> Iterator[Overview]:
        if not (everything or project):
            with self._desk() as desk:
                yield Overview.of(desk)
            return
        reach.require_sees_all(self._actor)
        with self._projects(split_list(project)).overview(self._actor) as view:
            yield view
        for trouble in view.troubles:
            warnings.warn(str(trouble), RuntimeWarning, stacklevel=4)

    def add(self, draft: Mapping[str, Any] | None = None, /, **fields: Any) -> Filed:
        """File a suggestion, given as a mapping, as keywords, or both."""
        return self.add_many([{**(draft or {}), **fields}])[0]

    def add_many(self, drafts: Iterable[Mapping[str, Any]]) -> builtins.list[Filed]:
        """File all of them, or none if any is invalid."""
        with self._desk(quick=True) as desk:
            return submit.file(desk, list(drafts))

    def ask(
        self,
        question: str,
        *,
        assume: str | None = None,
        options: Sequence[str] = (),
        revises: str | None = None,
    ) -> Filed:
        """Leave a question, with the answer that you will proceed on."""
        return self.add(prepare.question_draft(question, assume, options, revises=revises))

    def sync(self, source: str, drafts: Iterable[Mapping[str, Any]]) -> builtins.list[Filed]:
        """Report all that `source` finds now, each with a `snooze_key`. Its others resolve."""
        with self._desk() as desk:
            return findings.sync(desk, source, list(drafts), scope=Scope(desk)).filed

    def resolve(self, snooze_key: str) -> Suggestion:
        """Close the item filed under this key, because its cause is gone."""
        with self._desk() as desk:
            return findings.resolve(desk, snooze_key)

    def list(
        self,
        *,
        status: Filter = "pending",
        priority: Filter = None,
        type: Filter = None,
        agent: Filter = None,
        file: Filter = None,
        search: str = "",
        limit: int = 20,
        offset: int = 0,
        all: bool = False,
        project: Filter = None,
    ) -> builtins.list[Labelled]:
        """Best first. `status` may be `open` or `all`, and `limit=0` is no limit.

        `all` covers every project, and `project` those named. Each item then has a `project`.
        """
        query = build_query(
            status=status,
            priority=priority,
            type=type,
            agent=agent,
            text=search,
            limit=limit,
            offset=offset,
        )
        paths = [file] if isinstance(file, str) else [*(file or ())]

        def narrow(desk: Desk, query: Query) -> Query:
            return query._replace(files=tuple(paths_from(desk.project, paths)))

        with self._overview(all, project) as view:
            return view.labelled(view.search(query, narrow))

    def get(self, id: str) -> Suggestion:
        """One item, with its audit trail."""
        with self._desk_of(id) as desk:
            return listing.get(desk, id)

    def preview(self, id: str) -> PreviewReport:
        """What accepting would do, and the digest that binds any decision to it, as `expect`."""
        with self._desk_of(id) as desk:
            return preview(desk, lookup.find(desk, id)).report()

    def accept(
        self,
        id: str,
        *,
        notes: str = "",
        run: bool = True,
        there: bool = False,
        yes: bool = False,
        expect: str | None = None,
    ) -> Suggestion:
        """Accept and, as the user, run it. A command or a settings edit needs `yes`.

        `there` runs it in the worktree where it was filed, with the digest in `preview`'s `there`.
        A run that fails returns the item with the status `failed`.
        """
        with self._desk_of(id) as desk:
            return execute.accept(
                desk, id, execute.Approval(yes, expect), notes=notes, run=run, there=there
            )

    def execute(
        self, id: str, *, there: bool = False, yes: bool = False, expect: str | None = None
    ) -> Suggestion:
        """Run an accepted item, or retry a failed one."""
        with self._desk_of(id) as desk:
            return execute.execute(desk, id, execute.Approval(yes, expect), there=there)

    def preview_publish(
        self, *ids: str, to: Destination, branch: str = "", there: bool = False
    ) -> OutgoingReport:
        """All that `publish` would commit or send, and the digest that binds it to that."""
        with self._desk_of(ids[0]) if ids else self._desk() as desk:
            return proposal.propose(desk, ids, to, branch, there).report()

    def publish(
        self,
        *ids: str,
        to: Destination,
        branch: str = "",
        there: bool = False,
        notes: str = "",
        yes: bool = False,
        expect: str | None = None,
    ) -> builtins.list[Suggestion]:
        """Accept into a `commit`, a `branch`, a `pull-request` or an `issue`.

        What leaves the machine needs `yes`, and a private item also the preview's digest.
        """
        with self._desk_of(ids[0]) if ids else self._desk() as desk:
            approval = execute.Approval(yes, expect)
            return publish.publish(desk, ids, to, approval, branch=branch, there=there, notes=notes)

    def undo(self, id: str, *, expect: str | None = None) -> Suggestion:
        with self._desk_of(id) as desk:
            return undo.undo(desk, id, expect=expect)

    def build(
        self, id: str, *, background: bool = False, land: bool = False, expect: str | None = None
    ) -> do.Result:
        """Have an agent build an open item, as `byway do` does. The change comes back to it."""
        with self._desk_of(id) as desk:
            wanted = work.find(desk, id)
            return do.build(desk, wanted, land=land, in_background=background, expect=expect)

    def stop(self, id: str) -> Suggestion:
        """Ask an item's build or command to end, wherever it was started."""
        with self._desk_of(id) as desk:
            return runs.stop(desk, id)

    def reject(self, id: str, reason: str = "", *, expect: str | None = None) -> Suggestion:
        with self._desk_of(id) as desk:
            return respond.reject(desk, id, reason, expect=expect)

    def revise(self, id: str, text: str, *, expect: str | None = None) -> Suggestion:
        """Send an item back to its author, who answers with `add(..., revises=id)`.

        A change that a build made is built again, in the background.
        """
        with self._desk_of(id) as desk:
            return do.again_if_built(desk, revise.request(desk, id, text, expect=expect))

    def defer(self, id: str, until: str | None = None, *, expect: str | None = None) -> Suggestion:
        """`until` is an ISO date or time, or a span such as `3d`. The default is a day."""
        with self._desk_of(id) as desk:
            return respond.defer(desk, id, until, expect=expect)

    def modify(
        self,
        id: str,
        changes: Mapping[str, Any] | None = None,
        /,
        *,
        assign: str | None = None,
        expect: str | None = None,
        **fields: Any,
    ) -> Suggestion:
        """Merge fields in. None removes one."""
        with self._desk_of(id) as desk:
            return modify.modify(desk, id, {**(changes or {}), **fields}, assign, expect=expect)

    def answer(self, id: str, text: str, *, expect: str | None = None) -> Suggestion:
        with self._desk_of(id) as desk:
            return respond.answer(desk, id, text, expect=expect)

    def withdraw(self, id: str, reason: str = "") -> Suggestion:
        with self._desk_of(id) as desk:
            return respond.withdraw(desk, id, reason)

    def reopen(self, id: str, *, expect: str | None = None) -> Suggestion:
        with self._desk_of(id) as desk:
            return respond.reopen(desk, id, expect=expect)

    def done(self, id: str, notes: str = "", *, expect: str | None = None) -> Suggestion:
        with self._desk_of(id) as desk:
            return respond.done(desk, id, notes, expect=expect)

    def mutes(self) -> builtins.list[Mute]:
        with self._desk() as desk:
            return mutes.listed(desk)

    def mute(self, id_or_key: str, reason: str = "") -> builtins.list[Mute]:
        """Take an item out of the inbox, and suppress its key. A card has one for each finding."""
        with self._desk_of_target(id_or_key) as desk:
            return mutes.add(desk, [id_or_key], reason)

    def unmute(self, id_or_key: str) -> builtins.list[Mute]:
        with self._desk_of_target(id_or_key) as desk:
            return mutes.lift(desk, [id_or_key])

    def analytics(
        self, days: int | None = None, *, all: bool = False, project: Filter = None
    ) -> Report:
        with self._overview(all, project) as view:
            return analytics.report(view, days)

    def projects(self) -> builtins.list[Listed]:
        """The projects that `all` covers."""
        return self._projects().listed(self._actor)

    def drop_project(self, name: str) -> None:
        """Take a project off that list until it is used again. Its inbox is kept."""
        self._projects().drop(self._actor, [name])

    def cleanup(self, max_age_hours: float | None = None) -> Cleaned:
        with self._desk() as desk:
            return clean_up(desk, max_age_hours)

    def export_to(self, path: StrPath) -> int:
        """Write JSON Lines, or the folder layout for a folder or `path/`. Returns the count."""
        with self._desk() as desk:
            return export.to_path(desk, path)

    def import_from(self, path: StrPath) -> import_.Imported:
        with self._desk() as desk:
            return import_.import_entries(desk, import_.entries_at(Path(path)))

    def backup(self, path: StrPath | None = None) -> Path:
        with self._desk() as desk:
            return backup.back_up(desk, None if path is None else Path(path))

    def restore(self, path: StrPath | None = None) -> Path:
        with self._desk() as desk:
            return backup.restore(desk, None if path is None else Path(path))

    def close(self) -> None:
        """Release the idle connections. A later call opens one again."""
        self._pool.close()

    def __enter__(self) -> "Inbox":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _in_thread(
    method: Callable[Concatenate[Inbox, P], R],
) -> Callable[Concatenate["AsyncInbox", P], Coroutine[Any, Any, R]]:
    @functools.wraps(method)
    async def call(self: "AsyncInbox", /, *args: P.args, **kwargs: P.kwargs) -> R:
        import asyncio

        return await asyncio.to_thread(method, self._inbox, *args, **kwargs)

    return call


class AsyncInbox:
    """`Inbox` for async code: the same methods, each awaited and run in a thread."""

    def __init__(self, path: StrPath = ".", *, actor: str | None = None) -> None:
        self._inbox = Inbox(path, actor=actor)

    add = _in_thread(Inbox.add)
    add_many = _in_thread(Inbox.add_many)
    ask = _in_thread(Inbox.ask)
    sync = _in_thread(Inbox.sync)
    resolve = _in_thread(Inbox.resolve)
    list = _in_thread(Inbox.list)
    get = _in_thread(Inbox.get)
    preview = _in_thread(Inbox.preview)
    accept = _in_thread(Inbox.accept)
    execute = _in_thread(Inbox.execute)
    preview_publish = _in_thread(Inbox.preview_publish)
    publish = _in_thread(Inbox.publish)
    undo = _in_thread(Inbox.undo)
    build = _in_thread(Inbox.build)
    stop = _in_thread(Inbox.stop)
    reject = _in_thread(Inbox.reject)
    revise = _in_thread(Inbox.revise)
    defer = _in_thread(Inbox.defer)
    modify = _in_thread(Inbox.modify)
    answer = _in_thread(Inbox.answer)
    withdraw = _in_thread(Inbox.withdraw)
    reopen = _in_thread(Inbox.reopen)
    done = _in_thread(Inbox.done)
    mutes = _in_thread(Inbox.mutes)
    mute = _in_thread(Inbox.mute)
    unmute = _in_thread(Inbox.unmute)
    analytics = _in_thread(Inbox.analytics)
    projects = _in_thread(Inbox.projects)
    drop_project = _in_thread(Inbox.drop_project)
    cleanup = _in_thread(Inbox.cleanup)
    export_to = _in_thread(Inbox.export_to)
    import_from = _in_thread(Inbox.import_from)
    backup = _in_thread(Inbox.backup)
    restore = _in_thread(Inbox.restore)
    close = _in_thread(Inbox.close)

    async def __aenter__(self) -> "AsyncInbox":
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()
