"""Where one session stands, read from its log when a brief is wanted. None of it is stored."""

import contextlib
import os
import re

from byway.hosts.transcript import Call, Listener, Place, Result, TaskState
from byway.transcripts import shell
from byway.transcripts.checkouts import Checkouts, absolute
from byway.transcripts.problems import diagnose
from byway.transcripts.sources import opening, reader_of

# Of a longer log only the two ends are read, so a brief takes the same time for any session.
_HEAD = 2 * 1024 * 1024
_TAIL = 8 * 1024 * 1024
_SUBSTANTIAL_WORDS = 4
_CHECK = re.compile(
    r"(?:\b|py|vi)test|\b(?:lint|check|build|vet|clippy|tsc|mypy|ruff|eslint|jest|rspec|tox|verify"
    r"|typecheck|ci)\b"
)
_NOT_A_CHECK = ("git", "gh", "rm", "mv", "cp", "mkdir", "touch", "chmod", "cd", "curl")
_PLAN = re.compile(r"(?i)(?:^|/)(?:plans?/[^/]+|[^/]*plan[^/]*)\.md$")


class Recap(Listener):
    """`files` runs from the oldest use to the newest; true means edited."""

    def __init__(self, checkouts: Checkouts, place: Place) -> None:
        self.place = place
        self.prompts: list[str] = []
        self.files: dict[str, bool] = {}
        self.tasks: dict[str, tuple[str, TaskState]] = {}
        self.plan = ""
        self.check = ""
        self.check_failed = False
        self.check_reason = ""
        self.searches = 0
        self._any_prompt = ""
        self._checkouts = checkouts
        self._calls: dict[str, list[Call]] = {}

    @property
    def goal(self) -> str:
        return self.prompts[0] if self.prompts else self._any_prompt

    @property
    def open_tasks(self) -> list[str]:
        return [subject for subject, state in self.tasks.values() if state == "open" and subject]

    def prompt(self, prompt_id: str, text: str) -> None:
        text = text[:2000]
        self._any_prompt = self._any_prompt or text
        substantial = len(text.split()) >= _SUBSTANTIAL_WORDS or len(text) > 40
        if substantial and text not in self.prompts:
            self.prompts = [*self.prompts[:1], *self.prompts[1:][-1:], text]

    def task_list(self, tasks: list[tuple[str, TaskState]]) -> None:
        if not self.place.agent:
            self.tasks = {f"item {number}": task for number, task in enumerate(tasks)}

    def task(self, task_id: str, subject: str, state: TaskState) -> None:
        self.tasks[task_id] = (subject or self.tasks.get(task_id, ("", state))[0], state)

    def call(self, call_id: str, call: Call) -> None:
        if self.place.agent and call.kind != "edit":
            return
        if call.kind != "shell":
            self._calls[call_id] = [call]
            return
        steps = shell.split(call.targets[0])
        calls = [look for step in steps if (look := shell.as_call(step.words))]
        if checks := [" ".join(step.words) for step in steps if _is_check(step.words)]:
            calls.append(Call("shell", [" && ".join(checks)]))
        self._calls[call_id] = calls

    def result(self, call_id: str, result: Result) -> None:
        for call in self._calls.pop(call_id, ()):
            if call.kind == "shell":
                self._checked(call.targets[0], result)
            elif call.kind in ("search", "list"):
                self.searches += 1
            elif call.kind in ("read", "edit") and not result.failed:
                for target in call.targets:
                    self._touched(target, call)

    def _checked(self, command: str, result: Result) -> None:
        self.check = command
        self.check_failed, problems = diagnose(result.text(), result.failed)
        self.check_reason = problems[0].sample if problems else ""

    def _touched(self, target: str, call: Call) -> None:
        self._checkouts.enter(self.place.cwd)
        folder = absolute(call.scope, self.place.cwd)
        path = self._checkouts.relative(target, folder)
        if _PLAN.search(absolute(target, folder)):
            self.plan = path or target
        elif path:
            self.files[path] = self.files.pop(path, False) or call.kind == "edit"


def _is_check(words: tuple[str, ...]) -> bool:
    if words[0] in _NOT_A_CHECK or shell.only_looks(words):
        return False
    return any(_CHECK.search(word) for word in words[:4] if word != shell.OMITTED)


def recap(path: str, root: str) -> Recap:
    """An empty recap if there is no such log: hosts can be told to keep none."""
    place = Place(cwd=root)
    found = Recap(Checkouts(root, [absolute(root, "")], foreign=True), place)
    with contextlib.suppress(OSError):
        is_file = os.path.isfile(path)  # A session in a database is not.
        if (is_file or not os.path.exists(path)) and (start := opening(path)):
            reader = reader_of(start.host)(place, found)
            tail = os.path.getsize(path) - _TAIL if is_file else 0
            for offset, stop in [(0, _HEAD), (tail, 0)] if tail > _HEAD else [(0, 0)]:
                for line, end in reader.rows(path, offset):
                    with contextlib.suppress(ValueError):
                        reader.feed(line)
                    if stop and end > stop:
                        break
    return found
