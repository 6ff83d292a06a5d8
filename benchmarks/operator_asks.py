"""Precision and recall of `byway suggest --uat --list-asks`, against model-labelled asks.

    python -m benchmarks.operator_asks PROJECT [--labels FILE]

The default labels are for a checkout of aberson/toybox at a09f3bb93c.
"""

import argparse
import csv
import json
import subprocess
import sys
from pathlib import Path

from benchmarks import timing


def covers(label: dict, ask: dict) -> bool:
    spans = (span.split("-") for span in label["lines"].split(","))
    return label["file"] == ask["file"] and any(
        int(span[0]) <= ask["line"] <= int(span[-1]) for span in spans
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--labels", type=Path, default=Path(__file__).with_name("toybox_asks.tsv"))
    given = parser.parse_args()
    labels = list(csv.DictReader(given.labels.read_text("utf-8").splitlines(), delimiter="\t"))
    arguments = ["suggest", given.project.resolve(), "--uat", "--list-asks", "--json"]
    with timing.scratch() as folder:
        output = subprocess.check_output([sys.executable, "-m", "byway", *arguments], cwd=folder)
    listed = json.loads(output)
    # A second hit on one label is a double, so it counts against precision.
    found = sum(any(covers(label, ask) for ask in listed) for label in labels)
    print(f"precision {found} of {len(listed)}; recall {found} of {len(labels)}")


if __name__ == "__main__":
    main()
