"""Scripts, targets and recipes that a context file tells agents to run, and nothing defines."""

import posixpath
import re
from collections.abc import Iterator
from difflib import get_close_matches

from byway.detectors.drift import spelling
from byway.detectors.drift.base_folders import after_cd, home_bases, named_bases
from byway.detectors.drift.invocations import Invocation, read_invocations
from byway.detectors.drift.mention_age import Age, age_of_mention, last_to_have
from byway.detectors.drift.shown_commands import Command, commands
from byway.detectors.drift.skills import WELL_GROUNDED, grounding
from byway.detectors.drift.unread_files import unreadable
from byway.detectors.edits import replace_on_line
from byway.detectors.finding import Finding
from byway.detectors.git_history import Commit, GitHistory
from byway.detectors.manifests import Manifests
from byway.detectors.observations import Observations
from byway.detectors.tasks import TASK_FILES, TaskFile, Tasks, parse_tasks
from byway.documents.tree import ancestors

BRIEF = (
    "Each line below tells agents to run a task that is not defined. Read the task runner's file, "
    "find the task that does that job now, and correct the line. If there is none, remove the line."
)
_NOUNS = {
    "npm": "script",
    "make": "target",
    "just": "recipe",
    "composer": "script",
}
# Programs whose package goes by another name, and those that come with the runtime.
_PROGRAMS = re.compile(
    "tsc|tsgo|node|npx|ng|nest|cap|sb|sls|cdk|commit|cz|nuxi|vp|lhci|ncu|attw|run-[ps]|svelte-kit"
)
_WRITES_A_MAKEFILE = ("CMakeLists.txt", "configure", "configure.ac", "Makefile.am", "Makefile.in")


def detect(seen: Observations) -> Iterator[Finding]:
    reported = set()
    for command in seen.load(commands):
        for invocation in read_invocations(command.words):
            finding = _Check(seen, command, invocation).finding()
            if finding and (key := (finding.snooze_key, finding.line)) not in reported:
                reported.add(key)
                yield finding


