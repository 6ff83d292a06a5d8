"""Listing 20 projects of 1,000 items each, beside listing one, as whole processes."""

import json
import subprocess
import time
from functools import partial
from pathlib import Path

from benchmarks import timing
from benchmarks.inbox import filled
from byway.inbox.review import order
from byway.runtime.desks import open_desk
from byway.store import ranking

PROJECTS, ITEMS, COMPARED = 20, 1_000, 500


def _is_in_order(roots: list[Path], outside: Path) -> bool:
    command = ["byway", "list", "--all", "--json", "--limit", str(COMPARED)]
    listed = json.loads(subprocess.check_output(command, cwd=outside))
    now, ranked = time.time(), []
    for root in roots:
        with open_desk(root) as desk:
            key = partial(ranking.sort_key, ahead=order.ahead(desk), now=now)
            ranked += [(key(record), record["suggestion_id"]) for record in desk.store.everything()]
    return [item["suggestion_id"] for item in listed] == [it for _, it in sorted(ranked)[:COMPARED]]


def main() -> None:
    with timing.scratch() as home:
        roots = [filled(home / f"project-{n}", ITEMS, varied=True) for n in range(PROJECTS)]
        for root in roots:
            timing.run(["byway", "list"], root)  # which makes it known
        jobs = {
            "one": lambda: timing.run(["byway", "list"], roots[0]),
            "all": lambda: timing.run(["byway", "list", "--all"], roots[0]),
        }
        median = timing.medians(jobs, rounds=40)
        timing.report(f"byway list, {ITEMS:,} items", median["one"] * 1000, "ms")
        timing.report(f"byway list --all, {PROJECTS} such projects", median["all"] * 1000, "ms")
        timing.report("  over one project", median["all"] / median["one"], "x", 2)
        print(f"The first {COMPARED} equal a full sort: {_is_in_order(roots, home)}")


if __name__ == "__main__":
    main()
