"""A command that fails unless another has been run first."""

from collections import defaultdict
from collections.abc import Iterator

from byway.detectors.finding import Finding
from byway.detectors.mining import guidance, runners
from byway.detectors.mining.chains import SEPARATOR, Chain, Runs, skill_name
from byway.detectors.mining.evidence import Evidence, Tally, by_cost
from byway.detectors.mining.known import Known
from byway.detectors.mining.naming import as_step, code, is_git, is_reckless, name_of, numbered
from byway.detectors.mining.recoveries import recoveries
from byway.detectors.observations import Observations

_NEARLY_ALWAYS = 0.85


def detect(seen: Observations) -> Iterator[Finding]:
    """Where the failure is a habit in itself, the detector of failures has it."""
    evidence = seen.load(Evidence)
    failures: dict[Chain, Tally] = defaultdict(Tally)
    for it in seen.load(recoveries):
        if it.how == "repair" and len(it.remedies) == 1 and not it.edited:
            failures[name_of(it.remedies[0]), name_of(it.failed)].add(it.trail, it.failure)
    return evidence.best(
        _finding(seen, pair, tally)
        for pair, tally in failures.items()
        if len(tally.sessions) > 1
        and not (tally.typed or evidence.is_habit(tally) or any(map(is_git, pair)))
    )


def _in_order(seen: Observations, earlier: str, later: str) -> tuple[Tally, int]:
    """The sessions in which the later command first passed after the earlier, and all of them."""
    ordered, total = Tally(), 0
    for trail in seen.load(Evidence).trails(shell_history=False):
        passed = (it for it in trail.main_thread if it.outcome == "ok")
        names = [name_of(step) for event in passed for step in event.steps]
        if later in names:
            total += 1
            if earlier in names[: names.index(later)]:
                ordered.add(trail, trail.events[-1])
    return ordered, total


def _finding(seen: Observations, pair: Chain, failures: Tally) -> Finding | None:
    (earlier, later), known, forms = pair, seen.load(Known), seen.load(Runs).forms
    ordered, total = _in_order(seen, earlier, later)
    if not seen.load(Evidence).is_habit(ordered) or ordered.count < _NEARLY_ALWAYS * total:
        return None
    if known.procedure(pair) or known.line_with(*pair) or runners.bundling(seen, pair):
        return None
    name, steps = skill_name(pair), numbered(as_step(it, forms[it]) for it in pair if forms[it])
    use = f"Use before running {later}: {earlier} comes first."
    action = guidance.add_skill(seen, ordered, name, use, f"# {name}\n\n## Steps\n\n{steps}")
    if action is None or is_reckless(steps) or not all(forms[it] for it in pair):
        return None
    return Finding(
        kind="COMMAND_ORDER",
        subject=SEPARATOR.join(pair),
        title=f"Write down that {code(earlier)} comes before {code(later)}",
        message=f"{code(later)} failed {failures.counted()} until {code(earlier)} was run. That "
        f"came first in {ordered.count} of the {total} sessions where it passed. No context file "
        "gives the order.",
        evidence=failures.evidence(),
        related_files=[action["file_path"]],
        action=action,
        category="optimization",
        confidence=by_cost(failures.count),
        private=True,
    )
