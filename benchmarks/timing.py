"""Timing and scratch projects for the benchmarks. Commands alternate, so noise hits all alike."""

import compileall
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import byway

SCRIPTS = Path(sys.executable).parent


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder that is also the home folder, in an environment built from nothing."""
    compileall.compile_dir(Path(byway.__file__).parent, quiet=1)
    saved = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="byway-bench-") as folder:
        os.environ.clear()
        os.environ.update(
            HOME=folder,
            PATH=os.pathsep.join([str(SCRIPTS), saved.get("PATH", "")]),
            LANG="C.UTF-8",
            DO_NOT_TRACK="1",
        )
        try:
            yield Path(folder)
        finally:
            os.environ.clear()
            os.environ.update(saved)


def new_repository(root: Path) -> Path:
    root.mkdir(parents=True)
    identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"]
    for arguments in (["init", "-q"], [*identity, "commit", "-q", "--allow-empty", "-m", "Begin"]):
        subprocess.run(["git", *arguments], cwd=root, check=True)
    return root


def run(command: Sequence[str | Path], cwd: Path, stdin: bytes = b"", check: bool = True) -> None:
    subprocess.run(command, cwd=cwd, input=stdin, capture_output=True, check=check)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def medians(jobs: Mapping[str, Callable[[], object]], rounds: int = 30) -> dict[str, float]:
    """Each job's median time in seconds, after one warm-up round."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds + 1):
        for name, work in jobs.items():
            times[name].append(seconds(work))
    return {name: statistics.median(samples[1:]) for name, samples in times.items()}


def p99(samples: Sequence[float]) -> float:
    return statistics.quantiles(samples, n=100, method="inclusive")[98]


def peak_megabytes(command: Sequence[str | Path], cwd: Path) -> float:
    """Peak resident memory. A small parent starts it, since a child inherits its parent's peak."""
    probe = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = int(subprocess.check_output([sys.executable, "-c", probe, *command], cwd=cwd))
    return peak / (1024 * 1024 if sys.platform == "darwin" else 1024)


def report(label: str, value: float, unit: str, target: float | None = None) -> None:
    verdict = "" if target is None else f"  {'meets' if value <= target else 'MISSES'} {target:g}"
    print(f"{label:<58}{value:>10.2f} {unit:<3}{verdict}", flush=True)
