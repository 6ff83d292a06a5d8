"""Speed and matching on a real project's decisions.

    python -m benchmarks.decisions PROJECT [--unrelated repeats.jsonl]

PROJECT is a checkout or a .tar.gz of nathannorthcutt/jlsm, for which `decision_filings.jsonl`
holds model-labelled filings. Another project gives the timings only.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import sys
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from benchmarks import timing
from byway.decisions import audit
from byway.documents.decision_records import read_decisions
from byway.inbox.memory import precedents
from byway.project.project import Project

BYWAY = [sys.executable, "-m", "byway"]
FILINGS = Path(__file__).with_name("decision_filings.jsonl")


def copy_project(source: Path, root: Path) -> None:
    if source.is_file():
        shutil.unpack_archive(source, root)
        return
    for name in (".decisions", ".kb"):
        if (source / name).is_dir():
            shutil.copytree(source / name, root / name)


def speed(root: Path, empty: Path) -> None:
    numbers = count()

    def add(folder: Path) -> None:
        text = f"Tidy module number {next(numbers)}"
        timing.run([*BYWAY, "add", "--title", text, "--description", text], folder)

    times = timing.medians(
        {
            "python": partial(timing.run, [sys.executable, "-c", "pass"], root),
            "list": partial(timing.run, [*BYWAY, "decisions", "list", "--json"], root),
            "check": partial(timing.run, [*BYWAY, "decisions", "check"], root, check=False),
            "add": partial(add, root),
            "add without": partial(add, empty),
        },
        rounds=9,
    )
    timing.report("decisions list, uncached", times["list"], "s", 1)
    timing.report("  against starting Python", times["list"] / times["python"], "x")
    timing.report("decisions check", times["check"], "s")
    timing.report("add with decisions, against without", times["add"] / times["add without"], "x")


def many_records(folder: Path) -> None:
    """Filing beside a team's records, which are made up: 2 kB each, as adr-tools writes them."""
    words, numbers = FILINGS.read_text("utf-8").split(), count()
    pick = random.Random(1).choices
    roots = {size: timing.new_repository(folder / f"team-{size}") for size in (0, 100, 1000)}
    for size, root in roots.items():
        for number in range(1, size + 1):
            title, *parts = (" ".join(pick(words, k=length)) for length in (5, 200, 40, 60))
            text = "## Context\n\n{}\n\n## Decision\n\n{}\n\n## Consequences\n\n{}\n".format(*parts)
            file = root / f"doc/adr/{number:04}-record.md"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"# {number}. {title}\n\n## Status\n\nAccepted\n\n{text}", "utf-8")

    def add(root: Path) -> float:
        """CPU seconds."""
        text, before = f"Tidy module number {next(numbers)}", os.times()
        timing.run([*BYWAY, "add", "--title", text, "--description", text], root)
        return sum(os.times()[2:4]) - sum(before[2:4])

    first, *rounds = ({size: add(root) for size, root in roots.items()} for _ in range(16))
    later = {size: statistics.mean(each[size] for each in rounds) for size in roots}
    for size in (100, 1000):
        timing.report(f"add with {size} team records, against none", later[size] / later[0], "x")
        timing.report("  the very first, which parses them", first[size] / first[0], "x")


def titled(value: Any) -> Iterator[dict[str, Any]]:
    """Every object with a title, at any depth."""
    if isinstance(value, dict) and "title" in value:
        yield value
    elif isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from titled(child)


def matching(root: Path, unrelated: Path | None) -> None:
    project, slugs = Project.find(root), {each.slug for each in read_decisions(root)}
    filings = [json.loads(line) for line in FILINGS.read_text("utf-8").splitlines()]
    if not {each["decision"] for each in filings if each["decision"]} <= slugs:
        print("Skipped matching: the labelled filings are about another project.")
        return

    def matches(filing: dict[str, Any]) -> list[str]:
        found = precedents.related(project, filing)
        return [each["suggestion_id"].removeprefix(precedents.ID_PREFIX) for each in found]

    for part in ("tuned", "held-out"):
        own = [each for each in filings if each["part"] == part]
        hits = [each["decision"] in matches(each) for each in own if each["decision"]]
        noise = [bool(matches(each)) for each in own if not each["decision"]]
        print(f"{part}: found {sum(hits)} of {len(hits)}; false on {sum(noise)} of {len(noise)}")
    if unrelated is None:
        print("Skipped other projects' filings: pass --unrelated.")
        return
    lines = unrelated.read_text("utf-8").splitlines()
    noise = [bool(matches(each)) for each in titled([json.loads(line) for line in lines])]
    print(f"other projects' filings: false on {sum(noise)} of {len(noise)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, nargs="?")
    parser.add_argument("--unrelated", type=Path, help="JSON lines of filings on other topics")
    arguments = parser.parse_args()
    with timing.scratch() as folder:
        many_records(folder)
    if arguments.project is None:
        print("Skipped the rest: name a project that has a .decisions folder.")
        return
    with timing.scratch() as folder:
        root = timing.new_repository(folder / "project")
        copy_project(arguments.project, root)
        report = audit.check(root)
        wrong = sum(issue.code == "WRONG_SUM" for issue in report.issues)
        print(dict(Counter(each.standing for each in read_decisions(root))))
        print(f"{report.sums} sums recomputed, {wrong} wrong")
        speed(root, timing.new_repository(folder / "empty"))
        matching(root, arguments.unrelated)


if __name__ == "__main__":
    main()
