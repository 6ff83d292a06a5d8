"""Errors that come back in session after session, with what put them right."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import filterfalse

from byway.detectors import fixes
from byway.detectors.finding import Finding
from byway.detectors.mining import complaints, guidance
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
    usual_spelling,
)
from byway.detectors.mining.recoveries import Recovery, recoveries
from byway.detectors.observations import Observations
from byway.transcripts.events import Problem, Step
from byway.transcripts.shell import OMITTED

_BETWEEN = " -> "
_MOSTLY, _NEARLY_ALL, _OTHERWISE = 0.6, 0.75, 0.2
# These come of half-written code, whatever the project.
_ANY_BUG = re.compile(r"(?:Type|Attribute|Index|Reference|UnboundLocal|ZeroDivision)Error")
_STATES_A_RULE = re.compile(r"^\d+:\d+ |\b(?:must|should|missing|required|not allowed|exceeds)\b")
_TIDIES = re.compile(r"lint|fmt\b|\bformat\b|prettier|\bruff\b|\bbiome\b|\bblack\b")
_CHECKS = re.compile(r"\b(?:(?:py|vi)?test|jest|vet|tsc|mypy|type-?check)$")
_PLACED = "…:… "  # how the key of a checker's finding begins
_SELDOM = 0.5  # successes for each failure; a pipe can make a failure look like one


def sightings(seen: Observations, subject: str) -> Tally:
    """Every failure with this error, put right or not."""
    name, _, key = subject.partition(_BETWEEN)
    tally = Tally()
    for trail in seen.load(Evidence).trails(shell_history=False):
        for event in trail.main_thread:
            erred = any(_key(problem).startswith(key) for problem in event.problems)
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
                key = ("", _key(it.problem)) if it.problem.key else (name, "")
            groups[key].append(it)
            tallies[key].add(it.trail, it.failure, it.tokens)
    return evidence.best(
        (_correction if all(key) else _debug_pattern)(seen, _BETWEEN.join(key), groups[key], tally)
        for key, tally in evidence.habits(tallies)
    )


def _key(problem: Problem) -> str:
    """One rule of a checker is one error, whichever word it quotes."""
    is_placed = problem.key.startswith(_PLACED)
    return _PLACED + complaints.shape(problem.sample) if is_placed else problem.key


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
    failing, command = _failing(group)
    runnable = ((step for step in it if _may_cure(step, failing)) for it in by_session.values())
    least = half if tally.typed else max(len(tally.sessions) / 2, seen.load(Evidence).min_sessions)
    shared = in_at_least(least, runnable)
    steps = {name_of(step): step for step in shared[:4] if not is_reckless(spelled(step))}
    remedies = list(steps)
    files = _always_edited(seen, group)
    problem, known, evidence = group[-1].problem, seen.load(Known), seen.load(Evidence)
    if not (failing or problem.key):
        return None
    phrase = _phrase(problem.key) or failing
    if tally.typed:  # among a person's commands, any two come next to each other now and then
        remedies = [it for it in remedies if tally.count >= _MOSTLY * _successes(seen, it)]
    name = fixes.slug("fix " + " ".join(phrase.split()[:6]))
    # With no error to add, a list that has both commands says as much as the skill would.
    steps_named = [*remedies, *filter(None, [failing])]
    listed = known.line_with(phrase) if problem.key else known.procedure([failing, *remedies])
    told = listed or (remedies and (known.procedure(steps_named) or known.line_with(*steps_named)))
    if told or not (remedies or files):
        return None if told else _warning(seen, subject, group, tally)
    error = f" with {code(problem.sample)}" if problem.sample else ""
    cure = [f"Run:\n\n{script([spelled(steps[it]) for it in remedies])}"] if remedies else []
    cure += [f"The fix was in {', '.join(map(code, files))}."] if files else []
    culprit = code(command or failing) if failing else "A command"
    verify = script([command]) if command else "Run the command that failed again."
    body = [f"# {name}", "## Context", f"{culprit} fails{error}."]
    body += ["## Steps", *cure, "## Verify", verify]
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
        message=f"{culprit} {happened}",
        evidence=tally.evidence(),
        related_files=[action["file_path"], *files],
        action=action,
        saving=None if tally.typed else evidence.saving(tally, "repair", use),
        cost=evidence.cost_of(use),
        category="optimization",
        confidence=by_cost(tally.count),
        private=True,
    )


def _may_cure(step: Step, failing: str) -> bool:
    """Checks are run between any two tries. Only a formatter cures anything, and only a linter."""
    name = name_of(step)
    if _TIDIES.search(name):
        return is_runnable(step) and bool(_TIDIES.search(failing) or "check" in failing)
    return is_runnable(step) and not _CHECKS.search(name)


def _failing(group: list[Recovery]) -> tuple[str, str]:
    """The command's name if that is sure, and its spelling if that is mostly the same."""
    alone = Counter(it.failed for it in group if not it.failure.steps[1:])
    if not alone:
        return "", ""
    name = commonest(Counter(map(name_of, alone.elements())))
    command = usual_spelling(alone)
    return name, command if alone[commonest(alone)] > 1 else ""


def _always_edited(seen: Observations, group: list[Recovery]) -> list[str]:
    """The files that held the cure. One that most sessions edit anyway tells nothing."""
    problem, sessions = group[-1].problem, {it.trail.session for it in group}
    if _ANY_BUG.match(problem.key) or problem.key.startswith(_PLACED):
        return []
    edited = (filterfalse(is_test_file, it.edited) for it in group)
    trails = seen.load(Evidence).trails()
    others = [
        {event.target for event in trail.events if event.kind == "edit"}
        for trail in trails
        if trail.session not in sessions
    ]
    usual = in_at_least(max(_OTHERWISE * len(others), 2), others)
    return [it for it in in_at_least(_NEARLY_ALL * len(group), edited) if it not in usual][:4]


def _warning(
    seen: Observations, subject: str, group: list[Recovery], tally: Tally
) -> Finding | None:
    """One error, put right in another file each time. A skill would load only after it was made."""
    evidence, problem = seen.load(Evidence), group[-1].problem
    in_source = sum(bool(it.edited and not is_test_file(it.edited[0])) for it in group)
    usual = complaints.in_general(Counter(it.problem.sample for it in group))
    is_a_rule = _STATES_A_RULE.search(problem.sample) and not _ANY_BUG.match(problem.key)
    if in_source < _NEARLY_ALL * len(group) or not (usual and is_a_rule):
        return None
    error = code(usual[0])
    if seen.load(Known).line_with(_phrase(usual[0])):
        return None
    line = f"- The checks reject this, so avoid it as you write: {error}"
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
