"""How well repeats are recognised, and what remembering costs in a large inbox.

    python -m benchmarks.memory [--rewordings FILE] [--repositories DIR...] [--model DIR]

Each line of FILE has an `original`, its light and heavy rewording as `same`, and `different`
ideas. The repositories' commit subjects are the other items. DIR is where `byway semantic` put
the model. Whatever lacks its input is skipped.
"""

import argparse
import json
import os
import random
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import timing
from byway.core.clock import DAY, stamp
from byway.inbox.admin import import_
from byway.inbox.desk import Desk
from byway.inbox.filing import submit
from byway.inbox.review import respond
from byway.project.options.memory import MODEL_FOLDER
from byway.runtime.desks import open_desk

OTHERS, PROBES = 1000, 300


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rewordings", type=Path)
    parser.add_argument("--repositories", type=Path, nargs="+", default=[])
    parser.add_argument("--model", type=Path)
    parser.add_argument("--items", type=int, default=100_000, help="0 skips the timings")
    given = parser.parse_args()
    subjects = commit_subjects(given.repositories)
    lines = given.rewordings.read_text("utf-8").splitlines() if given.rewordings else []
    cases = [json.loads(line) for line in lines if line.strip()]
    model = given.model and given.model.resolve()
    with timing.scratch() as folder:
        if cases and len(subjects) >= OTHERS + PROBES:
            print("Words alone")
            recognition(folder / "words", cases, subjects)
            if model:
                print("With the semantic extra")
                os.environ[MODEL_FOLDER.variable] = str(model)
                recognition(folder / "meaning", cases, subjects)
                del os.environ[MODEL_FOLDER.variable]
            else:
                print("Skipped the semantic extra: no --model.")
        else:
            print(f"Skipped recognition: it needs --rewordings and {OTHERS + PROBES:,} subjects.")
        if given.items:
            speed(folder, given.items, subjects)


def commit_subjects(repositories: list[Path]) -> list[str]:
    found = set()
    for repository in repositories:
        command = ["git", "-C", str(repository), "log", "--no-merges", "-1000", "--format=%s"]
        found.update(subprocess.check_output(command).decode("utf-8", "replace").splitlines())
    subjects = sorted(subject for subject in found if 10 <= len(subject.strip()) <= 100)
    random.Random(1).shuffle(subjects)
    return subjects


def recognition(root: Path, cases: list[dict], subjects: list[str]) -> None:
    with open_desk(timing.new_repository(root)) as desk:
        plain = [{"title": subject, "description": subject} for subject in subjects]
        submit.file(desk, plain[:OTHERS])
        originals = [file_one(desk, case["original"])["suggestion_id"] for case in cases]
        for identifier in originals:
            respond.reject(desk, identifier, "Not now.")
        for position, kind in enumerate(("light", "heavy")):
            replies = [probe(desk, case["same"][position]) for case in cases]
            found = sum(
                original in (other["suggestion_id"] for other in reply["similar"])
                for original, reply in zip(originals, replies, strict=True)
            )
            print(f"  {kind} rewordings that name their original: {found} of {len(cases)}")
        outcomes = [probe(desk, idea)["outcome"] for case in cases for idea in case["different"]]
        lost = len(outcomes) - outcomes.count("created")
        print(f"  different ideas folded or suppressed: {lost} of {len(outcomes)}")
        hints = [probe(desk, draft)["similar"] for draft in plain[OTHERS : OTHERS + PROBES]]
        declined = sum(any(other["status"] == "rejected" for other in found) for found in hints)
        print(
            f"  of {PROBES} further commit subjects, {sum(map(bool, hints)) / PROBES:.1%} got a "
            f"hint, and {declined / PROBES:.1%} a hint at a rejected item"
        )


def file_one(desk: Desk, case: dict) -> dict:
    draft = {name: value for name, value in case.items() if name != "files"}
    return submit.file(desk, [{**draft, "context": {"related_files": case.get("files", [])}}])[0]


def probe(desk: Desk, case: dict) -> dict:
    """File, then withdraw, so that every probe meets the same inbox."""
    reply = file_one(desk, case)
    if reply["outcome"] == "created":
        respond.withdraw(desk, reply["suggestion_id"])
    return reply


def drafts(count: int, subjects: list[str], seed: int) -> Iterator[dict]:
    """Words drawn as often as they occur in the subjects, or by Zipf's law without any."""
    chance = random.Random(seed)
    words = " ".join(subjects).split() or [
        f"w{rank:x}z" for rank in range(1, 20_000) for _ in range(20_000 // rank)
    ]
    for _ in range(count):
        yield {
            "title": " ".join(chance.choices(words, k=6))[:100].ljust(5, "."),
            "description": " ".join(chance.choices(words, k=22))[:1000],
            "type": chance.choice(("refactor", "testing", "performance", "feature")),
            "context": {"related_files": [f"src/module{chance.randrange(3000)}.py"]},
            "metadata": {"agent": f"agent-{chance.randrange(8)}"},
        }


def history(count: int, subjects: list[str], now: float) -> Iterator[tuple[str, dict]]:
    """A year of items: three fifths rejected, a fifth completed and a fifth pending."""
    statuses = ("rejected", "completed", "rejected", "pending", "rejected")
    for number, draft in enumerate(drafts(count, subjects, seed=2)):
        created, status = now - 365 * DAY * (count - number) / count, statuses[number % 5]
        record = {**draft, "suggestion_id": f"sug-{os.urandom(6).hex()}", "priority": "P2"}
        record |= {"status": status, "created_at": stamp(created)}
        if status != "pending":
            record["user_response"] = {"responded_at": stamp(created + number % 9000)}
        if status == "completed":
            record["execution"] = {"result": "success", "duration_ms": number % 700}
        yield str(number), record


def cost(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and of this process's CPU, which a busy machine distorts less."""
    start = time.process_time()
    return timing.seconds(work), time.process_time() - start


def report_cost(label: str, work: Callable[[], object]) -> None:
    for kind, seconds in zip(("", ", CPU"), cost(work), strict=True):
        timing.report(f"  {label}{kind}", seconds, "s")


def speed(folder: Path, count: int, subjects: list[str]) -> None:
    print(f"With {count:,} items")
    large, small = (timing.new_repository(folder / name) for name in ("large", "small"))
    with open_desk(large) as desk, open_desk(small) as few:
        entries = list(history(count, subjects, desk.now()))
        report_cost("import them", partial(import_.import_entries, desk, entries))
        import_.import_entries(few, entries[:1000])
        del entries
        desk.store.backup_daily(only_if_quick=False)
        costs = [
            (*cost(partial(submit.file, desk, [draft])), *cost(partial(submit.file, few, [draft])))
            for draft in drafts(500, subjects, seed=3)
        ]
    clock, cpu, among_few, _ = zip(*costs, strict=True)
    timing.report("  file one, in process, p99", timing.p99(clock) * 1000, "ms", 20)
    timing.report("  file one, in process, p99, CPU", timing.p99(cpu) * 1000, "ms")
    timing.report("  its median, against an inbox of 1,000", median(clock) / median(among_few), "x")
    command = partial(timing.run, [timing.SCRIPTS / "byway", "analytics"], large)
    timing.report("  byway analytics, whole process", timing.medians({"": command}, 5)[""], "s", 1)
    with open_desk(timing.new_repository(folder / "batch")) as desk:
        batch = list(drafts(count, subjects, seed=4))
        report_cost("file them as one batch", lambda: submit.file(desk, batch))


if __name__ == "__main__":
    main()
