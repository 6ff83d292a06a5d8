"""See whether the project's task runner already bundles some commands, and add a task that does."""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from byway.detectors.edits import rewrite
from byway.detectors.mining.known import whole
from byway.detectors.observations import Observations

if TYPE_CHECKING:
    from byway.core.record import Action

_FILES = {
    "package.json": ("npm run", "pnpm run", "pnpm", "yarn run", "yarn", "bun run", "npm"),
    "mise.toml": ("mise run",),
    ".mise.toml": ("mise run",),
    "Makefile": ("make",),
    "makefile": ("make",),
    "justfile": ("just",),
    "Justfile": ("just",),
    "Taskfile.yml": ("task",),
    "Taskfile.yaml": ("task",),
    "pyproject.toml": ("poe", "pdm run", "hatch run"),
    "composer.json": ("composer run", "composer"),
}
_RECIPE = re.compile(r"^@?([\w.-]+)[^:=\n]*:(?!=)(.*(?:\n(?:[ \t].*)?)*)", re.MULTILINE)
_YAML_TASK = re.compile(r"^  ['\"]?([\w:.-]+)['\"]?:(.*(?:\n(?:   .*)?)*)", re.MULTILINE)
_SCRIPT = re.compile(
    r"(?:[^/]+\.sh|(?:scripts?|bin|tools|\.?mise[-/]tasks|\.husky)/[^.]+(?:\.sh)?)"
)
_MOST_SCRIPTS = 200


class Task(NamedTuple):
    """`body` holds its commands and the names of the tasks that it depends on."""

    file: str
    name: str
    body: str


def tasks(seen: Observations) -> list[Task]:
    found = [task for file in _FILES for task in _read(file, seen.tree.read(file) or "")]
    scripts = sorted(filter(_SCRIPT.fullmatch, seen.tree.files))[:_MOST_SCRIPTS]
    return found + [Task(path, path, seen.tree.read(path) or "") for path in scripts]


def _read(file: str, text: str) -> Iterator[Task]:
    if file.endswith((".json", ".toml")):
        for name, body in _table(file, text).items():
            if isinstance(body, dict):
                body = {key: value for key, value in body.items() if key != "description"}
            yield Task(file, name, body if isinstance(body, str) else json.dumps(body))
    else:
        for name, body in (_YAML_TASK if file.startswith("Task") else _RECIPE).findall(text):
            if not name.startswith("."):
                yield Task(file, name, body)


def _table(file: str, text: str) -> dict[str, Any]:
    try:
        data = json.loads(text) if file.endswith(".json") else tomllib.loads(text)
        tool = data.get("tool", {})
        hatch = tool.get("hatch", {}).get("envs", {}).get("default", {})
        holders = (data, tool.get("poe", {}), tool.get("pdm", {}), hatch)
        return {k: v for it in holders for k, v in it.get("tasks", it.get("scripts", {})).items()}
    except (ValueError, AttributeError, RecursionError):
        return {}


def bundling(seen: Observations, steps: Sequence[str]) -> Task | None:
    """A task that runs all these commands: by their text, as other tasks, or through those."""
    everything = seen.load(tasks)
    for task in everything:
        called = [it for it in everything if it.file == task.file and _calls(task, it)]
        text = "\n".join([task.body, *(it.body for it in called)])
        if all(_is_run(step, text, [task, *called], everything) for step in steps):
            return task
    return None


def _calls(task: Task, other: Task) -> bool:
    """As a prerequisite, in a list of dependencies, or through the runner."""
    if other.name not in task.body or other == task:
        return False
    if task.file in _FILES and not task.file.endswith((".json", ".toml")):
        first_line = task.body.partition("\n")[0]
        if other.name in re.split(r"[\s,\[\]]+", first_line):
            return True
    lead = r"(?:\"|run |run-[sp] [^&]*|make |MAKE\) |just |task:? |npm |yarn |deps: [^\n]*)"
    return bool(re.search(rf"{lead}{re.escape(other.name)}(?![\w:-])", task.body))


def _is_run(step: str, text: str, called: list[Task], everything: list[Task]) -> bool:
    named = _task_of(step, everything)
    if named and (named in called or (named.body.strip() and named.body.strip() in text)):
        return True
    return bool(whole(step).search(text))


def _task_of(step: str, everything: list[Task]) -> Task | None:
    for task in everything:
        if any(step == f"{runner} {task.name}" for runner in _FILES.get(task.file, ())):
            return task
    return None


def new_task(
    seen: Observations, names: Sequence[str], commands: Sequence[str]
) -> "tuple[str, Action] | None":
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
    if not after or after == text:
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
    elif file.lower() == "makefile":
        lines = [re.sub("^make ", "$(MAKE) ", line.replace("$", "$$")) for line in commands]
        addition = f".PHONY: {name}\n{name}:\n" + "".join(f"\t{line}\n" for line in lines)
    elif file.lower() == "justfile":
        addition = f"{name}:\n" + "".join(f"    {line}\n" for line in commands)
    else:
        return None
    return f"{text.rstrip()}\n\n{addition}"
