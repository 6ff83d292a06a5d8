"""Asking a question with a receiver that never answers, over asking with no notifications."""

import itertools
import os
import socket
import statistics
import time
from pathlib import Path

from benchmarks import timing

ROUNDS = 20
_serial = itertools.count()


def _ask(root: Path) -> float:
    command = ["byway", "ask", f"Is {next(_serial)} the right port?"]
    return timing.seconds(lambda: timing.run(command, root))


def main() -> None:
    with timing.scratch() as folder, socket.create_server(("127.0.0.1", 0)) as receiver:
        receiver.settimeout(60)
        root = timing.new_repository(folder / "project")
        url = f"json://127.0.0.1:{receiver.getsockname()[1]}/?rto=600"
        times: dict[str, list[float]] = {"": [], url: []}
        hung = []
        _ask(root)
        for _, urls in itertools.product(range(ROUNDS), times):
            # Each filing starts a sender of its own, which is the dearest case.
            time.sleep(0.3)
            os.environ["BYWAY_NOTIFY_URLS"] = urls
            times[urls].append(_ask(root))
            if urls:
                hung.append(receiver.accept()[0])
        for connection in hung:
            connection.close()
        time.sleep(2)  # the senders note their failure in the folder, and exit
    without, with_hung = map(statistics.median, times.values())
    timing.report("byway ask, no notifications", without * 1000, "ms")
    timing.report("  with a hung receiver, over that", with_hung / without, "x", 1.1)


if __name__ == "__main__":
    main()
