"""A checklist that the context prescribes before each commit, and that sessions skip."""

import re
from collections.abc import Iterator

from byway.detectors.finding import Finding
from byway.detectors.git_history import GitHistory
from byway.detectors.mining import runners
from byway.detectors.mining.chains import SEPARATOR, Chain, chosen_chains
from byway.detectors.mining.evidence import Evidence, Tally, by_cost, day_text
from byway.detectors.mining.known import Known, Mention
from byway.detectors.mining.naming import code, name_of
from byway.detectors.observations import Observations

_BEFORE_COMMIT = re.compile(r"(?i)before (?:\w+ )?commit|pre-commit")
_LINES_ABOVE = 12
_OFTEN = 0.25
_HOOK_FILES = (
    ".pre-commit-config.yaml",
    "lefthook.yml",
    "lefthook.yaml",
    ".lefthook.yml",
    ".husky/pre-commit",
    ".githooks/pre-commit",
)


def detect(seen: Observations) -> Iterator[Finding]:
    evidence = seen.load(Evidence)
    for chain, _, mention in seen.load(chosen_chains):
        if mention is None or not _is_for_commits(seen, mention) or is_enforced(seen):
            continue
        since = seen.load(Known).written_at(mention)
        skips, commits = _skips(seen, chain, since)
        if evidence.is_habit(skips) and skips.count >= _OFTEN * commits:
            steps, task = code(SEPARATOR.join(chain)), runners.bundling(seen, chain)
            yield Finding(
                kind="SKIPPED_CHECKS",
                subject=SEPARATOR.join(chain),
                title=f"{skips.count} of {commits} commits skipped the checks in {mention.path}",
                message=f"{mention.path}:{mention.line} asks for {steps} before a commit. Since "
                f"{day_text(since)}, {skips.counted('commit')} followed code edits without all of "
                f"them, out of {commits}. The rule exists but is not followed; a hook would help.",
                evidence=skips.evidence(),
                related_files=[mention.path],
                brief=f"Add a pre-commit hook, in the way this project shares hooks, that runs "
                f"{code(task.name) if task else steps} and stops the commit if that fails.",
                category="optimization",
                confidence=by_cost(skips.count),
                private=True,
            )


def sightings(seen: Observations, subject: str) -> Tally:
    return _skips(seen, tuple(subject.split(SEPARATOR)), 0)[0]


def _is_for_commits(seen: Observations, mention: Mention) -> bool:
    lines = seen.load(Known).texts[mention.path].split("\n")[: mention.line]
    return any(map(_BEFORE_COMMIT.search, lines[-_LINES_ABOVE:]))


def is_enforced(seen: Observations) -> bool:
    installed = seen.load(GitHistory).ask("rev-parse", "--git-path", "hooks/pre-commit").strip()
    return any(map(seen.tree.exists, _HOOK_FILES)) or (seen.root / installed).is_file()


def _skips(seen: Observations, chain: Chain, since: float) -> tuple[Tally, int]:
    """Commits that followed code edits without every step, and how many commits there were."""
    skips, commits = Tally(), 0
    task = runners.bundling(seen, chain)
    for trail in seen.load(Evidence).trails():
        edited, ran = False, set[str]()
        for event in trail.main_thread:
            edited |= event.kind == "edit" and not event.target.endswith((".md", ".txt"))
            for name in map(name_of, event.steps):
                ran.update(chain if task and name.endswith(task.name) else [name])
                if name == "git commit" and event.outcome == "ok":
                    if edited and event.time > since:
                        commits += 1
                        if not ran.issuperset(chain):
                            skips.add(trail, event)
                    edited, ran = False, set()
    return skips, commits
