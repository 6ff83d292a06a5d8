"""Commands that are run together again and again, at the cost of typing or of separate calls."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from itertools import combinations
from math import log, prod

from byway.core.record import Action, Saving
from byway.detectors import fixes
from byway.detectors.finding import Finding
from byway.detectors.mining import guidance, runners
from byway.detectors.mining.evidence import CALL_TOKENS, Evidence, Tally, by_cost
from byway.detectors.mining.known import Known, Mention
from byway.detectors.mining.naming import (
    as_step,
    code,
    is_git,
    is_plumbing,
    is_reckless,
    name_of,
    numbered,
    script,
    usual_spelling,
)
from byway.detectors.mining.recoveries import recoveries
from byway.detectors.observations import Observations
from byway.transcripts.events import Event, Step, Trail

Chain = tuple[str, ...]
SEPARATOR = " && "
_LONGEST = 6
# The share of its rarest step's runs that a chain must account for. Pairs arise by chance more.
_SHARE, _SHARE_OF_A_PAIR = 0.3, 0.6
_MOST_RIVALS = 12  # commands that are run often enough to make a chain by chance
_NEARLY_ALWAYS = 0.85
_HOW_TO_RUN = "Run these in order from the project's root, and stop at the first that fails."


class Runs:
    """Every run of consecutive commands between edits and prompts."""

    def __init__(self, seen: Observations) -> None:
        self.chains: dict[Chain, Tally] = defaultdict(Tally)
        self.on_one_line: Counter[Chain] = Counter()
        self.forms: dict[str, Counter[Step]] = defaultdict(Counter)
        self.counts: Counter[str] = Counter()
        for trail in seen.load(Evidence).trails():
            for run in self._runs(trail):
                self._count(trail, run)

    def _runs(self, trail: Trail) -> Iterator[list[tuple[str, Event]]]:
        run: list[tuple[str, Event]] = []
        recovering = False
        for event in trail.main_thread:
            # What follows an error is its remedy, and starts no chain.
            is_remedy = recovering and bool(event.steps)
            if event.steps or event.kind in ("edit", "prompt"):
                recovering = bool(event.problems)
            # A command that failed without a finding was the wrong one, not a step.
            mistaken = event.outcome == "failed" and not any(it.file for it in event.problems)
            if event.kind in ("edit", "prompt") or mistaken or (is_remedy and not event.steps[1:]):
                yield run
                run = []
                continue
            for step in (step for step in event.steps if not is_plumbing(step)):
                self.forms[name := name_of(step)][step] += 1
                if not run or run[-1][0] != name:
                    run.append((name, event))
        yield run

    def _count(self, trail: Trail, run: list[tuple[str, Event]]) -> None:
        for start, (first, event) in enumerate(run):
            self.counts[first] += 1
            chain: Chain = (first,)
            for name, last in run[start + 1 : start + _LONGEST]:
                if name in chain:
                    break
                chain += (name,)
                if not all(map(is_git, chain)):
                    calls = len({id(it) for _, it in run[start : start + len(chain)]})
                    self.chains[chain].add(trail, event, (calls - 1) * CALL_TOKENS)
                    self.on_one_line[chain] += last is event

    def is_telling(self, chain: Chain) -> bool:
        """Committing after a test is no procedure, unless it is written as one."""
        count, own = self.chains[chain].count, [name for name in chain if not is_git(name)]
        if self.is_one_line(chain) and len(own) < 2:
            own = list(chain)
        rarest = min(self.counts[name] for name in chain)
        often = count >= rarest * (_SHARE if chain[2:] else _SHARE_OF_A_PAIR)
        bound = count == rarest or self.is_one_line(chain)
        return len(own) >= 2 and often and (bound or not self._may_be_chance(chain))

    def _may_be_chance(self, chain: Chain) -> bool:
        """Whether a random order would give some chain this often, by Chernoff's bound."""
        rarest, *others = sorted(self.counts[name] for name in chain)
        share, total = self.chains[chain].count / rarest, self.counts.total()
        chance = prod(count / (total - rarest) for count in others)
        if share <= chance:
            return True
        surprise = share * log(share / chance) + (1 - share) * log((1 - share) / (1 - chance))
        return rarest * surprise < len(chain) * log(min(len(self.counts), _MOST_RIVALS))

    def is_one_line(self, chain: Chain) -> bool:
        return self.on_one_line[chain] * 2 >= self.chains[chain].count

    def is_deliberate(self, chain: Chain) -> bool:
        """Typed as one line, or with steps that are never run apart."""
        count = self.chains[chain].count
        inseparable = chain[2:] and sum(self.counts[name] == count for name in chain) > 1
        return self.on_one_line[chain] == count or bool(inseparable)

    def without_strays(self, chain: Chain, telling: Container[Chain]) -> Chain:
        """What happens to be run next to a one-line chain is no part of it."""
        if self.is_one_line(chain):
            return chain
        spans = combinations(range(len(chain) + 1), 2)
        parts = (chain[start:end] for start, end in spans)
        lines = [part for part in parts if part in telling and self.is_one_line(part)]
        line = max(lines, key=len, default=chain)
        always = self.chains[chain].count >= _NEARLY_ALWAYS * self.chains[line].count
        return chain if always and not all(map(is_git, set(chain) - set(line))) else line

    def commands(self, chain: Chain) -> list[str]:
        """The lines to run, with an empty one for each step that is not the same each time."""
        return [usual_spelling(self.forms[name]) for name in chain]


