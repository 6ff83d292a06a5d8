"""`byway check` and `byway scan`: planted faults, speed, memory, and recall on real clones.

    python -m benchmarks.drift [--ctxlint PROGRAM] [--agnix PROGRAM] [--clones DIR]
                               [--recall] [--findings FILE]

Precision needs a judge: `--findings` writes every tool's errors and warnings for one to label.
"""

import argparse
import json
import random
import statistics
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import drift_recall, drift_tools, timing
from benchmarks.drift_tools import Report, git

Tools = dict[str, Callable[[Path], list[Report]]]

COMMITS = 10_000
PLANTED = {
    "src/billing/ledger.ts": "Totals are computed in `src/billing/ledger.ts`.",
    "src/reports": "Reports live in `src/reports/`.",
    "docs/release.md": "Read the [release steps](docs/release.md).",
    "docs/style.md": "@docs/style.md",
    "typecheck": "Run `npm run typecheck` first.",
    "deploy": "Ship with `make deploy`.",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--ctxlint", "--agnix", "--clones", "--findings"):
        parser.add_argument(option, type=lambda path: Path(path).absolute())
    parser.add_argument("--recall", action="store_true")
    arguments = parser.parse_args()
    tools: Tools = {"byway": drift_tools.byway}
    for name in ("ctxlint", "agnix"):
        if program := getattr(arguments, name):
            tools[name] = partial(getattr(drift_tools, name), program)
        else:
            print(f"Skipped {name}: give --{name} PROGRAM.")
    clones = (
        sorted(git.parent for git in arguments.clones.glob("*/.git")) if arguments.clones else []
    )
    if not clones:
        print("Skipped real repositories: give --clones DIR, a folder of clones.")
    with timing.scratch() as scratch:
        if arguments.findings:
            write_findings(tools, clones, arguments.findings)
        elif arguments.recall:
            recall(tools, clones, scratch)
        else:
            small, large = planted(tools, scratch), long_history(scratch)
            for root in (large, *clones):
                scan_cost(root)
            if arguments.ctxlint:
                speed(arguments.ctxlint, [small, large, *clones])


def planted(tools: Tools, scratch: Path) -> Path:
    root = timing.new_repository(scratch / "planted")
    files = {
        "src/billing/invoice.ts": "export {};\n",
        "docs/overview.md": "# Overview\n",
        "package.json": json.dumps({"scripts": {"test": "vitest"}}),
        "Makefile": "build:\n\ttrue\n",
        "CLAUDE.md": "\n\n".join(["# Shop", *PLANTED.values()]) + "\n",
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Add files")
    for name, tool in tools.items():
        messages = " ".join(report.message for report in tool(root))
        timing.report(
            f"{name}: planted faults found, of 6", sum(f in messages for f in PLANTED), ""
        )
    return root


def long_history(scratch: Path) -> Path:
    """2,000 files, four changed in each commit, with a deletion in every tenth."""
    root = timing.new_repository(scratch / "long-history")
    chance = random.Random(5)
    paths = [f"src/area{n // 40}/unit{n}.py" for n in range(2000)]
    guide = "".join(f"- Part {n} is in `{path}`.\n" for n, path in enumerate(paths[::20]))
    stream = []
    for number in range(COMMITS):
        changes = dict.fromkeys(chance.sample(paths, 4) if number else paths, f"value = {number}\n")
        changes |= {} if number else {"CLAUDE.md": guide}
        committer = f"B <b@example.com> {1_700_000_000 + number * 3600} +0000"
        stream.append(f"commit refs/heads/long\ncommitter {committer}\ndata 0\n")
        stream += [
            f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in changes.items()
        ]
        if number % 10 == 9:
            stream.append(f"D {paths.pop(chance.randrange(len(paths)))}\n")
    git(root, "fast-import", "--quiet", stdin="".join(stream).encode())
    git(root, "checkout", "-q", "long")
    git(root, "repack", "-adfq")
    return root


def scan_cost(root: Path) -> None:
    commits = int(git(root, "rev-list", "--count", "HEAD"))
    if commits < COMMITS:
        return
    # Someone else's clone is not written to.
    command = [timing.SCRIPTS / "byway", "scan", *["--dry-run"] * (root.name != "long-history")]
    took = timing.medians({"scan": partial(timing.run, command, root)}, rounds=3)["scan"]
    timing.report(f"scan, {root.name}, {commits:,} commits", took, "s", 5)
    timing.report("  peak memory", timing.peak_megabytes(command, root), "MB", 200)


def speed(ctxlint: Path, roots: list[Path]) -> None:
    commands = {
        "byway": drift_tools.byway_command(),
        "ctxlint": drift_tools.ctxlint_command(ctxlint),
    }
    ratios = []
    for root in roots:
        jobs = {
            name: partial(timing.run, line, root, check=False) for name, line in commands.items()
        }
        took = {name: timing.seconds(job) for name, job in jobs.items()}
        if took["ctxlint"] < 3 * took["byway"]:  # a close race deserves more rounds
            took = timing.medians(jobs, rounds=7)
        ratios.append(took["byway"] / took["ctxlint"])
        timing.report(
            f"check ÷ ctxlint, {root.name[:28]} ({took['byway']:.2f} s)", ratios[-1], "×", 1
        )
    timing.report("check ÷ ctxlint, median", statistics.median(ratios), "×", 1)


def recall(tools: Tools, clones: list[Path], scratch: Path) -> None:
    found: Counter[str] = Counter()
    total = 0
    for root in clones:
        before = {name: set(tool(root)) for name, tool in tools.items()}
        with drift_recall.broken(root, scratch) as (clone, gone):
            after = {name: set(tool(clone)) - before[name] for name, tool in tools.items()}
            drift_recall.forget_history(clone)
            after["byway, depth 1"] = set(drift_tools.byway(clone)) - before["byway"]
        total += len(gone)
        for name, new in after.items():
            missed = [p for p, by in gone.items() if not drift_recall.noticed(p, by, list(new))]
            found[name] += len(gone) - len(missed)
            if name == "byway" and missed:
                print(f"  missed in {root.name}: {', '.join(missed)}", flush=True)
    for name, count in found.items():
        timing.report(f"{name}: recall, {count} of {total}", 100 * count / max(total, 1), "%")


def write_findings(tools: Tools, clones: list[Path], file: Path) -> None:
    rows = [
        {"tool": name, "repository": root.name, **report._asdict()}
        for root in clones
        for name, tool in tools.items()
        for report in tool(root)
    ]
    file.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    for name, count in Counter(row["tool"] for row in rows).items():
        timing.report(f"{name}: errors and warnings", count, "")


if __name__ == "__main__":
    main()
