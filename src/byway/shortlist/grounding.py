"""Gathers what a model needs to know about a project."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from byway.core.errors import BywayError, InvalidInput, Refused
from byway.hosts.table import HOSTS
from byway.project.files import MEGABYTE, read_text
from byway.project.git import try_git
from byway.project.options.shortlist import AGENT_MEMORY, BUDGET
from byway.shortlist.envelope import Packed, Source, pack
from byway.shortlist.plans import plan_files
from byway.shortlist.target import Target, by_depth

SMALLEST_BUDGET = 2000
MAX_SOURCE_FILES = 60
RECENT_COMMITS = 200
WEIGHTS = {
    "instructions": 14,
    "plan": 22,
    "declined": 5,
    "decisions": 5,
    "inbox": 5,
    "memory": 6,
    "issue": 8,
    "tree": 7,
    "source": 28,
}
# Judges are many, so they get a digest: what the project wants and what it has ruled out.
JUDGE_WEIGHTS = {"instructions": 4, "plan": 3, "declined": 1, "decisions": 2, "tree": 1}
JUDGE_SHARE = 6

_FRONT_DOOR = re.compile(
    r"readme.*|pyproject\.toml|package\.json|cargo\.toml|go\.mod|makefile|gemfile|pom\.xml", re.I
)
_NOT_SOURCE = re.compile(
    r"(?:^|/)(?:\.[^/]+|(?:licen[cs]e|copying|notice)[^/]*|go\.sum)$|[.-]lock(?:\.\w+)?$|\.min\.\w+$"
    r"|\.(?:map|svg|png|jpe?g|gif|webp|ico|pdf|zip|gz|woff2?|ttf|mp[34]|wav|bin|db|sqlite|snap)$"
    r"|(?:^|/)(?:vendor|node_modules|third[_-]?party|dist|\.decisions)/",
    re.I,
)
_SECONDARY = re.compile(
    r"(?:^|/)(?:\.|tests?/|test_|docs?/)|\.(?:md|txt|json|jsonl|csv|tsv|log)$", re.I
)


@dataclass
class Grounding:
    """`full` goes to the model that proposes, `digest` to each judge."""

    target: Target
    budget: int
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


def ground(target: Target, knowledge: Sequence[Source]) -> Grounding:
    budget = target.project.settings.get(BUDGET)
    if budget < SMALLEST_BUDGET:
        raise InvalidInput(
            f"shortlist.budget_chars is {budget}.", f"Use {SMALLEST_BUDGET} or more."
        )
    written = list(_written_sources(target))
    code, unread = _source_files(target, written)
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
    return Grounding(target, budget, full, digest)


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


def _source_files(target: Target, written: list[Source]) -> tuple[list[Source], list[str]]:
    """The front door first, then code that the plans name or that changes most."""
    words = (word for source in written for word in re.findall(r"[\w/.-]+", source.text))
    mentioned = {word.rstrip("/.-") for word in words}
    log = try_git(
        target.root, "log", f"-{RECENT_COMMITS}", "--format=", "--name-only", "--no-renames"
    )
    changes = Counter((log or "").split("\n"))

    def order(path: str) -> tuple[Any, ...]:
        inner = path.removeprefix(target.scope)
        is_named = inner in mentioned or posixpath.basename(path) in mentioned
        return (
            not _FRONT_DOOR.fullmatch(inner),
            bool(_SECONDARY.search(inner)),
            not is_named,
            -changes[path],
            by_depth(path),
        )

    rest = target.files - {source.name for source in written}
    ranked = sorted(
        (path for path in rest if _is_source(path.removeprefix(target.scope))), key=order
    )
    chosen: list[Source] = []
    for position, path in enumerate(ranked):
        if len(chosen) == MAX_SOURCE_FILES:
            return chosen, ranked[position:]
        if (text := target.read(path) or "").strip():
            chosen.append(Source("source", path, text, numbered=True))
    return chosen, []


def _is_source(path: str) -> bool:
    is_archived = path.endswith(".md") and not plan_files.is_live(path)
    return not is_archived and not _NOT_SOURCE.search(path)
