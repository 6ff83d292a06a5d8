"""What Byway adds to a shell call in the real Claude Code and Codex; and its server's start.

A call's time runs from one request to the scripted model to the next. Sessions with and without
Byway are open together and take turns, one call each, so that noise hits all alike.
"""

import argparse
import functools
import statistics
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import timing
from benchmarks.inbox import LARGE, filled
from byway.hooks.sync import sync
from byway.project.project import Project
from tests.support.bench import ANSWER, Bench
from tests.support.clients import Claude, Client, Codex
from tests.support.mcp_driver import McpClient
from tests.support.model_server import Call, ModelServer, Request, Step

WITHOUT, WARM_UP = "without Byway", 5
SDK = "import mcp.server.lowlevel, mcp.server.stdio, os; os._exit(0)"


class Turns:
    """Lets one session at a time make a call."""

    def __init__(self, count: int) -> None:
        self._all_started = threading.Barrier(count, timeout=120)
        self._gates = [threading.Semaphore(int(n == 0)) for n in range(count)]

    def take(self, number: int, is_first: bool) -> None:
        if is_first:
            self._all_started.wait()
        if not self._gates[number].acquire(timeout=120):
            raise TimeoutError("another session has stopped")

    def pass_on(self, number: int) -> None:
        time.sleep(0.03)  # for the client to finish writing its log
        self._gates[(number + 1) % len(self._gates)].release()


def session(bench: Bench, turns: Turns, number: int, calls: int, connected: bool) -> float:
    """The median call. Timing begins once an answer has arrived, which shows the hook at work."""
    times: list[float] = []
    started: list[float] = []

    def timed(_: Request) -> Call:
        if started:
            times.append(time.perf_counter() - started[-1])
            turns.pass_on(number)
        turns.take(number, is_first=not started)
        if len(times) == WARM_UP + calls:
            turns.pass_on(number)
        started.append(time.perf_counter())
        return bench.work()

    def answer(_: Request) -> Call:
        for item in bench.person("list", "--agent", bench.client.name, "--status", "open"):
            bench.person("answer", item["suggestion_id"], ANSWER)
        return bench.work()

    def script() -> Iterator[Step]:
        if connected:
            yield bench.client.shell(f"byway ask 'Which cache suits run {time.time_ns()}?'")
            yield answer
            for _ in range(20):
                if ANSWER in bench.model.requests[-1].text:
                    break
                yield bench.client.shell("sleep 1")
            else:
                return
        yield from [timed] * (WARM_UP + calls + 1)

    bench.run(script())
    if not times:
        sys.exit(f"The hook did not run in {bench.client.name}. Is the machine overloaded?")
    return statistics.median(times[WARM_UP:])


def shell_calls(kind: type[Client], folder: Path, projects: dict[str, Path], calls: int) -> None:
    turns = Turns(len(projects))

    def measure(number: int, label: str) -> float:
        with ModelServer() as model:
            bench = Bench(kind(model, folder / f"{kind.name}-{number}"), projects[label])
            if label != WITHOUT:
                bench.person("init", "--global", "--host", kind.name, "--yes")
            return session(bench, turns, number, calls, label != WITHOUT)

    with ThreadPoolExecutor(len(projects)) as pool:
        times = dict(zip(projects, pool.map(measure, range(len(projects)), projects), strict=True))
    alone = times.pop(WITHOUT)
    timing.report(f"{kind.name}: a shell call {WITHOUT}", alone * 1000, "ms")
    for label, median in times.items():
        timing.report(f"{kind.name}: Byway adds, {label}", (median - alone) * 1000, "ms", 20)


def server_start(root: Path, rounds: int) -> None:
    def until_it_answers() -> float:
        start = time.perf_counter()
        with McpClient(root, modern=True) as client:
            client.request("tools/list")
            return time.perf_counter() - start

    sdk = functools.partial(timing.run, [sys.executable, "-c", SDK], root)
    pairs = [(timing.seconds(sdk), until_it_answers()) for _ in range(rounds)]
    alone, server = map(statistics.median, zip(*pairs, strict=True))
    timing.report("importing the MCP SDK", alone, "s")
    timing.report("`byway mcp` lists its tools, later than that by", server - alone, "s", 0.2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=LARGE)
    parser.add_argument("--calls", type=int, default=40)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep and reuse the inboxes")
    options = parser.parse_args()
    with timing.scratch() as folder:
        projects = {WITHOUT: timing.new_repository(folder / "without")}
        for count in (100, options.items):
            root = projects[f"{count:,} items"] = (options.keep or folder).resolve() / str(count)
            if not root.exists():
                filled(root.with_suffix(f".{time.time_ns()}"), count, varied=True).rename(root)
            sync(Project.find(root), everything=True)
        for kind in (Claude, Codex):
            shell_calls(kind, folder, projects, options.calls)
        server_start(root, rounds=7)


if __name__ == "__main__":
    main()
