"""Gathers what a model needs to know about a project."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from byway.core.errors import BywayError, InvalidInput, Refused
from byway.hosts.table import HOSTS
from byway.project.files import MEGABYTE, read_text
from byway.project.options.shortlist import AGENT_MEMORY, BUDGET
from byway.shortlist.central_files import central_files
from byway.shortlist.envelope import Packed, Source, pack
from byway.shortlist.focus import Focus
from byway.shortlist.target import Target, by_depth

SMALLEST_BUDGET = 2000
WEIGHTS = {
    "purpose": 7,
    "instructions": 14,
    "plan": 20,
    "design": 12,
    "declined": 5,
    "decisions": 5,
    "inbox": 5,
    "memory": 6,
    "issue": 8,
    "tree": 5,
    "source": 45,
    "other": 1,
}
# Judges are many, so they get a digest: what the project is for, wants and has ruled out.
JUDGE_WEIGHTS = {
    "purpose": 3,
    "instructions": 4,
    "plan": 3,
    "design": 3,
    "declined": 1,
    "decisions": 2,
    "tree": 1,
}
JUDGE_SHARE = 6


@dataclass
class Grounding:
    """`full` goes to the model that proposes, `digest` to each judge. `files` are whole."""

    target: Target
    focus: Focus
    budget: int
    files: list[Source]
    full: Packed
    digest: Packed

    def report(self, packed: Packed) -> dict[str, Any]:
        return {
            "budget_chars": self.budget,
            "chars": len(packed.text),
            "open_issues": len(self.target.issues),
            "sent": packed.sent,
            "shortened": packed.shortened,
            "omitted": packed.omitted,
        }


def budget_of(target: Target) -> int:
    budget = target.project.settings.get(BUDGET)
    if budget < SMALLEST_BUDGET:
        raise InvalidInput(
            f"shortlist.budget_chars is {budget}.", f"Use {SMALLEST_BUDGET} or more."
        )
    return budget


def ground(target: Target, knowledge: Sequence[Source], focus: Focus) -> Grounding:
    budget = budget_of(target)
    written = list(_written_sources(target))
    code, unread = central_files(target, focus, written)
    if not (written or code or target.issues):
        raise Refused(
            f"There is nothing to ground a shortlist in: {target.root / target.scope} has no "
            "instruction file, plan, open issue or readable source.",
            "Name another project, or add a README or a plan that says what this one is for.",
        )
    tree = Source("tree", "file tree", "\n".join(sorted(target.files, key=by_depth)))
    sources = [*written, *knowledge, *_agent_memory(target), tree, *code]
    sources += [Source("issue", f"#{number}", one.text) for number, one in target.issues.items()]
    full = pack(sources, WEIGHTS, budget)
    full.omitted += unread
    digest = pack(sources, JUDGE_WEIGHTS, budget // JUDGE_SHARE)
    if not target.context_files:
        target.warnings.append(
            "No instruction file (CLAUDE.md, AGENTS.md) was found, so ideas may not suit this "
            "project's conventions. Ignored files are not read."
        )
    if not target.plans:
        target.warnings.append(
            "No plan was found, so ideas may not suit where this project is heading."
        )
    return Grounding(target, focus, budget, code, full, digest)


def _written_sources(target: Target) -> Iterator[Source]:
    for file in target.context_files:
        kind = "memory" if file.kind == "scaffold" else "instructions"
        yield Source(kind, file.path, file.text, numbered=True)
    for path, text in target.plans.items():
        yield Source("plan", path, text, numbered=True)
    for path, text in target.notes.items():
        yield Source("memory", path, text, numbered=True)


def _agent_memory(target: Target) -> Iterator[Source]:
    if not target.project.settings.get(AGENT_MEMORY):
        return
    for host in HOSTS:
        for path in sorted(host.memory_files(target.project.environ, target.first_checkout)):
            try:
                yield Source(
                    "memory", f"{host.title} memory: {path.name}", read_text(path, MEGABYTE)
                )
            except BywayError as error:
                target.warnings.append(f"A note was not read. {error.cause}")
