"""The same kind of task, asked for and solved again and again with no pattern for it."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from byway.detectors.finding import Finding
from byway.detectors.git_history import GitHistory
from byway.detectors.mining import guidance
from byway.detectors.mining.evidence import CALL_TOKENS, Evidence, Tally, by_cost, in_at_least
from byway.detectors.mining.known import Known
from byway.detectors.mining.naming import (
    code,
    is_git,
    is_plumbing,
    name_of,
    numbered,
    script,
    usual_spelling,
)
from byway.detectors.observations import Observations
from byway.documents import frontmatter
from byway.transcripts.events import Event, Step
from byway.transcripts.keywords import checksum, content_words

_MOST = 0.75  # of the tasks in a group, for a file, word or command to be part of the routine
_DISTINCTIVE = 0.5  # of all tasks that edit a place, for it to belong to one kind of task
_LEAST_SHARED_WORDS = 0.4
_MOST_TASKS = 2000  # the newest; this bounds memory
# Prompts are kept as checksums. These words and the project's own are what they are matched to.
_TASK_WORDS = (
    "add create write update upgrade bump release publish deploy migrate migration rename remove "
    "fix refactor generate translate translation document endpoint route api command flag option "
    "setting page component screen form field column table model schema test version dependency "
    "provider adapter plugin hook handler job report locale feature database changelog"
)


@dataclass
class Task:
    """One request, with the files that were edited and the commands that passed after it."""

    session: str
    prompt: Event
    files: list[str] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    searches: int = 0  # before the first edit: the cost of not knowing where to go

    @cached_property
    def places(self) -> list[str]:
        folders = [f"{posixpath.dirname(file)}/" for file in self.files]
        return list(dict.fromkeys(self.files + folders))


def _tasks(seen: Observations) -> list[Task]:
    kept: list[Task] = []
    for trail in seen.load(Evidence).trails(shell_history=False):
        task, found = None, []
        for event in trail.events:
            if len(event.keywords) > 1:
                found.append(task := Task(trail.session, event))
            elif task and event.kind in ("search", "list"):
                task.searches += not task.files
            elif task and event.outcome == "ok":
                if event.kind == "edit" and event.target not in task.files:
                    task.files.append(event.target)
                task.steps += [step for step in event.steps if step not in task.steps][:5]
        for task in (task for task in found if task.files):
            task.steps = [it for it in task.steps if not (is_plumbing(it) or is_git(name_of(it)))]
            kept.append(task)
        if len(kept) > _MOST_TASKS:
            kept = sorted(kept, key=lambda task: task.prompt.time)[-_MOST_TASKS:]
    return kept


def detect(seen: Observations) -> Iterator[Finding]:
    return seen.load(Evidence).best(_kinds(seen))


def _kinds(seen: Observations) -> Iterator[Finding | None]:
    tasks = _tasks(seen)
    everywhere = Counter(place for task in tasks for place in task.places)
    by_word: dict[int, list[Task]] = defaultdict(list)
    for task in tasks:
        for word in set(task.prompt.keywords):
            by_word[word].append(task)
    taken: set[int] = set()
    for group in _groups(by_word):
        tally = Tally((task.session, task.prompt.time) for task in group)
        spread = len(tally.sessions) >= _MOST * len(group)  # else it is one task, in many prompts
        if not (
            spread and taken.isdisjoint(map(id, group)) and seen.load(Evidence).is_habit(tally)
        ):
            continue
        words = in_at_least(_MOST * len(group), (task.prompt.keywords for task in group))
        length = sum(len(task.prompt.keywords) for task in group) / len(group)
        places = in_at_least(_MOST * len(group), (task.places for task in group))
        own = [it for it in places if it != "/" and len(group) >= _DISTINCTIVE * everywhere[it]]
        if own and len(words) >= _LEAST_SHARED_WORDS * length:
            taken.update(map(id, group))
            yield _finding(seen, group, tally, words, places)


def _groups(by_word: dict[int, list[Task]]) -> Iterator[list[Task]]:
    """Tasks whose requests share two words, the largest group first."""
    pairs = []
    for word, tasks in by_word.items():
        partners = Counter(
            other for task in tasks for other in task.prompt.keywords if other > word
        )
        pairs += [(-count, word, other) for other, count in partners.items() if count > 1]
    for _, word, other in sorted(pairs):
        yield [task for task in by_word[word] if other in task.prompt.keywords]


def _finding(
    seen: Observations, group: list[Task], tally: Tally, keywords: list[int], places: list[str]
) -> Finding | None:
    files = [place for place in places if not place.endswith("/") and seen.tree.exists(place)]
    covered = {f"{posixpath.dirname(file)}/" for file in files}
    folders = [
        it
        for it in places
        if it.endswith("/") and it not in {*covered, "/"} and seen.tree.exists(it[:-1])
    ]
    commands, searches = _usual_commands(group), sum(task.searches for task in group)
    tally.tokens = searches * CALL_TOKENS
    if len(files + folders) < 2:
        return None  # one place needs no pattern
    words = _words_behind(seen, keywords, files + folders)
    label = " ".join(words) or f"change {posixpath.basename((files + folders)[0].rstrip('/'))}"
    if _has_a_pattern(seen, words, files + folders):
        return None
    lines = [f"Edit {code(file)}." for file in files]
    lines += [f"Add or edit a file in {code(folder)}." for folder in folders]
    body = [
        f"# {label.capitalize()}",
        "## Steps",
        numbered(lines),
    ]
    if commands:
        body += ["## Verify", script(commands)]
    use, evidence = f"Use for this kind of task: {label}.", seen.load(Evidence)
    if not (action := guidance.add_skill(seen, tally, label, use, "\n\n".join(body))):
        return None
    return Finding(
        kind="REPEATED_TASK",
        subject=label,
        title=f'Write a pattern for "{label}"',
        message=f"This kind of task was done {tally.counted()}, with edits to "
        f"{', '.join(map(code, files + folders))}. Agents made {searches} searches before "
        "their first edits. No pattern or skill covers it.",
        evidence=tally.evidence(),
        related_files=[action["file_path"], *files],
        action=action,
        saving=evidence.saving(tally, "task", use),
        cost=evidence.cost_of(use),
        category="optimization",
        confidence=by_cost(searches),
        private=True,
    )


def _words_behind(seen: Observations, keywords: list[int], places: list[str]) -> list[str]:
    texts = [_TASK_WORDS, *places, *(seen.tree.read(place) or "" for place in places)]
    texts += [
        *seen.load(Known).texts.values(),
        seen.load(GitHistory).ask("log", "-300", "--format=%s"),
    ]
    vocabulary = {checksum(word): word for word in reversed(content_words(" ".join(texts)))}
    return [vocabulary[keyword] for keyword in keywords if keyword in vocabulary][:4]


def _has_a_pattern(seen: Observations, words: list[str], places: list[str]) -> bool:
    """One that is named for these words, or a short passage that names all the places."""
    known = seen.load(Known)
    wanted = {checksum(word) for word in words}
    for path, text in known.texts.items():
        titles = [f"{path} {frontmatter.split(text)[0]}"] if "/" in path else []
        titles += [line for line in text.split("\n") if line.startswith("#")]
        if any(len(wanted.intersection(map(checksum, content_words(it)))) > 1 for it in titles):
            return True
    names = [posixpath.basename(place.rstrip("/")) for place in places]
    return known.procedure(names) is not None


def _usual_commands(group: list[Task]) -> list[str]:
    forms: dict[str, Counter[Step]] = defaultdict(Counter)
    for step in (step for task in group for step in task.steps):
        forms[name_of(step)][step] += 1
    names = in_at_least(_MOST * len(group), (map(name_of, task.steps) for task in group))
    return list(filter(None, (usual_spelling(forms[name]) for name in names)))