class _Check:
    def __init__(self, seen: Observations, command: Command, invocation: Invocation) -> None:
        self.seen = seen
        self.command = command
        self.invocation = invocation
        self.name = invocation.name
        self.tasks = seen.load(Tasks)
        self.history = seen.load(GitHistory)
        self.paths = self.tasks.paths(invocation.runner)

    def finding(self) -> Finding | None:
        expected = self._expected_files()
        if expected is None or any(file.defines(self.name) for file in expected):
            return None
        wording = self.command.wording
        if self._is_something_else() or wording.announces_removal or wording.is_history:
            return None
        if not expected:
            finding = self._without_task_file()
            return finding if finding and self._is_meant_here else None
        if expected[0].broken:
            return unreadable(expected[0].path, "commands")
        if not expected[0].complete:
            return None
        removal = self._removal(expected[0])
        if removal is None:
            is_near_miss = spelling.but_for_hyphens(self.name, expected[0].bodies)
            holds = self._is_plainly_undefined(expected) and (is_near_miss or self._is_meant_here)
            return self._report(expected[0]) if holds else None
        ended, before = removal
        age = age_of_mention(self.history, self.command.file, self.command.line, self.name, ended)
        if age is not Age.SAME_LINE and not self._is_plainly_undefined(expected):
            return None
        return self._report(expected[0], ended, _renamed(self.name, before, expected[0]))

    @property
    def _is_meant_here(self) -> bool:
        """A skill may have been written for any project."""
        file = self.command.file
        return file.kind != "skill" or self.seen.load(grounding)[file.path] >= WELL_GROUNDED

    def _expected_files(self) -> list[TaskFile] | None:
        """The task files it may mean, the likeliest first. None if that cannot be told."""
        command, invocation, tree = self.command, self.invocation, self.seen.tree
        if invocation.package:
            return self._workspace_files(invocation.package) or None
        homes = home_bases(command.file)
        folders = [*command.folders, *filter(None, [invocation.folder])]
        starts = after_cd(folders, homes, tree)
        if starts is None:
            return None
        if not invocation.folder and not command.just_entered:
            starts += [*homes, *named_bases(command.file, command.place, tree)]
        by_folder = {posixpath.dirname(path): path for path in reversed(self.paths)}
        is_entered = invocation.folder or command.just_entered
        if invocation.runner == "make" and is_entered and by_folder.keys().isdisjoint(starts):
            return None if self.paths else []  # make looks in no folder above
        nearest = (
            next((by_folder[f] for f in (start, *ancestors(start)) if f in by_folder), None)
            for start in starts
        )
        paths = dict.fromkeys(filter(None, nearest))
        return [self.tasks.read(invocation.runner, path) for path in paths]

    def _workspace_files(self, package: str) -> list[TaskFile]:
        package = package.strip(".^{}/")
        named = re.compile(rf'"name"\s*:\s*"(?:@[\w.-]+/)?{re.escape(package)}"')
        return [
            self.tasks.read("npm", path)
            for path in self.paths
            if "*" in package
            or f"/{path}".endswith(f"/{package}/package.json")
            or named.search(self.seen.tree.read(path) or "")
        ]

    def _is_something_else(self) -> bool:
        """A built-in script, a file, or a program that a dependency installs."""
        name, tree = self.name, self.seen.tree
        if self.invocation.runner == "make" and (
            "." in name or name == "make" or tree.exists(f"{name}.c")
        ):
            return True
        if self.invocation.runner == "npm" and (
            name == "env" or (name == "start" and tree.named("server.js"))
        ):
            return True  # scripts that every package has
        if self.command.words[0] == "bun" and any(tree.exists(f"{name}.{e}") for e in ("ts", "js")):
            return True
        if not self.invocation.or_program or ":" in name:
            return False
        if _PROGRAMS.fullmatch(name) or "." in name or tree.exists(f"node_modules/.bin/{name}"):
            return True
        started = re.compile(rf"(?:^|[&;|] *){re.escape(name)}(?: |$)", re.M)
        if any(task.runner == "npm" and started.search(task.body) for task in self.tasks.all):
            return True
        packages = self.seen.load(Manifests).packages
        return name in packages or (
            name not in ("test", "dev", "build", "lint", "format", "check", "types")
            and any(
                {name, f"{name}s"} & set(re.split("[@/]|-cli$", package)) for package in packages
            )
        )

    def _is_defined_anywhere(self) -> bool:
        runner = self.invocation.runner
        return any(self.tasks.read(runner, path).defines(self.name) for path in self.paths)

    def _is_plainly_undefined(self, expected: list[TaskFile]) -> bool:
        wording = self.command.wording
        pinned = self.invocation.package or self.invocation.folder or self.command.just_entered
        if self.command.words[0] == "yarn" and ":" in self.name:
            pinned = False  # Yarn finds such a script in any workspace
        return (
            all(file.complete for file in expected)
            and not (wording.says_absent or wording.says_elsewhere or wording.doubts_command)
            and not spelling.is_placeholder_name(self.name)
            and not spelling.is_boilerplate(self.command.file.path)
            and bool(pinned or not self._is_defined_anywhere())
        )

    def _removal(self, file: TaskFile) -> tuple[Commit, TaskFile] | None:
        """The commit that took the task out of the file, and the file as it was before."""

        def parsed(text: str) -> TaskFile:
            return parse_tasks(file.runner, file.path, text, self.seen.tree)

        found = last_to_have(
            self.history, file.path, self.name, lambda t: self.name in parsed(t).bodies
        )
        return found and (found[0], parsed(found[1]))

    def _without_task_file(self) -> Finding | None:
        runner, tree = self.invocation.runner, self.seen.tree
        names = TASK_FILES[runner]
        usual_name = "Makefile" if runner == "make" else names[0]
        if self.paths:
            files = [self.tasks.read(runner, path) for path in self.paths]
            if self._is_defined_anywhere() or not self._is_plainly_undefined(files):
                return None
            return self._finding(f"cannot run: no {usual_name} has a {self._task}.")
        if any(map(tree.named, _WRITES_A_MAKEFILE)) or any(map(tree.exists, names)):
            return None
        ended = next((self.history.gone[name] for name in names if name in self.history.gone), None)
        usual = runner in ("npm", "make", "just") and not self.invocation.or_program
        if (
            not (ended or usual)
            or not self._is_plainly_undefined([])
            or tree.is_ignored(usual_name)
        ):
            return None
        cause = f"{usual_name} was deleted in {ended}" if ended else f"there is no {usual_name}"
        return self._finding(f"cannot run: {cause}.", certain=bool(ended))

    @property
    def _task(self) -> str:
        return f"{_NOUNS.get(self.invocation.runner, 'task')} `{self.name}`"

    def _report(
        self, file: TaskFile, ended: Commit | None = None, new: str | None = None
    ) -> Finding:
        task = self._task
        if new:
            problem = f"the {task} in {file.path} was renamed to `{new}` in {ended}."
        elif new := spelling.but_for_hyphens(self.name, file.bodies):
            problem = f"the {task} is spelled `{new}` in {file.path}."
        elif ended:
            problem = f"the {task} was removed from {file.path} in {ended}."
        else:
            close = get_close_matches(self.name, list(file.bodies), n=1, cutoff=0.7)
            problem = f"{file.path} has no {task}." + "".join(f" It has `{n}`." for n in close)
        return self._finding(f"cannot run: {problem}", related=file.path, new=new)

    def _finding(
        self, problem: str, *, related: str = "", new: str | None = None, certain: bool = True
    ) -> Finding:
        file, line, words = self.command.file, self.command.line, self.command.words
        shown = " ".join(words[: words.index(self.name) + 1] if self.name in words else words)
        renamed = {shown: shown.removesuffix(self.name) + new} if new else None
        return Finding(
            kind="DEAD_COMMAND",
            subject=shown,
            severity="error" if certain else "warning",
            message=f"`{shown}` {problem}",
            file=file.path,
            line=line,
            cause=f"{related}:{self.name}",
            related_files=[related] if related else [],
            action=replace_on_line(file.path, file.text, line, renamed) if renamed else None,
            brief=BRIEF,
        )


def _renamed(name: str, before: TaskFile, now: TaskFile) -> str | None:
    """The one new task that has the old one's body."""
    body = before.bodies[name]
    same = [new for new, text in now.bodies.items() if text == body and new not in before.bodies]
    return same[0] if body and len(same) == 1 else None
