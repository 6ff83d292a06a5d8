"""The inboxes of one or several projects, read as one. Each keeps its own store and settings."""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, TypeVar, cast

from byway.core.errors import BywayError, InvalidInput, NotFound, from_system
from byway.core.text import one_line
from byway.inbox import lookup
from byway.inbox.desk import Desk
from byway.inbox.review import listing
from byway.store.query import Query, narrowing

if TYPE_CHECKING:
    from byway.core.record import Labelled, ProjectLabel, Suggestion

T = TypeVar("T")
#: Fits a query to one project, since paths and diffs differ from one to the next.
Narrow = Callable[[Desk, Query], Query]


class Member(NamedTuple):
    """One project. `counted` leaves out the team's items if another clone already shows them."""

    id: str
    name: str
    desk: Desk
    counted: Desk

    @property
    def label(self) -> ProjectLabel:
        return {"name": self.name, "root": str(self.desk.project.root)}


class Found(NamedTuple):
    member: Member
    record: Suggestion


class Trouble(NamedTuple):
    """A project that is left out, and why."""

    id: str
    name: str
    error: BywayError

    @property
    def problem(self) -> str:
        return one_line(str(self.error))

    def __str__(self) -> str:
        return one_line(f"{self.name} is left out. {self.problem}")


class Overview:
    """In a `merged` one, items name their project, and a project that fails is only left out."""

    def __init__(
        self, members: Iterable[Member], troubles: Iterable[Trouble] = (), *, merged: bool = True
    ) -> None:
        self.members = list(members)
        self.troubles = list(troubles)
        self.merged = merged

    @classmethod
    def of(cls, desk: Desk) -> Overview:
        return cls([Member("", desk.project.root.name, desk, desk)], merged=False)

    def each(self, work: Callable[[Member], T]) -> list[T]:
        return [result for member in self.members for result in self.attempt(member, work)]

    def attempt(self, member: Member, work: Callable[[Member], T]) -> list[T]:
        """The one result, or none if the project is left out."""
        if member not in self.members:
            return []
        try:
            return [work(member)]
        except (BywayError, OSError) as error:
            if not self.merged or isinstance(error, BrokenPipeError):
                raise
            self.leave_out(member.id, member.name, error)
            return []

    def leave_out(self, identifier: str, name: str, error: BywayError | OSError) -> None:
        self.members = [member for member in self.members if member.id != identifier]
        known = from_system(error) if isinstance(error, OSError) else error
        self.troubles.append(Trouble(identifier, name, known))

    def search(self, query: Query, narrow: Narrow = lambda _, query: query) -> list[Found]:
        """Best first, in the order of one project's list."""
        narrowing("", query)  # a query that no store takes is no fault of the projects
        if len(self.members) <= 1:  # its store can skip to the page by itself
            own = self.each(
                lambda it: _found(it, listing.search(it.counted, narrow(it.desk, query)))
            )
            return own[0] if own else []
        now, end = self.members[0].desk.now(), query.offset + query.limit if query.limit else None
        top = query._replace(offset=0, limit=end or 0)
        best = dict(
            self.each(lambda it: (it.id, listing.Best(it.counted, narrow(it.desk, top), now)))
        )

        def page() -> list[Found]:
            lists = [_found(member, best[member.id].records) for member in self.members]
            merged = heapq.merge(*lists, key=lambda it: best[it.member.id].key(it.record))
            return list(islice(merged, query.offset, end))

        found = page()
        for _ in range(listing.MOST_REFILLS):
            if not any(self.each_of(found, lambda it, own: best[it.id].check(own))):
                break
            found = page()
        ready = dict(self.each_of(found, lambda it, own: (it.id, iter(best[it.id].presented(own)))))
        return [Found(it, next(ready[it.id])) for it, _ in found if it.id in ready]

    def each_of(
        self, found: Sequence[Found], work: Callable[[Member, list[Suggestion]], T]
    ) -> list[T]:
        """For each project that has some of these items, with them."""
        records = defaultdict(list)
        for member, record in found:
            records[member.id].append(record)
        done = self.each(lambda it: [work(it, records[it.id])] if it.id in records else [])
        return [result for own in done for result in own]

    def count(self, query: Query, narrow: Narrow = lambda _, query: query) -> int:
        return sum(self.each(lambda it: lookup.count(it.counted, narrow(it.desk, query))))

    def counts_by_status(self) -> Counter[str]:
        return sum(self.each(lambda member: lookup.counts_by_status(member.counted)), Counter())

    def labelled(self, found: Iterable[Found]) -> list[Labelled]:
        records = [
            {**it.record, "project": it.member.label} if self.merged else it.record for it in found
        ]
        return cast("list[Labelled]", records)

    def mark_shown(self, found: Sequence[Found]) -> None:
        self.each_of(found, lambda member, records: listing.mark_shown(member.desk, records))

    def holder(self, reference: str) -> Member:
        """The project that has this id, or the only id that starts so."""
        if not self.merged:
            return self.members[0]
        held = [it for own in self.each(lambda it: _held(it, reference)) for it in own]
        if len(held) > 1:
            places = ", ".join(f"{identifier} in {member.name}" for member, identifier in held[:5])
            same = len({identifier for _, identifier in held}) == 1
            raise InvalidInput(
                f"More than one id starts with {reference.strip()}: {places}.",
                "Say which project, as in `byway -C FOLDER`." if same else "Type more of the id.",
            )
        if held:
            return held[0][0]
        remedy = "`byway list --all --status all` shows the ids."
        raise NotFound(lookup.no_such(reference), "\n".join([*map(str, self.troubles), remedy]))


def _found(member: Member, records: Iterable[Suggestion]) -> list[Found]:
    return [Found(member, record) for record in records]


def _held(member: Member, reference: str) -> list[tuple[Member, str]]:
    return [(member, it["suggestion_id"]) for it in lookup.matching(member.counted, reference)]
