"""The scripts, targets and recipes that a project's task runners define."""

import contextlib
import fnmatch
import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from byway.detectors.observations import Observations
from byway.documents import yamltext
from byway.documents.tree import FileTree, join

# Where a folder has several, the runner reads the first.
TASK_FILES = {
    "npm": ("package.json",),
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", "JUSTFILE", ".justfile"),
    "task": tuple(
        f"{name}{dist}.{ending}"
        for dist in ("", ".dist")
        for ending in ("yml", "yaml")
        for name in ("Taskfile", "taskfile")
    ),
    "mise": ("mise.toml", ".mise.toml"),
    "poe": ("pyproject.toml",),
    "pdm": ("pyproject.toml",),
    "deno": ("deno.json", "deno.jsonc"),
    "composer": ("composer.json",),
}
_MISE_FOLDERS = ("mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks")
_STEP_KEYS = ["depends", "deps", "dependencies", "sequence", "composite", "task"]
_STEP_KEYS += ["run", "cmd", "cmds", "command", "shell"]
_MAKE_RULE = re.compile(r"^(?![\t#])((?:\$\([^)\n$]*+\)|[^:=#\n])++):(?!:?=)(.*(?:\n\t.*)*)", re.M)
_JUST_RECIPE = re.compile(
    r"^(?:alias +([\w-]+) *:=|@?([\w-]++)[^:\n]*+:(?!=))(.*(?:\n[ \t].*)*)", re.M
)


class Task(NamedTuple):
    """`runner` is a key of `TASK_FILES`; `npm` stands for pnpm, yarn and bun too."""

    runner: str
    name: str
    body: str
    file: str


@dataclass
class TaskFile:
    """`complete` is false when it can define tasks that reading it does not reveal.

    `broken` says why: the file itself could not be read.
    """

    runner: str
    path: str
    bodies: dict[str, str] = field(default_factory=dict)
    patterns: list[str] = field(default_factory=list)
    complete: bool = True
    broken: bool = False

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)

    def defines(self, name: str) -> bool:
        return name in self.bodies or any(
            name.startswith(start) and name.endswith(end)
            for start, _, end in (pattern.partition("%") for pattern in self.patterns)
        )


class Tasks:
    """Get the shared one with `seen.load(Tasks)`."""

    def __init__(self, seen: Observations) -> None:
        self._tree = seen.tree
        self._files: dict[tuple[str, str], TaskFile] = {}

    def paths(self, runner: str) -> list[str]:
        paths = (path for name in TASK_FILES[runner] for path in self._tree.named(name))
        return [path for path in paths if "node_modules/" not in path]

    def read(self, runner: str, path: str) -> TaskFile:
        if (runner, path) not in self._files:
            text = self._tree.read(path)
            self._files[runner, path] = parse_tasks(runner, path, text, self._tree)
        return self._files[runner, path]

    @cached_property
    def all(self) -> list[Task]:
        """Those at the project's root."""
        return [
            Task(runner, name, body, path)
            for runner in TASK_FILES
            for path in self.paths(runner)
            if "/" not in path
            for name, body in self.read(runner, path).bodies.items()
        ]


def parse_tasks(runner: str, path: str, text: str | None, tree: FileTree) -> TaskFile:
    if text is not None:
        with contextlib.suppress(ValueError, RecursionError):
            file = TaskFile(runner, path)
            _READERS[runner](file, text, tree)
            return file
    return TaskFile(runner, path, complete=False, broken=True)


