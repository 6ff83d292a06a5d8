"""Run as real processes, since pytest's own threads would keep the work in one."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs Linux and two cores"
)


def printed(code):
    """It returns only once every process has let go of the output."""
    start = "import os, threading; from byway.project.workers import in_order; own = os.getpid()\n"
    command = [sys.executable, "-c", start + code]
    return subprocess.run(command, capture_output=True, text=True, timeout=60).stdout.strip()


def test_results_come_in_order_from_other_processes():
    code = "print(list(in_order(lambda n: (n, os.getpid() == own), range(99))))"
    assert printed(code) == str([(n, False) for n in range(99)])


@pytest.mark.parametrize(
    ("before", "count"),
    [("", 3), ("threading.Thread(target=threading.Event().wait, daemon=True).start()", 99)],
)
def test_little_work_or_a_threaded_program_stays_in_one_process(before, count):
    code = f"{before}\nprint(all(in_order(lambda _: os.getpid() == own, range({count}))))"
    assert printed(code) == "True"


def test_workers_end_when_their_parent_is_killed():
    code = "for n in in_order(str, range(99)): print(n, flush=True); os.kill(own, 9)"
    assert printed(code) == "0"


def test_the_work_of_a_worker_that_is_killed_is_done_all_the_same():
    work = "lambda n: os.kill(os.getpid(), 9) if n == 40 and os.getpid() != own else n"
    assert printed(f"print(list(in_order({work}, range(99))))") == str(list(range(99)))


@pytest.mark.parametrize("allowed", [0, 1])
def test_a_limit_on_processes_leaves_the_work_to_this_one(allowed):
    code = f"""
forks = [os.fork] * {allowed}
def fork():
    if not forks:
        raise BlockingIOError
    return forks.pop()()
os.fork = fork
print(sum(in_order(abs, range(99))))
"""
    assert printed(code) == "4851"


def test_a_worker_of_the_callers_own_pool_may_have_no_children():
    code = """
import multiprocessing
def total():
    return sum(in_order(abs, range(99)))
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply(total))
"""
    assert printed(code) == "4851"
