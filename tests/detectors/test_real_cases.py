"""Labelled references in public repositories.

The clones, with history, are looked for as `OWNER+NAME` in `.tools/clones`.
"""

import csv
from pathlib import Path

import pytest

from tests.support.drift import faults

CLONES = Path(__file__).parents[2] / ".tools" / "clones"


@pytest.mark.slow
def test_stale_references_are_errors_and_innocent_ones_are_left_alone(shared_data):
    with (shared_data / "drift-cases.tsv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["label"] != "unclear"]
    roots = {row["repo"]: CLONES / row["repo"].replace("/", "+") for row in rows}
    if absent := [root.name for root in roots.values() if not root.is_dir()]:
        pytest.skip(f"no clone in .tools/clones of {', '.join(absent)}")
    found = {name: faults(root) for name, root in roots.items()}

    assert {row["label"] for row in rows} == {"stale", "ok"}
    for row in rows:
        place = row["file"], int(row["line"])
        severities = {f.severity for f in found[row["repo"]] if (f.file, f.line) == place}
        assert severities == ({"error"} if row["label"] == "stale" else set()), row