def table(data: Any, *keys: str) -> dict[str, Any]:
    """The table at these keys; empty if the data has another shape."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def _add(file: TaskFile, tasks: dict[str, Any]) -> None:
    for name, task in tasks.items():
        aliases = (task.get("aliases") or task.get("alias")) if isinstance(task, dict) else None
        body = "\n".join(_steps(task))
        names = [name, *(aliases if isinstance(aliases, list) else [aliases] if aliases else [])]
        file.bodies |= dict.fromkeys(map(str, names), body)
        if "*" in str(name):
            file.patterns.append(re.sub(r"\*.*", "%", str(name)))


def _steps(task: Any, depth: int = 0) -> Iterator[str]:
    """What a task runs: the tasks that it depends on, then its commands."""
    if isinstance(task, str):
        yield task
    elif isinstance(task, dict | list) and depth < 4:
        parts = [task.get(key) for key in _STEP_KEYS] if isinstance(task, dict) else task
        for part in parts[:100]:
            yield from _steps(part, depth + 1)


def _read_json(file: TaskFile, text: str, tree: FileTree) -> None:
    _add(file, table(json.loads(text), "scripts"))


def _read_deno(file: TaskFile, text: str, tree: FileTree) -> None:
    """`deno task` runs the scripts of a package.json too."""
    try:
        _add(file, table(json.loads(text), "tasks"))
    except ValueError:
        file.complete = False  # Deno allows comments
    if package := tree.read(posixpath.join(file.folder, "package.json")):
        _read_json(file, package, tree)


def _read_pyproject(file: TaskFile, text: str, tree: FileTree) -> None:
    tool = table(tomllib.loads(text), "tool", file.runner)
    _add(file, table(tool, "tasks" if file.runner == "poe" else "scripts"))
    # `pdm run` also starts any installed program.
    file.complete = file.runner == "poe" and bool(tool) and "include" not in tool


def _read_mise(file: TaskFile, text: str, tree: FileTree) -> None:
    settings = tomllib.loads(text)
    _add(file, table(settings, "tasks"))
    file.complete = "task_config" not in settings
    for folder in _MISE_FOLDERS:
        prefix = posixpath.join(file.folder, folder, "")
        for path in sorted(tree.files) if prefix[:-1] in tree.folders else ():
            if path.startswith(prefix):
                name = path[len(prefix) :].replace("/", ":").removesuffix(":_default")
                file.bodies[name] = file.bodies[posixpath.splitext(name)[0]] = tree.read(path) or ""


def _read_taskfile(file: TaskFile, text: str, tree: FileTree) -> None:
    data = _load_taskfile(text)
    _add(file, table(data, "tasks"))
    includes = table(data, "includes")
    file.patterns += [f"{name}:%" for name in includes]
    file.bodies |= dict.fromkeys(map(str, includes), "")
    file.complete = not re.search("flatten|aliases", str(includes))
    for included in _included_taskfiles(file, includes, tree):
        # A leading colon puts an included task in the root's namespace.
        tasks = table(included, "tasks").items()
        _add(file, {str(name)[1:]: task for name, task in tasks if str(name).startswith(":")})


def _included_taskfiles(file: TaskFile, includes: dict[str, Any], tree: FileTree) -> Iterator[Any]:
    waiting, read = [(file.folder, includes)], {file.path}
    while waiting:
        folder, includes = waiting.pop()
        for include in includes.values():
            name = str(table(include).get("taskfile", include))
            place = join(folder, name)
            if place is None or re.search(r"\{\{|://|^[~/]", name):
                file.complete = False
                continue
            for path in (place, *(posixpath.join(place, usual) for usual in TASK_FILES["task"])):
                if path in tree.files and path not in read:
                    read.add(path)
                    data = _load_taskfile(tree.read(path))
                    waiting.append((posixpath.dirname(path), table(data, "includes")))
                    yield data


def _load_taskfile(text: str | None) -> Any:
    if text is None:
        raise ValueError("unreadable")
    return yamltext.load(text)


def _read_makefile(file: TaskFile, text: str, tree: FileTree) -> None:
    text = _with_includes(file, text, tree, r"^ *[-s]?include[ \t]+([^#\n]+)")
    file.complete &= not re.search(r"\$[({]eval\b|^\.DEFAULT *:", text, re.M)
    bodies: dict[str, list[str]] = {}
    for targets, body in _MAKE_RULE.findall(text):
        for target in re.sub(r"\$[({][^)}$]*[)}]*", "%", targets.rstrip("&")).split():
            if not target.strip("%"):
                file.complete = False
            elif "%" in target:
                file.patterns.append(re.sub("%.*%", "%", target))
            elif not target.startswith(".") or not target.isupper():
                bodies.setdefault(target, []).append(body)
    file.bodies = {target: "\n".join(parts).strip() for target, parts in bodies.items()}


def _read_justfile(file: TaskFile, text: str, tree: FileTree) -> None:
    text = _with_includes(file, text, tree, r"""^import\?? +x?['"]([^'"\n]+)""")
    for alias, name, body in _JUST_RECIPE.findall(text):
        file.bodies[alias or name] = body.strip()
    for module in re.findall(r"^mod\?? +([\w-]+)", text, re.M):
        file.bodies[module] = ""
        file.patterns.append(f"{module}::%")
    file.complete &= not re.search("^set +fallback", text, re.M)


def _with_includes(file: TaskFile, text: str, tree: FileTree, include: str) -> str:
    """The text and all that it includes, with continued lines joined."""
    texts = {file.path: text.replace("\\\n", " ")}
    waiting = [file.path]
    while waiting:
        including = waiting.pop()
        folder = file.folder if file.runner == "make" else posixpath.dirname(including)
        for name in " ".join(re.findall(include, texts[including], re.M)).split():
            written = join(folder, name) or ""
            matches = sorted(fnmatch.filter(tree.files, written)) if "*" in written else []
            for path in matches or [written]:
                if path in texts:
                    continue
                if (included := tree.read(path)) is None:
                    file.complete &= ".env" in name
                else:
                    texts[path] = included.replace("\\\n", " ")
                    waiting.append(path)
    return "\n".join(texts.values())


_READERS: dict[str, Callable[[TaskFile, str, FileTree], None]] = {
    "npm": _read_json,
    "deno": _read_deno,
    "composer": _read_json,
    "poe": _read_pyproject,
    "pdm": _read_pyproject,
    "mise": _read_mise,
    "task": _read_taskfile,
    "make": _read_makefile,
    "just": _read_justfile,
}
