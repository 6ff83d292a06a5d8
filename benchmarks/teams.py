"""Filing and listing on PostgreSQL at 10,000 and 1,000,000 pending, and during an outage."""

import argparse
import contextlib
import multiprocessing
import os
import random
import socket
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import byway
from benchmarks import timing
from benchmarks.inbox import draft, filled
from byway.inbox.admin import tokens
from byway.runtime.desks import open_desk
from byway.store import transfer
from tests.support.hook_driver import run_hook
from tests.support.postgres import Postgres, free_port, url_for, why_absent
from tests.support.replicas import Client, replica

FILED = 10_000
SAMPLES = 500
# Commits are flushed to disk as usual. The rest suits a database of a few gigabytes.
SETTINGS = ("shared_buffers = 1GB", "max_wal_size = 8GB", "maintenance_work_mem = 512MB")
BULK_LOADING = ("wal_level = minimal", "max_wal_senders = 0")


def multiply(server: Postgres, root: Path, copies: int) -> None:
    """Copy every filed item in SQL, with its history and index entries, under new ids."""
    with open_desk(root) as desk:
        tables, changes = transfer.project_tables(desk.store._driver), desk.store.last_change()
    renamed = "id || to_hex(copy)"
    changed = {
        "id": renamed,
        "seq": f"seq + copy * {changes}",
        "fingerprint": "md5(fingerprint || copy)",
        "record": f"replace(record, id, {renamed})",
    }
    listing = "SELECT indexname, tablename, indexdef FROM pg_indexes WHERE schemaname = 'byway'"
    indexes = sorted(server.sql(listing))
    for table, columns in tables.items():
        if "total" in columns:
            server.sql(f"UPDATE byway.{table} SET total = total * {copies}")
        if "id" not in columns:
            continue
        values = ", ".join(f"{changed.get(name, name)} AS {name}" for name in columns)
        steps = [
            f"CREATE TABLE byway.larger AS SELECT project, {values} "
            f"FROM generate_series(0, {copies - 1}) AS copy, byway.{table}",
            f"DROP TABLE byway.{table}",
            f"ALTER TABLE byway.larger RENAME TO {table}",
        ]
        for name, _, definition in (index for index in indexes if index[1] == table):
            key = f"ALTER TABLE byway.{table} ADD PRIMARY KEY USING INDEX {name}"
            steps += [definition, key] if name.endswith("_pkey") else [definition]
        server.sql(";".join(steps))
    assert sorted(server.sql(listing)) == indexes


def settle(server: Postgres) -> None:
    """As a database stands that grew over months."""
    server.sql("VACUUM ANALYZE")
    server.sql("CHECKPOINT")


