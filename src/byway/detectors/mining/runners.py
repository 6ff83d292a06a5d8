"""See whether the project's task runner already bundles some commands, and add a task that does."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence

from byway.core.record import Action
from byway.detectors.edits import rewrite
from byway.detectors.mining.known import whole
from byway.detectors.observations import Observations
from byway.detectors.tasks import Task, Tasks

_STARTED_BY = re.compile(
    r"(?:(?P<npm>npm|pnpm|yarn|bun)|(?P<other>make|just|task|mise|poe|pdm|deno|composer))"
    r"(?: run| task)? (?P<name>\S+)"
)
_SCRIPT = re.compile(r"[^/]+\.sh|(?:scripts?|bin|tools|\.husky)/[^.]+(?:\.sh)?")
_NAME = re.compile(r"[\w:./-]+")
_MOST_SCRIPTS = 200
_THROUGH_A_RUNNER = r"(?:run|run-[sp] [^&\n]*|make|MAKE\)|just|task|npm|yarn|poe) "


def tasks(seen: Observations) -> list[Task]:
    """With the project's shell scripts, which bundle commands just as well."""
    scripts = sorted(filter(_SCRIPT.fullmatch, seen.tree.files))[:_MOST_SCRIPTS]
    return [*seen.load(Tasks).all, *(Task("", it, seen.tree.read(it) or "", it) for it in scripts)]


def bundling(seen: Observations, steps: Sequence[str]) -> Task | None:
    """A task that runs all these commands: by their text, as other tasks, or through those."""
    named = {step: _task_of(step, seen.load(tasks)) for step in steps}
    for task, called in seen.load(_callees):
        text = "\n".join([task.body, *(other.body for other in called)])
        if all(_is_run(step, named[step], text, [task, *called]) for step in steps):
            return task
    return None


def _callees(seen: Observations) -> list[tuple[Task, list[Task]]]:
    by_name = defaultdict(list)
    for task in seen.load(tasks):
        by_name[task.name].append(task)
    found = []
    for task in seen.load(tasks):
        words = dict.fromkeys([*task.body.split(), *_NAME.findall(task.body)])
        named = (other for word in words for other in by_name.get(word, ()))
        found.append((task, [other for other in named if _calls(task, other)]))
    return found


def _calls(task: Task, other: Task) -> bool:
    """As a prerequisite, or through the runner."""
    if other == task:
        return False
    lines = task.body.split("\n")
    prerequisites = lines[0].split() if task.runner in ("make", "just") else lines
    if other.file == task.file and other.name in prerequisites:
        return True
    return bool(re.search(rf"{_THROUGH_A_RUNNER}{re.escape(other.name)}(?![\w:-])", task.body))


def _is_run(step: str, named: Task | None, text: str, called: list[Task]) -> bool:
    if named and (named in called or (named.body.strip() and named.body.strip() in text)):
        return True
    return bool(whole(step).search(text))


def _task_of(step: str, everything: list[Task]) -> Task | None:
    if not (started := _STARTED_BY.fullmatch(step)):
        return None
    wanted = started["other"] or "npm", started["name"]
    return next((task for task in everything if (task.runner, task.name) == wanted), None)


def new_task(
    seen: Observations, names: Sequence[str], commands: Sequence[str]
) -> tuple[str, Action] | None:
    """How to run a new task of these commands, and the edit that adds it to their runner."""
    everything = seen.load(tasks)
    own = [(name, task) for name in names if (task := _task_of(name, everything))]
    if not own:
        return None
    step, used = own[0]
    text = seen.tree.read(used.file) or ""
    taken = {task.name for task in everything}
    checks = all(re.search("lint|test|check|fmt|format|vet|build", name) for name in names)
    joined = "-".join(re.sub(r"\W+", "-", name.split()[-1]) for name in names)
    name = next((it for it in ["check"] * checks + [joined] if it not in taken), None)
    after = name and _with_task(used.file, text, name, commands)
    # An alias that is nearly as long as its commands saves nothing.
    if not (name and after) or after == text or len(name) * 2 > len(" && ".join(commands)):
        return None
    runner = step.removesuffix(used.name).strip()
    return f"{'npm run' if runner == 'npm' else runner} {name}", rewrite(used.file, text, after)


def _with_task(file: str, text: str, name: str, commands: Sequence[str]) -> str | None:
    if file == "package.json":
        entry = f"{json.dumps(name)}: {json.dumps(' && '.join(commands))},"
        opening = r'("scripts"\s*:\s*\{)(\s*)'
        return re.sub(opening, lambda found: found[0] + entry + found[2], text, count=1)
    if file.endswith("mise.toml"):
        addition = f"[tasks.{name}]\nrun = {json.dumps(list(commands))}\n"
    elif file.lower() in ("makefile", "gnumakefile"):
        lines = [re.sub("^make ", "$(MAKE) ", line.replace("$", "$$")) for line in commands]
        addition = f".PHONY: {name}\n{name}:\n" + "".join(f"\t{line}\n" for line in lines)
    elif file.lower() in ("justfile", ".justfile"):
        addition = f"{name}:\n" + "".join(f"    {line}\n" for line in commands)
    else:
        return None
    return f"{text.rstrip()}\n\n{addition}"
