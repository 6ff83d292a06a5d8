"""Checks and redacts all of an import into temporary files, before anything is written."""

import contextlib
import json
import marshal
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO, Any, NamedTuple, cast

from byway.core import jsontext, redaction
from byway.core.clock import parse_time
from byway.core.drafts import read_record
from byway.core.errors import Fault, InvalidInput
from byway.core.record import AuditEntry, Suggestion
from byway.core.text import plural
from byway.inbox.admin.export import STATE_KEY
from byway.inbox.admin.named_state import State
from byway.inbox.filing import prepare
from byway.project import workers
from byway.project.files import MEGABYTE
from byway.project.project import Project
from byway.store import query

Labelled = tuple[str, Any]

_IN_MEMORY = 4 * MEGABYTE
_FULL_PAGE = MEGABYTE  # the workers have many pages in hand
_LONGEST_STATE = {"kind": 50, "name": 500}  # together they must fit an index entry


class Pages:
    """Lines that are each a JSON array of records. Several readers can go through them at once."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.sizes: list[int] = []

    def add(self, page: bytes) -> None:
        if page:
            self.sizes.append(self._file.write(page))

    def __iter__(self) -> Iterator[bytes]:
        start = 0
        for size in self.sizes:
            self._file.seek(start)
            yield self._file.read(size)
            start += size


class Staged(NamedTuple):
    """`special` records are private, in progress, or hold a secret in their change."""

    plain: Pages
    special: Pages
    state: list[State]

    def is_empty(self) -> bool:
        return not (self.plain.sizes or self.special.sizes or self.state)

    def as_export(self) -> Iterator[bytes]:
        yield from self.special
        yield from self.plain
        yield _line([{STATE_KEY: {"kind": k, "name": n, "value": v}} for k, n, v in self.state])


class _Checked(NamedTuple):
    plain: bytes
    special: bytes
    state: list[State]
    faults: list[Fault]


@contextlib.contextmanager
def staged(project: Project, entries: Iterable[Labelled]) -> Iterator[Staged]:
    """Or an error that names every fault."""
    temporary = partial(tempfile.SpooledTemporaryFile, _IN_MEMORY)
    with temporary() as plain, temporary() as special:
        found = Staged(Pages(plain), Pages(special), [])
        faults: list[Fault] = []
        for page in workers.in_order(partial(_check, project), _packed(entries)):
            found.plain.add(page.plain)
            found.special.add(page.special)
            found.state.extend(page.state)
            faults += page.faults
        if faults:
            raise InvalidInput(
                f"Nothing was imported: found {plural(len(faults), 'fault')}.",
                "Correct them and import again. To file new items, use `byway add`.",
                faults,
            )
        yield found


def records_in(page: bytes) -> list[Suggestion]:
    return cast(list[Suggestion], jsontext.decode(page.decode()))


def _line(values: list[Any]) -> bytes:
    return f"{jsontext.dumps(values)}\n".encode() if values else b""


def _packed(entries: Iterable[Labelled]) -> Iterator[list[bytes]]:
    """Pages of copies, which checking may change. `marshal` is the quickest way to a worker."""
    page, size = [], 0
    for entry in entries:
        try:
            page.append(marshal.dumps(entry))
        except ValueError:
            raise jsontext.nested_too_deeply("The input") from None
        size += len(page[-1])
        if len(page) == query.PAGE or size >= _FULL_PAGE:
            yield page
            page, size = [], 0
    if page:
        yield page


def _check(project: Project, page: list[bytes]) -> _Checked:
    records, state, faults = [], [], []
    for label, entry in map(marshal.loads, page):
        if isinstance(entry, dict) and STATE_KEY in entry and "suggestion_id" not in entry:
            if not (found := _state_faults(piece := entry[STATE_KEY])):
                state.append((piece["kind"], piece["name"], redaction.redacted(piece.get("value"))))
        else:
            record, found = _read(project, entry)
            if not found:
                records.append(record)
        for fault in found:
            faults.append(Fault(f"{label}, {fault.field}".rstrip(", "), fault.message))
    redaction.redact_records(records)
    plain: list[Suggestion] = []
    special: list[Suggestion] = []
    for record in records:
        (special if _is_special(record) else plain).append(record)
    return _Checked(_line(plain), _line(special), state, faults)


def _is_special(record: Suggestion) -> bool:
    if record["status"] == "in-progress" or record["metadata"].get("private"):
        return True
    return bool(redaction.secrets_in_change(record))


def _state_faults(piece: Any) -> list[Fault]:
    for field, longest in _LONGEST_STATE.items():
        text = piece.get(field) if isinstance(piece, dict) else None
        if not isinstance(text, str) or len(text) > longest:
            return [Fault(STATE_KEY, f"needs a {field}, of up to {longest} characters")]
    if jsontext.too_deep(piece):
        return [Fault(STATE_KEY, f"is nested more than {jsontext.MAX_DEPTH} levels deep")]
    try:
        json.dumps(piece, allow_nan=False)
    except ValueError:
        return [Fault(STATE_KEY, "holds NaN or Infinity, which are not JSON")]
    return []


def _read(project: Project, entry: Any) -> tuple[Suggestion, list[Fault]]:
    if isinstance(entry, dict):
        entry = {"updated_at": _last_activity(entry), **entry, "score": 0}
        if isinstance(trail := entry.get("audit_trail"), list):
            entry["audit_trail"] = [
                {"details": {}, **e} if isinstance(e, dict) else e for e in trail
            ]
    body, faults = read_record(entry)
    record = cast(Suggestion, body)
    if not faults:
        faults = list(_trail_faults(record.get("audit_trail", [])))
        if not 0 <= record["metadata"].get("priority_score", -1) < 1e15:
            prepare.rank(project, record, keep_level=True)
    return record, faults


def _last_activity(entry: dict[str, Any]) -> Any:
    for section, field in (("execution", "completed_at"), ("user_response", "responded_at")):
        if isinstance(entry.get(section), dict) and entry[section].get(field):
            return entry[section][field]
    return entry.get("created_at")


def _trail_faults(trail: list[AuditEntry]) -> Iterator[Fault]:
    for index, entry in enumerate(trail):
        try:
            parse_time(entry["timestamp"])
        except (ValueError, OverflowError):
            yield Fault(f"audit_trail[{index}].timestamp", "must be a time")
