"""Three rules hold through any mix of everyday git and triage.

1. No file changes but those that the preview named.
2. The gate is shut while a blocking item's cause is in the files and nobody has declined it.
3. No two different findings share an item.

The oracle reads only the files. Each finding is a unique line, and a move or a copy always makes
a new name, so a name says for ever which file it is.
"""

import itertools
import json
import re
import subprocess
from dataclasses import dataclass, field

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.support.cli import Cli
from tests.support.repo import Repo

BLOCKING = {
    "type": "security",
    "impact": {"confidence": 0.95, "risk_level": "critical"},
    "effort": {"complexity": "trivial"},
}
KINDS = ("edit", "removal", "patch", "delete", "scanned")
ANY = st.integers(0, 11)
GIT_STEPS = ("commit", "copy", "move", "git_move", "remove", "stash", "pop", "switch", "merge")
GIT_STEPS += ("worktree", "revert", "discard", "write")


@dataclass
class Finding:
    """`names` are those of its file. A copy made since the filing may stand in for that."""

    kind: str
    line: str
    path: str
    names: set[str]
    stand_ins: set[str] = field(default_factory=set)
    ids: set[str] = field(default_factory=set)
    declined: bool = False


def pick(choices, number):
    return list(choices)[number % len(choices)]


def contents(tree):
    paths = (path for path in tree.root.rglob("*.py") if ".git" not in path.parts)
    return {path.relative_to(tree.root).as_posix(): path.read_bytes() for path in sorted(paths)}


