"""Errors that come back in session after session, with what put them right."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import filterfalse

from byway.detectors import fixes
from byway.detectors.finding import Finding
from byway.detectors.mining import guidance
from byway.detectors.mining.evidence import (
    Evidence,
    Tally,
    by_cost,
    commonest,
    good_runs,
    in_at_least,
)
from byway.detectors.mining.known import Known
from byway.detectors.mining.naming import (
    code,
    is_git,
    is_reckless,
    is_runnable,
    is_test_file,
    is_web_call,
    name_of,
    script,
    spelled,
)
from byway.detectors.mining.recoveries import Recovery, recoveries
from byway.detectors.observations import Observations
from byway.transcripts.events import Step
from byway.transcripts.shell import OMITTED

_BETWEEN = " -> "
_MOSTLY = 0.6
# These come of half-written code, whatever the project.
_ANY_BUG = re.compile(r"(?:Type|Attribute|Index|Reference|UnboundLocal|ZeroDivision)Error")
_SELDOM = 0.5  # successes for each failure; a pipe can make a failure look like one


def sightings(seen: Observations, subject: str) -> Tally:
    """Every failure with this error, put right or not."""
    name, _, key = subject.partition(_BETWEEN)
    tally = Tally()
    for trail in seen.load(Evidence).trails(shell_history=False):
        for event in trail.main_thread:
            erred = any(problem.key.startswith(key) for problem in event.problems)
            erred |= not key and event.outcome == "failed"
            names = (it for step in event.steps for it in (name_of(step), step.words[0]))
            if erred and (not name or name in names):
                tally.add(trail, event)
    return tally


def detect(seen: Observations) -> Iterator[Finding]:
    evidence = seen.load(Evidence)
    groups: dict[tuple[str, str], list[Recovery]] = defaultdict(list)
    tallies: dict[tuple[str, str], Tally] = defaultdict(Tally)
    for it in seen.load(recoveries):
        name = name_of(it.failed)
        # Conflicts and rejected pushes are part of using git, and nothing to write down.
        if it.how != "flag" and not (is_git(name) and it.how == "repair"):
            if it.how == "replacement":
                key = (_program(it.failed) if _lacks_its_program(it) else name, it.problem.key)
            else:
                key = ("", it.problem.key) if it.problem.key else (name, "")
            groups[key].append(it)
            tallies[key].add(it.trail, it.failure, it.tokens)
    return evidence.best(
        (_correction if all(key) else _debug_pattern)(seen, _BETWEEN.join(key), groups[key], tally)
        for key, tally in evidence.habits(tallies)
    )


def _program(step: Step) -> str:
    return step.words[0]


def _lacks_its_program(it: Recovery) -> bool:
    """Such as `python` for `python3`: the arguments have no part in that."""
    missing = _program(it.failed) in it.problem.sample and "not found" in it.problem.sample
    return missing and it.failed.words[1:] == it.working.words[1:]


def _correction(
    seen: Observations, subject: str, group: list[Recovery], tally: Tally
) -> Finding | None:
    same_name = name_of(group[0].failed) == commonest(Counter(name_of(it.working) for it in group))
    describe = spelled if same_name else _program if _lacks_its_program(group[0]) else name_of
    pairs = Counter((describe(it.failed), describe(it.working)) for it in group)
    (wrong, right), count = pairs.most_common(1)[0]
    known = seen.load(Known)
    if count < 2 or known.line_with(wrong, right) or OMITTED in right or is_reckless(right):
        return None
    if _successes(seen, wrong) > _SELDOM * tally.count:
        return None  # it fails for reasons of the moment, so the command is not the mistake
    if is_git(wrong) and not (same_name or is_web_call(wrong)):
        return None
    error = group[-1].problem.sample
    line = f"- Use {code(right)}, not {code(wrong)}, which fails with {code(error[:80])}."
    line += " `N` stands for an id." * bool(re.search(r"/N\b", right))
    message = f"{code(wrong)} failed with {code(error)} {tally.counted()}. {code(right)} worked."
    path, title, brief = guidance.path(seen, tally), f"Tell agents that {code(wrong)} fails", ""
    if told := known.line_with(right):
        message += f" {told.path}:{told.line} gives the right command, but not the wrong one."
        if known.line_with(wrong) is None and told.path == path:
            title = f"{path} gives {code(right)}, but agents do not follow it"
            brief = (
                "Reword the existing line so that it names the mistake. Do not add a second one."
            )
    return Finding(
        kind="COMMAND_CORRECTION",
        subject=subject,
        title=title,
        message=message,
        evidence=tally.evidence(),
        related_files=[path],
        action=None if brief else guidance.add_line(seen, tally, line, guidance.COMMANDS),
        brief=brief,
        category="optimization",
        confidence=by_cost(tally.count),
        private=True,
    )


def _successes(seen: Observations, command: str) -> int:
    runs = seen.load(good_runs).items()
    return sum(n for it, n in runs if command in (name_of(it), spelled(it), _program(it)))


def _debug_pattern(
    seen: Observations, subject: str, group: list[Recovery], tally: Tally
) -> Finding | None:
    """Only what at least half of the repairs had in common is written down."""
    half = max(len(group) / 2, 2)
    # What is run between an edit and the next try is part of the work, and no remedy.
    by_session = {
        n if tally.typed else it.trail.session: it.remedies
        for n, it in enumerate(group)
        if not it.edited
    }
    runnable = (filter(is_runnable, it) for it in by_session.values())
    shared = in_at_least(half if tally.typed else max(len(tally.sessions) / 2, 2), runnable)
    steps = {name_of(step): step for step in shared[:4] if not is_reckless(spelled(step))}
    remedies = list(steps)
    files = in_at_least(half, (filterfalse(is_test_file, it.edited) for it in group))[:4]
    problem, known, evidence = group[-1].problem, seen.load(Known), seen.load(Evidence)
    failed = commonest(Counter(it.failed for it in group))
    failing = name_of(failed)
    command = spelled(failed) if is_runnable(failed) else failing
    phrase = _phrase(problem.key) or failing
    if tally.typed:  # among a person's commands, any two come next to each other now and then
        remedies = [it for it in remedies if tally.count >= _MOSTLY * _successes(seen, it)]
    name = fixes.slug("fix " + " ".join(phrase.split()[:6]))
    # With no error to add, a list that has both commands says as much as the skill would.
    listed = known.line_with(phrase) if problem.key else known.procedure([failing, *remedies])
    told = listed or (
        remedies and (known.procedure([*remedies, failing]) or known.line_with(*remedies, failing))
    )
    if told or not (remedies or files):
        return None if told else _warning(seen, subject, group, tally)
    error = f" with {code(problem.sample)}" if problem.sample else ""
    cure = [f"Run:\n\n{script([spelled(steps[it]) for it in remedies])}"] if remedies else []
    cure += [f"The fix was in {', '.join(map(code, files))}."] if files else []
    body = [f"# {name}", "## Context", f"{code(command)} fails{error}."]
    body += ["## Steps", *cure, *["## Verify", script([command])] * is_runnable(failed)]
    use = f"Use when {'a command' if error else code(failing)} fails{error}."
    if not (action := guidance.add_skill(seen, tally, name, use, "\n\n".join(body))):
        return None
    helped = " and ".join([*map(code, remedies), *(f"editing {code(file)}" for file in files)])
    happened = f"failed{error} {tally.counted()}, and passed after {helped}."
    if tally.typed:
        happened = f"was run again right after {helped} {tally.counted()}, so it may have failed."
    return Finding(
        kind="REPEATED_ERROR",
        subject=subject,
        title=f"Write down the fix for {code(phrase)}",
        message=f"{code(command)} {happened}",
        evidence=tally.evidence(),
        related_files=[action["file_path"], *files],
        action=action,
        saving=None if tally.typed else evidence.saving(tally, "repair", use),
        cost=evidence.cost_of(use),
        category="optimization",
        confidence=by_cost(tally.count),
        private=True,
    )


def _warning(
    seen: Observations, subject: str, group: list[Recovery], tally: Tally
) -> Finding | None:
    """One error, put right in another file each time. A skill would load only after it was made."""
    evidence, problem = seen.load(Evidence), group[-1].problem
    in_source = all(it.edited and not is_test_file(it.edited[0]) for it in group)
    is_often = evidence.is_worth_a_line(len(tally.sessions))
    if not (in_source and is_often) or _ANY_BUG.match(problem.key):
        return None
    error = code(re.sub(r"^\d+:\d+ +(?:error +)?", "", problem.sample))
    line = f"- Before you finish an edit, check that it will not give this error: {error}"
    return Finding(
        kind="REPEATED_ERROR",
        subject=subject,
        title=f"Warn agents about {error}",
        message=f"Commands failed with this error {tally.counted()}, and passed after an edit.",
        evidence=tally.evidence(),
        related_files=[guidance.path(seen, tally)],
        action=guidance.add_line(seen, tally, line, guidance.STYLE),
        saving=evidence.saving(tally, "repair", line),
        cost=evidence.cost_of(line),
        category="optimization",
        confidence=by_cost(tally.count),
        private=True,
    )


def _phrase(key: str) -> str:
    """The longest part of an error that is the same each time."""
    phrase = max(key.split("…"), key=len).strip(" :")
    return phrase.strip(" :'\"") if phrase.count("'") % 2 or phrase.count('"') % 2 else phrase
