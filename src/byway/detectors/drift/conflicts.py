"""Context files that contradict each other, and copies that have drifted from their original."""

import re
from collections.abc import Iterator
from itertools import combinations

from byway.core.text import plural
from byway.detectors.drift import spelling, versions
from byway.detectors.drift.package_claims import WELL_KNOWN, Claim, own_files, version_claims
from byway.detectors.drift.shown_commands import Command, commands
from byway.detectors.finding import Finding
from byway.detectors.git_history import GitHistory
from byway.detectors.manifests import Manifests
from byway.detectors.observations import Observations
from byway.documents.context_files import ContextFile

BRIEF = (
    "Agents get different instructions depending on which of these files they read. Find out from "
    "the manifests and lock files which statement is right, and correct the other."
)
_LOCK_FILES = {
    "npm": ("package-lock.json",),
    "pnpm": ("pnpm-lock.yaml",),
    "yarn": ("yarn.lock",),
    "bun": ("bun.lock", "bun.lockb"),
}
_RUNTIMES = "python node go rust java ruby php typescript postgres postgresql mysql redis"
_FAMILIAR = " ".join([_RUNTIMES, *WELL_KNOWN.values()]).split()
_HOST_WORDS = re.compile(r"claude(?: code)?|codex|gemini(?: cli)?|agents|copilot|cursor", re.I)
_GENERATED_FROM = re.compile(r"^#.*\(auto-generated\W+edit (\S+?\.md)\)", re.M)
_SAME_SHARE = 0.9


def detect(seen: Observations) -> Iterator[Finding]:
    files = own_files(seen)
    if len(files) > 1:
        yield from _version_conflicts(seen)
        yield from _manager_conflicts(seen)
        yield from _diverged_copies(seen, files)
        yield from _outdated_generated_copies(files)


def _version_conflicts(seen: Observations) -> Iterator[Finding]:
    stated: dict[tuple[str, str], dict[str, list[Claim]]] = {}
    for claim in seen.load(version_claims):
        by_file = stated.setdefault((claim.file.scope, claim.package), {})
        by_file.setdefault(claim.file.path, []).append(claim)
    for (_, package), by_file in stated.items():
        if len(by_file) < 2:
            continue
        declared = seen.load(Manifests).packages.get(package, [])
        if not declared and package not in _FAMILIAR:
            continue
        blamed = set()
        for ones, others in combinations(by_file.values(), 2):
            if any(_compatible(one, other) for one in ones for other in others):
                continue
            # The one that the manifests bear out is not the one to change.
            right, wrong = sorted(
                (ones[0], others[0]),
                key=lambda c: (
                    not any(versions.fits(c.version, c.or_later, d.allows) for d in declared)
                ),
            )
            if wrong.file.path not in blamed:
                blamed.add(wrong.file.path)
                yield Finding(
                    kind="CROSS_FILE_CONFLICT",
                    subject=package,
                    severity="error",
                    message=f"It says {wrong}, but {right.file.path}:{right.line} says {right}.",
                    file=wrong.file.path,
                    line=wrong.line,
                    related_files=[right.file.path],
                    brief=BRIEF,
                )


def _compatible(one: Claim, other: Claim) -> bool:
    if versions.agree(one.version, other.version):
        return True
    lower, higher = sorted((one, other), key=lambda claim: claim.version)
    return lower.or_later and not higher.or_later