class Project(RuleBasedStateMachine):
    def __init__(self, folder):
        super().__init__()
        self.serial = itertools.count(100)
        self.here = Repo.create(folder / "main")
        self.trees = [self.here]
        self.names = {}
        self.findings = []
        self.previewed = {}

    @initialize(
        autocrlf=st.booleans(), kinds=st.lists(st.sampled_from(KINDS), min_size=2, max_size=3)
    )
    def begin(self, autocrlf, kinds):
        self.here.git("config", "core.autocrlf", str(autocrlf).lower())
        for folder in ("", "lib/"):
            name = self.new_name(folder)
            self.here.write(name, "".join(f"{name[-6:-3]}: step({n})\n" for n in range(24)))
        self.commit(0)
        for number, kind in enumerate(kinds):
            self.file(kind, number, committed=True)

    # Git, and work by hand

    @rule(steps=st.lists(st.tuples(st.sampled_from(GIT_STEPS), ANY), min_size=1, max_size=3))
    def work(self, steps):
        for name, number in steps:
            if contents(self.here) or name not in ("copy", "move", "git_move", "remove", "write"):
                getattr(self, name)(number)
        self.gate()

    @rule(name=st.sampled_from(GIT_STEPS), number=ANY)
    def work_unwatched(self, name, number):
        if contents(self.here):
            getattr(self, name)(number)

    def git(self, *arguments):
        """Git may refuse, as it would a person."""
        command = ["git", *arguments]
        return not subprocess.run(command, cwd=self.here.root, capture_output=True).returncode

    def new_name(self, folder, like=None):
        name = f"{folder}m{next(self.serial)}.py"
        self.names[name] = self.names[like] if like else set()
        self.names[name].add(name)
        return name

    def commit(self, _):
        self.here.commit()

    def write(self, number):
        name, text = pick(contents(self.here).items(), number)
        self.here.write(name, text + b"more(%d)\n" % next(self.serial))

    def copy(self, number):
        name, text = pick(contents(self.here).items(), number)
        self.here.write(copy := self.new_name(name[: name.rfind("/") + 1]), text)
        for finding in self.findings:
            if name in finding.names or self.names[name] & finding.stand_ins:
                finding.stand_ins.add(copy)

    def move(self, number):
        old = pick(contents(self.here), number)
        new = self.here.root / self.new_name(pick(("", "lib/", "lib/"), number), like=old)
        new.parent.mkdir(exist_ok=True)
        (self.here.root / old).rename(new)

    def git_move(self, number):
        self.move(number)
        self.git("add", "-A")

    def remove(self, number):
        if len(files := contents(self.here)) > 1:
            (self.here.root / pick(files, number)).unlink()

    def stash(self, number):
        self.git("stash", *pick((["-u"], []), number))

    def pop(self, _):
        if not self.git("stash", "pop"):
            self.git("reset", "--hard")

    def discard(self, _):
        self.git("reset", "--hard")

    def branches(self):
        return self.here.git("branch", "--format=%(refname:short)").split()

    def switch(self, number):
        others = [
            name for name in self.branches() if name != self.here.git("branch", "--show-current")
        ]
        self.git("switch", *pick([["-c", f"b{next(self.serial)}"], *([o] for o in others)], number))

    def merge(self, number):
        if not self.git("merge", "--no-edit", pick(self.branches(), number)):
            self.git("merge", "--abort")

    def revert(self, _):
        if not self.git("revert", "--no-edit", "HEAD"):
            self.git("revert", "--abort")

    def worktree(self, _):
        if len(self.trees) == 1:
            self.trees.append(self.here.worktree(self.here.root.with_name("second")))
        self.here = next(tree for tree in self.trees if tree is not self.here)

    @rule(number=ANY, reported=st.booleans())
    def fix_by_hand(self, number, reported):
        finding = pick(self.findings, number)
        for name in self.places(finding):
            if finding.kind == "delete":
                (self.here.root / name).unlink()
            else:
                text = contents(self.here)[name].decode().replace("\r\n", "\n")
                self.here.write(name, text.replace(finding.line, self.fix(finding)))
        self.ingest() if reported else self.listing()

    def fix(self, finding):
        return "" if finding.kind == "removal" else f"is_allowed({finding.line[-5:-2]}, user)\n"

    # Byway

    def byway(self, *arguments, may_change=(), **options):
        before = [contents(tree) for tree in self.trees]
        result = Cli(self.here.root)(*arguments, expect=None, **options)
        assert result.exit_code in (0, 1), result
        for tree, old in zip(self.trees, before, strict=True):
            changed = {name for name, _ in old.items() ^ contents(tree).items()}
            assert changed <= {name for root, name in may_change if root == tree.root}, arguments
        return result

    def note_item(self, finding, identifier):
        others = [other for other in self.findings if other is not finding]
        assert not any(identifier in other.ids for other in others if other.line != finding.line)
        finding.ids.add(identifier)

    @precondition(lambda self: contents(self.here))
    @rule(kind=st.sampled_from(KINDS), number=ANY, committed=st.booleans())
    def file(self, kind, number, committed):
        """Every filing has the same words, so only the action tells two of them apart."""
        path, text = pick(contents(self.here).items(), number)
        line = f"{'eval' if kind == 'scanned' else 'leak'}(secret_{next(self.serial)})\n"
        if kind == "delete":
            self.copy(number)
            path = list(self.names)[-1]
        else:
            lines = text.decode().splitlines(keepends=True)
            lines.insert(2 * number, line)
            self.here.write(path, "".join(lines))
        if committed:
            self.commit(0)
        self.findings.append(finding := Finding(kind, line, path, self.names[path]))
        if kind == "scanned":
            self.ingest()
            return
        action = {"file_path": path, "edits": [{"old": line, "new": self.fix(finding)}]}
        if kind == "patch":
            action = {"patch": f"--- a/{path}\n+++ b/{path}\n@@\n-{line}+{self.fix(finding)}"}
        elif kind == "delete":
            action = {"type": "delete-file", "file_path": path}
        draft = {"title": "Stop a leak", "description": "It is a secret.", "action": action}
        reply = self.byway("--as", "bot", "add", "-", "--json", input=json.dumps(draft | BLOCKING))
        self.note_item(finding, reply.json["suggestion_id"])

    @rule()
    def ingest(self):
        """What a scanner for `eval` reports of these files."""
        found = [
            (name, number, line)
            for name, text in contents(self.here).items()
            for number, line in enumerate(text.decode().splitlines(), 1)
            if line.startswith("eval(")
        ]
        results = [
            {
                "ruleId": "B307",
                "level": "error",
                "message": {"text": f"Use of eval on {line[5:-1]}"},
                "locations": [
                    {
                        "physicalLocation": {
                            "artifactLocation": {"uri": n},
                            "region": {"startLine": at},
                        }
                    }
                ],
            }
            for n, at, line in found
        ]
        run = {"tool": {"driver": {"name": "bandit"}}, "results": results}
        report = json.dumps({"version": "2.1.0", "runs": [run]})
        filed = self.byway("ingest", "-", "--json", input=report).json
        assert len({record["suggestion_id"] for record in filed}) == len(found)
        for (name, _, line), record in zip(found, filed, strict=True):
            for finding in self.findings:
                if finding.line.strip() == line and name in finding.names:
                    self.note_item(finding, record["suggestion_id"])

    @rule()
    def listing(self):
        self.byway("list")

    def an_item(self, number):
        finding = pick(self.findings, number)
        return finding, min(finding.ids, key=lambda name: self.record(name)["created_at"])

    def record(self, identifier):
        return self.byway("show", identifier, "--json").json

    @rule(number=ANY)
    def accept(self, number):
        finding, identifier = self.an_item(number)
        diff = self.byway("show", identifier).stdout
        named = {
            name for name in re.findall(r"(?:lib/)?m\d+\.py", diff) if name in contents(self.here)
        }
        own = finding.names.union(*(self.names[name] for name in finding.stand_ins))
        named &= {finding.path} if finding.kind == "delete" else own
        allowed = {(self.here.root, name) for name in named}
        if not self.byway("accept", identifier, may_change=allowed).exit_code:
            self.previewed[identifier] = named
        self.gate()

    @precondition(lambda self: self.previewed)
    @rule(number=ANY)
    def undo(self, number):
        identifier, named = pick(self.previewed.items(), number)
        self.byway("undo", identifier, may_change={(t.root, n) for t in self.trees for n in named})
        self.gate()

    @precondition(lambda self: sum(not finding.declined for finding in self.findings) > 2)
    @rule(number=ANY)
    def reject(self, number):
        finding, identifier = self.an_item(number)
        finding.declined |= not self.byway("reject", identifier).exit_code

    def places(self, finding):
        """The files here that hold its cause."""
        files = {name: text for name, text in contents(self.here).items() if name in finding.names}
        if finding.kind == "delete":
            return list(files)
        return [name for name, text in files.items() if finding.line.strip().encode() in text]

    def gate(self):
        result = self.byway("gate", "--json")
        holding = {record["suggestion_id"] for record in result.json["blocking"]}
        for finding in self.findings:
            if self.places(finding) and not finding.declined:
                assert result.exit_code == 1 and finding.ids & holding, finding


@pytest.mark.slow
def test_the_three_rules_hold_through_everyday_git(tmp_path_factory):
    # Shrinking replays real git thousands of times. The steps are printed without it.
    limits = settings(max_examples=15, stateful_step_count=15, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Project(tmp_path_factory.mktemp("git")), settings=limits)