def chosen_chains(seen: Observations) -> list[tuple[Chain, Tally, Mention | None]]:
    """One chain from each overlapping family: a long documented one, else the most used."""
    runs, known = seen.load(Runs), seen.load(Known)
    evidence = seen.load(Evidence)
    habits = evidence.habits(
        runs.chains,
        also=lambda it: runs.chains[it].typed >= evidence.min_sessions and runs.is_deliberate(it),
    )
    telling = [(chain, tally) for chain, tally in habits if runs.is_telling(chain)]
    telling.sort(key=lambda it: -it[1].count * (len(it[0]) - 1))
    chosen: list[tuple[Chain, Tally, Mention | None]] = []
    while telling:
        first = telling[0][0]
        family = [it for it in telling if _overlap(it[0], first)]
        length = len(_without_git(first))
        documented = [
            (chain, tally, mention)
            for chain, tally in family[:30]
            if len(chain) >= length and (mention := known.procedure(chain))
        ]
        # A procedure that is written on one line is the one that the project means.
        documented.sort(key=lambda it: (it[0][-1] not in it[2].text, -len(it[0])))
        commonest = runs.without_strays(first, dict(family))
        chosen.append(documented[0] if documented else (commonest, runs.chains[commonest], None))
        telling = [it for it in telling if not _overlap(it[0], first + chosen[-1][0])]
    return chosen


def _without_git(chain: Chain) -> Chain:
    """What a document or a task would hold of it: they seldom spell out the commit."""
    own = tuple(name for name in chain if not is_git(name))
    return own if len(own) > 1 else chain


def _overlap(one: Chain, other: Chain) -> bool:
    return any(name in other and not is_git(name) for name in one)


def detect(seen: Observations) -> Iterator[Finding]:
    return seen.load(Evidence).best(_chain(seen, *it) for it in seen.load(chosen_chains))


def _chain(
    seen: Observations, chain: Chain, tally: Tally, documented: Mention | None
) -> Finding | None:
    """A person pays by typing, and an agent by each call after the first."""
    commands, calls = seen.load(Runs).commands(chain), tally.tokens // CALL_TOKENS
    line = SEPARATOR.join(filter(None, commands))
    least = max(seen.load(Evidence).min_sessions, tally.count / 2)  # else it is mostly one call
    is_paid = tally.typed or (all(commands) and calls >= least)
    if not is_paid or is_reckless(line) or runners.bundling(seen, _without_git(chain)):
        return None
    subject, cost = SEPARATOR.join(chain), 0
    message = f"{code(subject)} was run {tally.counted()}."
    saving: Saving | None = None
    if documented:
        is_procedure = chain[2:] or chain[-1] in documented.text  # any list of commands has pairs
        may_bundle = is_procedure and all(commands) and "/" not in documented.path
        if not (task := runners.new_task(seen, chain, commands) if may_bundle else None):
            return None
        title, action = f"Add the task {code(task[0])} for {code(subject)}", task[1]
        message += f" {documented.path}:{documented.line} prescribes it, but no task bundles it."
    else:
        name, use = skill_name(chain), f"Use to run {', then '.join(chain)}."
        if not (skill := _skill(seen, chain, tally, use)):
            return None
        title, action = f"Turn {code(subject)} into a skill", skill
        if tally.typed:
            keys = len(line or subject)
            arithmetic = f"{tally.typed} runs × {keys} characters"
            saving = {"amount": tally.typed * keys, "unit": "keystrokes", "arithmetic": arithmetic}
            cost = len(name)
            message += f" For your own shell, alias {code(name)} to {code(line)}." * all(commands)
        else:
            calls -= tally.count  # loading the skill takes one
            arithmetic = f"{calls} fewer calls × {CALL_TOKENS} tokens"
            saving = {"amount": calls * CALL_TOKENS, "unit": "tokens", "arithmetic": arithmetic}
            cost = seen.load(Evidence).cost_of(use)
    if not tally.typed:
        message += f" That took {calls} more calls than it needed to."
    return Finding(
        kind="COMMAND_CHAIN",
        subject=subject,
        title=title,
        message=message,
        evidence=tally.evidence(),
        related_files=[action["file_path"]],
        action=action,
        saving=saving,
        cost=cost,
        category="optimization",
        confidence=by_cost(calls if not tally.typed else tally.count),
        private=True,
    )


def _skill(seen: Observations, chain: Chain, tally: Tally, use: str) -> Action | None:
    runs, name = seen.load(Runs), skill_name(chain)
    if len(chain) == 2 and all(map(seen.load(Known).line_with, chain)):
        return None
    if _repairs(seen, chain) * 2 > tally.count:
        return None  # a failure and its remedy, which have a card of their own
    if all(commands := runs.commands(chain)):
        steps = script([f"{SEPARATOR.rstrip()}\n".join(commands)])
    else:
        steps = numbered(as_step(it, runs.forms[it]) for it in chain)
    body = f"# {name}\n\n## Steps\n\n{_HOW_TO_RUN}\n\n{steps}"
    return guidance.add_skill(seen, tally, name, use, body)


def _repairs(seen: Observations, chain: Chain) -> int:
    return sum(
        name_of(it.failed) in chain and any(name_of(step) in chain for step in it.remedies)
        for it in seen.load(recoveries)
    )


def skill_name(chain: Chain) -> str:
    lasts = [name.split()[-1].rpartition("/")[2].partition(".")[0] for name in chain]
    return fixes.slug(" ".join(dict.fromkeys(lasts))) or "routine"