def _manager_conflicts(seen: Observations) -> Iterator[Finding]:
    used: dict[str, dict[str, Command]] = {}
    for command in seen.load(commands):
        if command.file.kind != "skill" and _uses_a_manager(command):
            used.setdefault(command.file.path, {}).setdefault(command.words[0], command)
    blamed = set()
    for ones, others in combinations(used.values(), 2):
        pair = next(iter(ones.values())), next(iter(others.values()))
        if pair[0].file.scope != pair[1].file.scope or ones.keys() & others.keys():
            continue
        right, wrong = sorted(pair, key=lambda command: not _has_lock_file(seen, command))
        if wrong.file.path not in blamed and not _has_lock_file(seen, wrong):
            blamed.add(wrong.file.path)
            yield Finding(
                kind="CROSS_FILE_CONFLICT",
                subject="package manager",
                severity="warning",
                message=f"It uses {wrong.words[0]}, but {right.file.path}:{right.line} "
                f"uses {right.words[0]}.",
                file=wrong.file.path,
                line=wrong.line,
                related_files=[right.file.path],
                brief=BRIEF,
            )


def _uses_a_manager(command: Command) -> bool:
    """Installing the project or running its scripts; not installing some tool."""
    words, wording = command.words, command.wording
    if words[0] not in _LOCK_FILES or len(words) < 2 or command.folders or words[1][0] == "-":
        return False
    if words[1] in ("install", "i", "add", "ci"):
        wanted = len(words) == 2
    else:
        wanted = words[1] in ("run", "test", "start", "build", "dev", "lint")
    absent = wording.says_absent or wording.forbids or wording.gives_example
    return wanted and not absent and not spelling.is_boilerplate(command.file.path)


def _has_lock_file(seen: Observations, command: Command) -> bool:
    return any(map(seen.tree.named, _LOCK_FILES[command.words[0]]))


def _diverged_copies(seen: Observations, files: list[ContextFile]) -> Iterator[Finding]:
    instructions = [file for file in files if file.kind == "instructions"]
    for one, other in combinations(instructions, 2):
        if one.scope != other.scope or one.host == other.host:
            continue
        ours, theirs = _lines(one.own_text), _lines(other.own_text)
        different = len(ours ^ theirs)
        if different and len(ours & theirs) >= max(5, _SAME_SHARE * min(len(ours), len(theirs))):
            left_behind = (pair for pair in [(one, other), (other, one)] if _was_copy(seen, *pair))
            were_copies = next(left_behind, None)
            older, newer = were_copies or (other, one)
            yield Finding(
                kind="TOOL_CONFIG_DRIFT",
                title=f"Bring {older.path} back in line with {newer.path}",
                subject=newer.path,
                severity="warning" if were_copies else "info",
                message=f"It {'was' if were_copies else 'is nearly'} a copy of {newer.path}, "
                f"but they differ by {plural(different, 'line')}.",
                file=older.path,
                related_files=[newer.path],
                brief="Bring the two files back in line. Better, keep the text in one of them and "
                "make the other a symbolic link to it or an `@` import of it.",
            )


def _lines(text: str) -> set[str]:
    return {line.strip() for line in _HOST_WORDS.sub("", text).split("\n")[3:] if line.strip()}


def _was_copy(seen: Observations, older: ContextFile, newer: ContextFile) -> bool:
    """Whether `older` is just what `newer` used to be."""
    earlier = seen.load(GitHistory).versions(newer.path)
    lines = _lines(older.text)
    return any(_lines(text) == lines for _, text in earlier)


def _outdated_generated_copies(files: list[ContextFile]) -> Iterator[Finding]:
    for file in files:
        heading = _GENERATED_FROM.search(file.text) if file.text != file.own_text else None
        source = next((other for other in files if heading and other.path == heading[1]), None)
        if heading is None or source is None:
            continue
        body = source.header.body.split("\n")
        if missing := [line for line in body if line.strip() and line.strip() not in file.text]:
            count = plural(len(missing), "line")
            yield Finding(
                kind="TOOL_CONFIG_OUT_OF_SYNC",
                title=f"Generate {file.path} again",
                subject=source.path,
                severity="warning",
                message=f"This generated copy lacks {count} of {source.path}.",
                file=file.path,
                line=file.text.count("\n", 0, heading.start()) + 1,
                related_files=[source.path],
                brief="Generate the copy again with the tool that made it; do not edit it by hand.",
            )