def latencies(label: str, add: Callable[[dict], dict], top: Callable[[], object]) -> None:
    rng = random.Random(label)
    top()

    def create() -> None:
        assert add(draft(rng, varied=True))["outcome"] == "created"

    for name, work, target in (("create", create, 50), ("top 20", top, 100)):
        began = time.process_time()
        samples = sorted(timing.seconds(work) for _ in range(SAMPLES))
        spent = (time.process_time() - began) / SAMPLES
        timing.report(f"{label}: {name}, client's CPU", spent * 1000, "ms")
        timing.report(f"{label}: {name}, median", samples[SAMPLES // 2] * 1000, "ms")
        timing.report(f"{label}: {name}, p99", timing.p99(samples) * 1000, "ms", target)


def _file_until(root: Path, start: float, end: float) -> Counter[str]:
    rng, outcomes = random.Random(os.getpid() + start), Counter()
    with byway.Inbox(root) as inbox:
        inbox.list()
        time.sleep(max(start - time.time(), 0))
        while time.time() < end:
            outcomes[inbox.add(draft(rng, varied=True))["outcome"]] += 1
    return outcomes


def rate_direct(label: str, root: Path, seconds: float, writers: int = 4) -> None:
    start = time.time() + 3
    with ProcessPoolExecutor(writers, multiprocessing.get_context("spawn")) as pool:
        runs = [pool.submit(_file_until, root, start, start + seconds) for _ in range(writers)]
        outcomes = sum((run.result() for run in runs), Counter())
    timing.report(f"{label}: {writers} processes filing", outcomes["created"] / seconds, "/s")
    timing.report("  spooled instead", outcomes["spooled"], "")


def over_http(label: str, root: Path, token: str, seconds: float, clients: int = 32) -> None:
    settings = {"BYWAY_TEAMS_REQUESTS_PER_MINUTE": "0", "BYWAY_QUEUE_MAX_PENDING": "10000000"}
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(replica(root, **settings)) for _ in range(2)]
        team = [Client(servers, token) for _ in range(clients)]
        first = team[0]
        latencies(
            f"{label}, HTTP",
            lambda new: first.add(**new),
            lambda: first.get("/api/suggestions").raise_for_status(),
        )
        began = time.time()

        def file_all_along(client: Client) -> int:
            rng, count = random.Random(id(client) + began), 0
            with contextlib.closing(client):
                while time.time() < began + seconds:
                    count += client.add(**draft(rng, varied=True))["outcome"] == "created"
            return count

        with ThreadPoolExecutor(clients) as pool:
            rate = sum(pool.map(file_all_along, team)) / (time.time() - began)
    timing.report(f"{label}: {clients} clients filing on 2 servers", rate, "/s")


def whole_processes(root: Path, local: Path) -> None:
    """`byway add` when the server is well, refuses or hangs, and the hook on either store."""

    def add(store: str) -> None:
        (root / ".git/byway/store-silent").unlink(missing_ok=True)
        add_again(store)

    def add_again(store: str) -> None:
        arguments = ["byway", "ask", f"Is this question {time.time_ns()}?"]
        timing.run(["env", f"BYWAY_STORE={store}", *arguments], root if store else local)

    def hook(folder: Path, store: str) -> None:
        payload = {"hook_event_name": "PostToolUse", "session_id": "s", "cwd": str(folder)}
        run_hook(payload, cwd=folder, env={"BYWAY_STORE": store})

    team = os.environ["BYWAY_STORE"]
    median = timing.medians({"team": lambda: add(team), "local": lambda: add_again("")}, 10)
    timing.report("byway ask on SQLite", median["local"] * 1000, "ms")
    timing.report("byway ask on PostgreSQL", median["team"] * 1000, "ms")
    median = timing.medians({"team": lambda: hook(root, team), "local": lambda: hook(local, "")})
    timing.report(
        "hook on PostgreSQL, over the hook on SQLite", median["team"] / median["local"], "x"
    )
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hung, closed = (url_for([p], "none") for p in (silent.getsockname()[1], free_port()))
        jobs = {
            "refuses": lambda: add(closed),
            "hangs, the first time": lambda: add(hung),
            "hangs, within 10 s of that": lambda: add_again(hung),
        }
        for name, seconds in timing.medians(jobs, 5).items():
            timing.report(f"byway ask when the server {name}", seconds * 1000, "ms")


def measure(label: str, root: Path, token: str, seconds: float) -> None:
    with byway.Inbox(root) as inbox:
        latencies(label, inbox.add, inbox.list)
    rate_direct(label, root, seconds)
    over_http(label, root, token, seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", type=int, default=1_000_000, help="0 skips the large inbox")
    parser.add_argument("--seconds", type=float, default=15, help="how long each rate is held")
    given = parser.parse_args()
    if reason := why_absent():
        print(f"Skipping everything: {reason}.")
        return
    with timing.scratch() as folder, Postgres(*SETTINGS, *BULK_LOADING) as server:
        local = filled(folder / "local", FILED, varied=True)
        root = folder / "team"
        timing.run(["git", "clone", "-q", local, root], folder)
        url = server.url("postgres")
        move = timing.seconds(lambda: timing.run(["byway", "migrate", "--to", url], local))
        timing.report(f"byway migrate, {FILED:,} items", move, "s")
        (local / ".git/byway/store-location").unlink()
        os.environ["BYWAY_STORE"] = url
        with open_desk(root) as desk:
            _, token = tokens.create(desk, "bench", tokens.WORKER, ())
        settle(server)
        measure(f"{FILED:,} pending", root, token, given.seconds)
        if given.large:
            [(items,)] = server.sql("SELECT count(*) FROM byway.items")
            copies = -(-given.large // items)
            multiply(server, root, copies)
            settle(server)
            measure(f"{items * copies:,} pending", root, token, given.seconds)
        whole_processes(root, local)


if __name__ == "__main__":
    main()
