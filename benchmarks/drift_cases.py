"""Whether `byway check` agrees with labelled references in real repositories.

    python -m benchmarks.drift_cases LABELS CLONES

LABELS is tab-separated, with the columns repo (OWNER/NAME), file, line and label (stale or ok).
CLONES holds each repository, with its history, as OWNER+NAME.
"""

import argparse
import csv
import json
import subprocess
import sys
from pathlib import Path

from benchmarks import timing

EXPECTED = {"stale": {"error"}, "ok": set()}


def faults(root: Path) -> list[dict]:
    command = [sys.executable, "-m", "byway", "check", "--json"]
    issues = json.loads(subprocess.run(command, cwd=root, capture_output=True).stdout)["issues"]
    return [issue for issue in issues if issue["severity"] != "info"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("clones", type=Path)
    given = parser.parse_args()
    rows = csv.DictReader(given.labels.read_text("utf-8").splitlines(), delimiter="\t")
    cases = [row for row in rows if row["label"] in EXPECTED]
    roots = {
        case["repo"]: given.clones.resolve() / case["repo"].replace("/", "+") for case in cases
    }
    with timing.scratch():
        found = {name: faults(root) for name, root in roots.items()}
    right = 0
    for case in cases:
        place = case["file"], int(case["line"])
        said = {it["severity"] for it in found[case["repo"]] if (it["file"], it["line"]) == place}
        if said == EXPECTED[case["label"]]:
            right += 1
        else:
            print(
                f"{case['repo']} {case['file']}:{case['line']} is {case['label']}: {sorted(said)}"
            )
    print(f"{right} of {len(cases)} as labelled")


if __name__ == "__main__":
    main()
