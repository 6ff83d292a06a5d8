"""The quick test of a record must never pass what validation would change or refuse."""

import copy
import json
from pathlib import Path

from byway.core.record import Suggestion
from byway.core.shapes import shape_of
from byway.core.strict import is_exact
from byway.core.validation import conform

EXPORT = Path(__file__).parents[1] / "compatibility/0.1.0-d18ff92/export.jsonl"
ODD = [
    *(None, True, 0, 1, -1, 1.0, 0.5, 101, 10**400, float("nan"), float("inf"), "1", "yes", "P1"),
    *("", "p1", "sug-a", "sug-a\n", "\ud83d" * 12, "x" * 12, "x" * 1001, [], ["x"], [1], {}, "{}"),
    *({"a": 1}, {"a": "b"}, [{}]),
]


def places(shape, path=()):
    for name, part in shape.fields:
        yield (*path, name)
        yield from places(part, (*path, name))


def test_whatever_passes_is_valid_and_unchanged():
    record = json.loads(EXPORT.read_text("utf-8").splitlines()[0])
    assert is_exact(record, Suggestion)
    passed = 0
    for *holders, name in places(shape_of(Suggestion)):
        for value in (*ODD, ...):
            holder = changed = copy.deepcopy(record)
            for step in holders:
                holder = holder.setdefault(step, {})
            holder[name] = value
            if value is ...:
                del holder[name]
            if is_exact(changed, Suggestion):
                passed += 1
                body, faults = conform(changed, Suggestion)
                assert (json.dumps(body), faults) == (json.dumps(changed), []), (holders, name)
    assert passed > 500
