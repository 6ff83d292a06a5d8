"""Opens all of a person's projects at once, and finds the one that holds an item."""

import contextlib
import functools
import threading
import time
from collections.abc import Iterator, Sequence
from typing import TypedDict

from byway.core.actors import Actor
from byway.core.errors import BywayError, NotFound, StoreUnavailable, from_system
from byway.inbox import lookup
from byway.inbox.desk import Desk
from byway.inbox.identity import named
from byway.inbox.review.overview import Member, Overview, Trouble
from byway.project import register
from byway.project.project import Project
from byway.project.register import Known
from byway.runtime import upkeep
from byway.runtime.pool import DeskPool
from byway.runtime.reach import require_sees_all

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
        self._silent: dict[str, _Opening] = {}
        self._only: set[str] = set()
        if names:
            self._only = {entry.id for entry in register.choose(self.known(), names)}

    def known(self) -> list[Known]:
        here = None if register.is_outside(self._start) else self._start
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
        """All stores are tried at the same time, so any number of silent ones cost one wait."""
        fresh = [_Opening(self, it, actor) for it in entries if not self._still_silent(it, actor)]
        _wait_for(fresh)
        openings = {opening.entry.id: opening for opening in fresh}
        view = Overview([])
        with contextlib.ExitStack() as stack:
            for entry in entries:
                opening = openings.get(entry.id)
                outcome = opening.take(stack) if opening else None
                if isinstance(outcome, Desk):
                    view.members.append(Member(entry.id, entry.name, outcome, outcome))
                    continue
                if outcome is None and opening:
                    self._silent[entry.id] = opening
                error = outcome or StoreUnavailable("Its store does not answer.")
                view.troubles.append(Trouble(entry.id, entry.name, error))
            yield view

    def _still_silent(self, entry: Known, actor: Actor) -> bool:
        """A server waits for a silent store once, then tries it in the background."""
        last = self._silent.get(entry.id)
        if last is None or last.is_alive():
            return last is not None
        if last.answered:
            self._silent.pop(entry.id, None)
            return False
        self._silent[entry.id] = _Opening(self, entry, actor, wanted=False)
        return True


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


class _Opening(threading.Thread):
    """Opens one desk and asks its store something. It tidies up if nobody is waiting any more."""

    def __init__(self, projects: Projects, entry: Known, actor: Actor, wanted: bool = True) -> None:
        super().__init__(daemon=True)
        self.entry, self.answered = entry, False
        self._open = functools.partial(projects.desk, entry, actor)
        self._stack = contextlib.ExitStack()
        self._outcome: Desk | BywayError | None = None
        self._wanted, self._handover = wanted, threading.Lock()
        self.start()

    def run(self) -> None:
        outcome: Desk | BywayError
        try:
            outcome = self._stack.enter_context(self._open())
            with outcome.store.impatient(_LOCK_SECONDS):
                lookup.counts_by_status(outcome)
            self.answered = True
        except BywayError as error:
            outcome = error
        except OSError as error:
            outcome = from_system(error)
        with self._handover:
            self._outcome = outcome
            if not self._wanted:
                self._stack.close()

    def take(self, stack: contextlib.ExitStack) -> Desk | BywayError | None:
        """None if it is still waiting."""
        with self._handover:
            self._wanted = self._outcome is not None
            if self._wanted:
                stack.push(self._stack)
            return self._outcome


def _wait_for(openings: Sequence[_Opening]) -> None:
    """The time that this process spends working, as in loading a driver, is not the store's."""
    began, worked = time.monotonic(), time.process_time()
    for opening in openings:
        while opening.is_alive():
            waited = time.monotonic() - began - (time.process_time() - worked) / 2
            if waited > _ANSWER_SECONDS:
                return
            opening.join(0.05)
