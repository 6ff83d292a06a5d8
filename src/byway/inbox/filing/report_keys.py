"""Which earlier item each finding of a report is. Reports carry no lasting id for one."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from byway.core.blobs import short_hash
from byway.core.fingerprint import without_lines
from byway.core.record import Suggestion
from byway.documents.reports.report import Problem

_NUMBER = r"\d+(?:[-.]\d+)*"


class _Marks(NamedTuple):
    """What tells apart findings that share a stem. A field that is empty is not compared."""

    stem: str
    ids: str  # the numbers in its rule and its path, and those such as 4.2.1 or CVE-2024-1
    counts: str  # the other numbers in its message
    code: str
    rule: str


def _likenesses(
    scope: str,
) -> Iterator[tuple[dict[str, str], Callable[[Suggestion, _Marks], bool]]]:
    """In order: the marks that may differ, and for which earlier items."""
    yield {}, lambda record, marks: True
    # "Too complex (12 > 10)" became "(13 > 10)" on the same line. To a scanner, 22 may be a port.
    yield {"counts": ""}, lambda record, marks: bool(marks.code) and record["type"] == "cleanup"

    def may_be_edited(record: Suggestion, marks: _Marks) -> bool:
        """Not a line that someone decided on, or that another branch may still have."""
        is_only_here = record["metadata"].get("found_in", [scope]) == [scope]
        return not marks.code or (record["status"] == "pending" and is_only_here)

    yield {"code": ""}, may_be_edited


def stem_of(source: str, problem: Problem) -> str:
    """The start of its key, shared by all findings that differ only in their numbers."""
    is_test = problem.kind == "test"
    words = problem.identity if is_test else re.sub(r"\b\d+\b", "0", problem.identity)
    return f"{source}:{short_hash(words)}"


def complete(drafts: Sequence[dict[str, Any]], known: Sequence[Suggestion], scope: str) -> None:
    """Turn each draft's stem into the key of its earlier item, or into a new key."""
    free = {r.get("snooze_key", ""): r for r in sorted(known, key=lambda r: r["created_at"])}
    earlier: dict[str, _Marks] = {}
    highest: dict[str, int] = defaultdict(int)
    for key, record in free.items():
        stem, _, number = key.rpartition("#")
        highest[stem] = max(highest[stem], int(number) if number.isdecimal() else 0)
        earlier[key] = _marks(stem, record)
    waiting = [(draft, _marks(draft["snooze_key"], draft)) for draft in drafts]
    for ignored, applies in _likenesses(scope):
        alike: dict[_Marks, deque[str]] = defaultdict(deque)
        for key, record in free.items():
            if applies(record, earlier[key]):
                alike[earlier[key]._replace(**ignored)].append(key)
        unmatched = []
        for draft, marks in waiting:
            sought = marks._replace(**ignored)
            if keys := alike[sought] or alike[sought._replace(rule="")]:
                draft["snooze_key"] = keys.popleft()
                del free[draft["snooze_key"]]
            else:
                unmatched.append((draft, marks))
        waiting = unmatched
    for draft, marks in waiting:
        highest[marks.stem] += 1
        draft["snooze_key"] = f"{marks.stem}#{highest[marks.stem]}"


def _marks(stem: str, record: Mapping[str, Any]) -> _Marks:
    metadata, files = record["metadata"], record["context"].get("related_files", [])
    code = "" if metadata.get("code") == short_hash("") else str(metadata.get("code", ""))
    if metadata.get("kind") == "test":  # its stem is its exact name, and its message varies
        return _Marks(stem, "", "", code, "")
    label = re.findall(r"^\S+(?=: )", record["title"])
    told = re.findall(_NUMBER, without_lines(record["description"], files))
    ids = re.findall(_NUMBER, " ".join(label + files)) + [n for n in told if not n.isdecimal()]
    counts = filter(str.isdecimal, told)
    return _Marks(stem, " ".join(ids), " ".join(counts), code, str(metadata.get("rule", "")))
