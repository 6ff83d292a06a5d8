"""Packages and versions that context files state and the manifests do not bear out."""

import posixpath
import re
import sys
from collections.abc import Iterator
from functools import partial
from itertools import groupby, islice

from byway.detectors.drift import versions
from byway.detectors.drift.mention_age import last_to_have
from byway.detectors.drift.package_claims import WELL_KNOWN, Claim, listed_packages, version_claims
from byway.detectors.drift.unread_files import MOST_IN_A_FILE, stopped, unreadable
from byway.detectors.drift.workspaces import workspace_findings
from byway.detectors.finding import Finding
from byway.detectors.git_history import Commit, GitHistory
from byway.detectors.manifests import Declared, Manifests, canonical, read_manifest
from byway.detectors.observations import Observations

BRIEF = (
    "Each line below disagrees with the project's manifests. The manifests are the truth: correct "
    "the line, and any advice near it that only holds for the old package or version."
)
_TOOLS = "npm pnpm yarn bun deno uv pip pipx poetry git gh make just docker curl jq bash go cargo"
_LOCK_FILES = ("uv.lock", "poetry.lock", "pdm.lock", "yarn.lock")


def detect(seen: Observations) -> Iterator[Finding]:
    if not seen.context_files or not (manifests := seen.load(Manifests)).paths:
        return
    yield from _wrong_versions(seen.load(version_claims), manifests)
    yield from workspace_findings(seen)
    unknown = (claim for claim in listed_packages(seen) if not _is_declared(claim, manifests))
    in_the_way: set[str] = set()
    for path, claims in groupby(unknown, lambda claim: claim.file.path):
        for claim in islice(claims, MOST_IN_A_FILE):  # each costs a search of the code
            if finding := _undeclared(seen, claim):
                broken = [file for file in manifests.broken if _is_beside(file, claim)]
                in_the_way.update(broken)
                if not broken:
                    yield finding
        if next(claims, None):
            yield stopped(path, "undeclared names")
    yield from (unreadable(file, "packages") for file in sorted(in_the_way))


def _is_beside(manifest: str, claim: Claim) -> bool:
    return posixpath.dirname(manifest) in (claim.file.scope, "")


def _wrong_versions(claims: list[Claim], manifests: Manifests) -> Iterator[Finding]:
    wrong = [(claim, found) for claim in claims if (found := _contradicting(claim, manifests))]
    # A file that also gives the right version is comparing versions.
    right = {(c.file.path, c.package) for c in claims if not _contradicting(c, manifests)}
    for claim, declared in wrong:
        if (claim.file.path, claim.package) not in right:
            yield Finding(
                kind="VERSION_MISMATCH",
                subject=str(claim),
                severity="warning",
                message=f"It says {claim}, but {declared.file} has `{declared.allows}`.",
                file=claim.file.path,
                line=claim.line,
                related_files=[declared.file],
                brief=BRIEF,
            )


def _contradicting(claim: Claim, manifests: Manifests) -> Declared | None:
    """A declaration that rules the claim out, provided that no other allows it."""
    everywhere = manifests.packages.get(claim.package, [])
    inside = [declared for declared in everywhere if declared.file.startswith(claim.file.scope)]
    verdicts = {
        declared: versions.fits(claim.version, claim.or_later, declared.allows)
        for declared in inside or everywhere
    }
    against = [declared for declared, verdict in verdicts.items() if verdict is False]
    if any(verdicts.values()):
        return None
    return min(against, key=lambda declared: declared.file.count("/"), default=None)


def _is_declared(claim: Claim, manifests: Manifests) -> bool:
    """`Prisma` is declared by `@prisma/client`, and `psycopg` by `psycopg2-binary`."""
    squeezed = re.sub("[^a-z0-9]", "", claim.package.removesuffix("-js"))
    return claim.package in ("python", "node", *sys.stdlib_module_names) or any(
        squeezed in re.sub("[^a-z0-9]", "", package) for package in manifests.packages
    )


def _undeclared(seen: Observations, claim: Claim) -> Finding | None:
    manifests = seen.load(Manifests)
    known = any(claim.package in WELL_KNOWN[name].split() for name in manifests.ecosystems)
    spelled_as_package = re.fullmatch(r"(?:@[\w-]+/)?[a-z][a-z0-9-]+", claim.name)
    if not known and (" " in claim.name or seen.tree.named(claim.name.rpartition("/")[2])):
        return None
    removal = _removal(seen, claim)
    if not (removal or known or spelled_as_package) or _is_used_otherwise(
        seen, claim, known or bool(removal)
    ):
        return None
    cause = f"it was removed from {removal[0]} in {removal[1]}" if removal else "no manifest has it"
    return Finding(
        kind="DEPENDENCY_MISSING",
        subject=claim.name,
        severity="warning",
        message=f"`{claim.name}` is listed as a dependency, but {cause}.",
        file=claim.file.path,
        line=claim.line,
        brief=BRIEF,
    )


def _removal(seen: Observations, claim: Claim) -> tuple[str, Commit] | None:
    def declares(path: str, text: str) -> bool:
        manifest = read_manifest(path, text)
        return bool(manifest and claim.package in (canonical(d.name) for d in manifest.declared))

    history, word = seen.load(GitHistory), claim.package.split("-")[0]
    for path in seen.load(Manifests).paths:
        if _is_beside(path, claim) and (
            found := last_to_have(history, path, word, partial(declares, path))
        ):
            return path, found[0]
    return None


def _is_used_otherwise(seen: Observations, claim: Claim, is_package: bool) -> bool:
    """It may come in through another package, or be a tool or a service rather than a package."""
    word = re.compile(rf"(?<![\w-]){re.escape(claim.package)}(?![\w-])", re.I)
    locks = [path for name in _LOCK_FILES for path in seen.tree.named(name)]
    if is_package:
        return any(word.search(seen.tree.read(path) or "") for path in locks)
    if claim.package in _TOOLS.split() or not seen.project.in_git:
        return True
    return seen.load(GitHistory).is_named_in_code(claim.name)
