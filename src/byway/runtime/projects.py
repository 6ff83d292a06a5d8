"""Opens all of a person's projects at once, and finds the one that holds an item."""

import contextlib
import threading
import time
from collections.abc import Iterator, Sequence
from typing import TypedDict

from byway.core.actors import Actor
from byway.core.errors import BywayError, NotFound, StoreUnavailable
from byway.inbox import lookup
from byway.inbox.desk import Desk
from byway.inbox.identity import named
from byway.inbox.review.overview import Member, Overview
from byway.project import register
from byway.project.locate import is_url
from byway.project.project import Project
from byway.project.register import Known
from byway.runtime import upkeep
from byway.runtime.pool import DeskPool
from byway.runtime.reach import require_sees_all
from byway.store.opening import open_store

_ANSWER_SECONDS = 1.5
_LOCK_SECONDS = 0.2


class Listed(TypedDict):
    """A known project. With a `problem` its store cannot be read now, and `pending` is None."""

    id: str
    name: str
    root: str
    store: str | None
    pending: int | None
    problem: str | None


class Projects:
    """All known projects, or those named, as seen from `start`. Threads may share one."""

    def __init__(self, start: Project, pool: DeskPool, names: Sequence[str] = ()) -> None:
        self._start = start
        self._pool = pool
        self._probes: dict[str, _Probe] = {}
        self._only: set[str] = set()
        if names:
            self._only = {entry.id for entry in register.choose(self.known(), names)}

    @property
    def seen_from_outside(self) -> bool:
        return register.is_outside(self._start)

    def known(self) -> list[Known]:
        here = None if self.seen_from_outside else self._start
        found = register.known(self._start.environ, here)
        return [entry for entry in found if not self._only or entry.id in self._only]

    def desk(self, entry: Known, actor: Actor) -> contextlib.AbstractContextManager[Desk]:
        """The actor has the roles that this project gives to its name."""
        project = entry.find(self._start.environ)
        if project.is_foreign():
            raise StoreUnavailable(
                f"Its inbox was copied to {project.anchor} from elsewhere.",
                "Run `byway list` there once.",
            )
        roles = named(project, actor.name)
        actor = actor._replace(is_orchestrator=roles.is_orchestrator, is_executor=roles.is_executor)
        return self._pool.open(project, actor)

    @contextlib.contextmanager
    def overview(self, actor: Actor) -> Iterator[Overview]:
        """With the upkeep that is due in each project."""
        require_sees_all(actor)
        with self._opened(self.known(), actor) as view, contextlib.ExitStack() as stack:

            def keep_up(member: Member) -> None:
                with member.desk.store.impatient(_LOCK_SECONDS):
                    stack.enter_context(upkeep.around(member.desk))

            view.each(keep_up)
            yield _without_doubles(view)

    def holder(self, actor: Actor, reference: str) -> Known:
        entries = self.known()
        with self._opened(entries, actor) as view:
            found = _without_doubles(view).holder(reference)
        return next(entry for entry in entries if entry.id == found.id)

    def other_holder(self, here: Desk, reference: str) -> Known | None:
        """For an id that is not `here`. None leaves it to that desk to say why."""
        if all(entry.root == str(here.project.root) for entry in self.known()):
            return None
        try:
            return self.holder(here.actor, reference)
        except NotFound:
            if lookup.spooled(here):
                return None
            raise

    def listed(self, actor: Actor) -> list[Listed]:
        require_sees_all(actor)
        entries = register.known(self._start.environ)

        def state(member: Member) -> tuple[str, tuple[str, int]]:
            pending = lookup.counts_by_status(member.desk)["pending"]
            return member.id, (member.desk.store.location, pending)

        with self._opened(entries, actor) as view:
            states = dict(view.each(state))
        problems = {trouble.id: trouble.problem for trouble in view.troubles}
        return [
            {
                "id": entry.id,
                "name": entry.name,
                "root": entry.root,
                "store": states[entry.id][0] if entry.id in states else None,
                "pending": states[entry.id][1] if entry.id in states else None,
                "problem": problems.get(entry.id),
            }
            for entry in entries
        ]

    def drop(self, actor: Actor, names: Sequence[str]) -> list[Known]:
        """Take projects off the list until they are used again. Their inboxes stay as they are."""
        require_sees_all(actor)
        dropped = register.choose(register.known(self._start.environ), names)
        for entry in dropped:
            register.drop(self._start.environ, entry)
        return dropped

    @contextlib.contextmanager
    def _opened(self, entries: Sequence[Known], actor: Actor) -> Iterator[Overview]:
        """Servers are all asked at the same time, so any number of silent ones cost one wait."""
        view, asked = Overview([]), {}
        with contextlib.ExitStack() as stack:
            for entry in entries:
                try:
                    desk = stack.enter_context(self.desk(entry, actor))
                except (BywayError, OSError) as error:
                    view.leave_out(entry.id, entry.name, error)
                    continue
                view.members.append(Member(entry.id, entry.name, desk, desk))
                if is_url(desk.project.store_location):
                    asked[entry.id] = self._ask(entry.id, desk)
            _wait_for([probe for probe in asked.values() if probe.is_awaited])

            def try_store(member: Member) -> None:
                if member.id in asked:
                    asked[member.id].require_answer()
                with member.desk.store.impatient(_LOCK_SECONDS):
                    lookup.counts_by_status(member.desk)

            view.each(try_store)
            yield view

    def _ask(self, identifier: str, desk: Desk) -> "_Probe":
        """A server that has failed is not waited for again, but tried in the background."""
        last = self._probes.get(identifier)
        if last is None or last.has_answered:
            last = self._probes[identifier] = _Probe(desk, None)
        elif not last.is_alive():
            last = self._probes[identifier] = _Probe(desk, last.error)
        return last


def _without_doubles(view: Overview) -> Overview:
    """Clones that share a store have the same items, apart from their private ones."""
    members, seen = [], set()
    for member, inbox in view.each(
        lambda it: (it, (it.desk.store.location, it.desk.store.project_id))
    ):
        if inbox not in seen:
            members.append(member)
        elif private := member.desk.store.parts[1:]:
            members.append(member._replace(counted=member.desk.on(private[0])))
        seen.add(inbox)
    return Overview(members, view.troubles)


class _Probe(threading.Thread):
    """Asks a team's server something, on a store of its own, since it may outlast the caller."""

    def __init__(self, desk: Desk, last_error: BywayError | None) -> None:
        super().__init__(daemon=True)
        self.has_answered, self.is_awaited = False, last_error is None
        self.error = last_error or StoreUnavailable("Its store does not answer.")
        self._project = desk.project
        self.start()

    def run(self) -> None:
        try:
            with contextlib.closing(open_store(self._project)) as store:
                store.tallies()
            self.has_answered = True
        except BywayError as error:
            self.error = error

    def require_answer(self) -> None:
        if not self.has_answered:
            self.is_awaited = False
            raise StoreUnavailable(self.error.cause, self.error.remedy)


def _wait_for(probes: Sequence[_Probe]) -> None:
    """The time that this process spends working, as in loading a driver, is not the store's."""
    began, worked = time.monotonic(), time.process_time()
    for probe in probes:
        while probe.is_alive():
            waited = time.monotonic() - began - (time.process_time() - worked) * 0.9
            if waited > _ANSWER_SECONDS:
                return
            probe.join(0.05)
