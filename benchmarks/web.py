"""How long the web inbox takes to render, with a thousand items and with 100,000."""

import argparse
import contextlib
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

import httpx

from benchmarks import timing
from benchmarks.inbox import LARGE, SMALL, filled

_TARGET_MS = 100
_OTHER_PATHS = {
    "the list with its declined-before marks": "/parts/list",
    "filtered by type": "/?type=documentation",
    "searched": "/?q=cachea+tokeno",
    "page 40": "/?offset=975",
    "live poll": "/api/changes?after=9007199254740992",
    "analytics page": "/analytics",
    "metrics": "/metrics",
}


@contextlib.contextmanager
def served(root: Path) -> Iterator[httpx.Client]:
    """A real `byway serve`, and a client signed in by its link."""
    command = ["byway", "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = next(found for line in server.stdout if (found := re.search(r"http\S+", line)))
            with httpx.Client(base_url=link[0].partition("/login")[0], timeout=60) as client:
                landing = client.get(link[0]).headers["location"]
                client.headers["Byway-Key"] = landing.partition("#key=")[2]
                client.headers["Origin"] = str(client.base_url)
                yield client
        finally:
            server.terminate()


def measure(small: httpx.Client, large: httpx.Client, count: int) -> None:
    def fetch(client: httpx.Client, path: str):
        return lambda: client.get(path).raise_for_status()

    for client in (small, large):
        last = client.get("/api/suggestions?offset=500&limit=200").json()["items"]
        body = {"decision": "reject", "ids": [item["suggestion_id"] for item in last]}
        client.post("/api/bulk", json=body).raise_for_status()
    assert large.get("/").text.count('class="row"') == 25
    median = timing.medians({"small": fetch(small, "/"), "large": fetch(large, "/")}, rounds=60)
    slowest = timing.p99([timing.seconds(fetch(large, "/")) for _ in range(200)])
    timing.report(f"inbox page, {SMALL:,} items", median["small"] * 1000, "ms")
    timing.report(f"inbox page, {count:,} items", median["large"] * 1000, "ms", _TARGET_MS)
    timing.report("  p99", slowest * 1000, "ms", _TARGET_MS)
    timing.report(f"  over {SMALL:,} items", median["large"] / median["small"], "x")
    first = large.get("/api/suggestions").json()["items"][0]["suggestion_id"]
    paths = {"one card": f"/parts/items/{first}", **_OTHER_PATHS}
    jobs = {name: fetch(large, path) for name, path in paths.items()}
    for name, seconds in timing.medians(jobs, rounds=9).items():
        timing.report(f"  {name}", seconds * 1000, "ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=LARGE)
    count = parser.parse_args().items
    with timing.scratch() as folder:
        small = filled(folder / "small", SMALL, varied=True)
        large = filled(folder / "large", count, varied=True)
        with served(small) as few, served(large) as many:
            measure(few, many, count)


if __name__ == "__main__":
    main()
