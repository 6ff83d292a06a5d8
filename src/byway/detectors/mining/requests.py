"""What the person asks for in session after session, and should have to say only once."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, islice

from byway.core.text import one_line, shorten
from byway.detectors import fixes
from byway.detectors.finding import Finding
from byway.detectors.mining import guidance, wording
from byway.detectors.mining.evidence import Evidence, Tally, by_cost, day_text
from byway.detectors.mining.known import Known, Mention, in_reach
from byway.detectors.mining.logs import log_index
from byway.detectors.mining.naming import is_reckless, numbered
from byway.detectors.mining.skipped import is_enforced
from byway.detectors.observations import Observations
from byway.transcripts.events import Request
from byway.transcripts.prompts import prompts_of
from byway.transcripts.requests import FEWEST_STEPS, Said, checksums, requests_in

_MOST_QUOTES, _MOST_LOGS_OPENED = 4, 8
_SAME_ROUTINE = 0.6  # of the words in either
_COMMON = 0.05  # of sessions; among many, three prompts are loosely alike by chance
_PROMPT_CALLS = 5  # a person's turn ranks as this many of an agent's
_QUOTE = re.compile(r"You typed: “(.+)”")
_AT_THE_END = re.compile(
    r"(?i)\b(?:before|after) (?:\w+ ){0,2}(?:commit|push|finish|chang|modif|edit|pr\b)"
    r"|pre-(?:pr|commit)"
)
_LINES_ABOVE = 8
_LASTING_DAYS = 14
_ANY_STEP_HAS = re.compile(r"(?i)^(?:(?:run|use|do|make|add|update|create|write|an?|the|to) )+")
_IS_A_RULE = re.compile(r"(?i)\b(?:must|should|always|never|required?|every|instead of)\b")
_COMMON_WORDS = frozenset(checksums("test docs lint type version readme"))  # in any context file

Topic = tuple[str, frozenset[int]]  # a sort of request, and the words that all its wordings have


@dataclass
class Repeats:
    tally: Tally
    wordings: list[Request]
    after_edits: int  # how often it came when the agent had already done some work


def _asked(seen: Observations) -> tuple[dict[Request, Tally], Counter[Request]]:
    """Each wording's uses, and how many of them followed an edit."""
    asked: dict[Request, Tally] = defaultdict(Tally)
    after_edits: Counter[Request] = Counter()
    for trail in seen.load(Evidence).trails(shell_history=False):
        edited = False
        for event in trail.events:
            for request in event.requests:
                asked[request].add(trail, event)
                after_edits[request] += edited
            edited = event.kind == "edit" or (edited and event.kind != "prompt")
    return asked, after_edits


def _sort(request: Request) -> str:
    """“Use a table” and “make a table” agree. Writing tests and running them do not."""
    return "chore" if request.sort == "rule" else request.sort


def _is_about(request: Request, topic: Topic) -> bool:
    words, (sort, core) = set(request.words), topic
    if _sort(request) != sort:
        return False
    if sort == "routine":
        return len(words & core) >= _SAME_ROUTINE * len(words | core)
    head = set(request.words[: len(request.words) - request.details])
    return core <= words and bool(head & core) and len(head - core) <= len(core) // 2


def _topics(seen: Observations) -> Iterator[tuple[Topic, Repeats]]:
    """A topic must mostly be all that is asked. “Add a page for X” is a new task each time."""
    (asked, after_edits), evidence = seen.load(_asked), seen.load(Evidence)
    with_word: dict[int, list[Request]] = defaultdict(list)
    for request in asked:
        for word in request.words:
            with_word[word].append(request)
    found: dict[Topic, Repeats] = {}
    for topic in dict.fromkeys(topic for request in asked for topic in _readings(request)):
        near = dict.fromkeys(it for word in topic[1] for it in with_word[word])
        wordings = [it for it in near if _is_about(it, topic)]
        tally = Tally.sum_of(asked[it] for it in wordings)
        plain = Tally.sum_of(asked[it] for it in wordings if _is_plain(it, topic)).sessions
        is_common = len(tally.sessions) >= _COMMON * len(evidence.session_ends)
        is_often = len(tally.sessions) >= evidence.min_sessions
        if is_often and len(plain) >= evidence.min_sessions - is_common:
            repeats = Repeats(tally, wordings, sum(after_edits[it] for it in wordings))
            # A script's prompts come in a burst, and never in answer to the agent's work.
            if repeats.after_edits or len(tally.days) >= evidence.min_days:
                found[topic] = repeats
    taken: set[Request] = set()
    for topic in sorted(found, key=lambda it: (-len(found[it].tally.sessions), -len(it[1]))):
        if taken.isdisjoint(found[topic].wordings):
            taken.update(found[topic].wordings)
            yield topic, found[topic]


def _readings(request: Request) -> Iterator[Topic]:
    """All its words, and all but one: the fullest wording need not be the usual one."""
    yield _sort(request), frozenset(request.words)
    if request.sort in ("rule", "ban") and len(request.words) > 2:
        shorter = combinations(request.words, len(request.words) - 1)
        yield from ((_sort(request), frozenset(words)) for words in shorter)


def _is_plain(request: Request, topic: Topic) -> bool:
    spare = 1 if request.sort in ("rule", "ban") else len(topic[1]) // 2
    return request.sort == "routine" or len(request.words) - len(topic[1]) <= spare


def _subject(topic: Topic) -> str:
    return "-".join([topic[0], *(f"{word:x}" for word in sorted(topic[1]))])


def sightings(seen: Observations, subject: str) -> Tally:
    sort, *words = subject.split("-")
    topic = sort, frozenset(int(word, 16) for word in words)
    return Tally.sum_of(it for asked, it in seen.load(_asked)[0].items() if _is_about(asked, topic))


def detect(seen: Observations) -> Iterator[Finding]:
    evidence, found = seen.load(Evidence), list(_topics(seen))
    routines = [it for it in found if it[0][0] == "routine" and evidence.is_habit(it[1].tally)]
    single = [
        (topic, it)
        for topic, it in found
        if topic[0] != "routine" and not _is_a_step(topic, it.tally, routines)
    ]
    findings = filter(None, (_finding(seen, topic, it) for topic, it in [*single, *routines]))
    by_kind: dict[str, dict[str, Finding]] = defaultdict(dict)
    for finding in findings:  # two ways to ask may come to the same line
        by_kind[finding.kind].setdefault(
            str(finding.action or finding.brief or finding.title), finding
        )
    return (finding for alike in by_kind.values() for finding in evidence.best(alike.values()))


def _is_a_step(topic: Topic, tally: Tally, routines: list[tuple[Topic, Repeats]]) -> bool:
    return any(
        topic[1] <= words and len(tally.sessions - it.tally.sessions) < 2
        for (_, words), it in routines
    )


def _quotes(seen: Observations, topic: Topic, tally: Tally) -> list[Said]:
    """The words are not stored, so they are read from the logs, or from the card made earlier."""
    newest = dict.fromkeys(it for it, _ in sorted(tally.sightings, key=lambda it: -it[1]))
    prompts = [
        prompt
        for session in islice(newest, _MOST_LOGS_OPENED)
        for prompt in prompts_of(seen.load(log_index), session)
    ]
    for card in seen.cards("logs-requests"):
        if not prompts and card.get("snooze_key", "").endswith(f":{_subject(topic)}"):
            prompts = _QUOTE.findall("\n".join(card["rationale"].get("evidence", [])))
    return [it for prompt in prompts for it in requests_in(prompt) if _is_about(it.request, topic)]


def _finding(seen: Observations, topic: Topic, repeats: Repeats) -> Finding | None:
    tally, since, is_check = repeats.tally, 0.0, topic[0] == "check"
    skipped = (set(checksums(it.subject)) for it in seen.findings("logs-skipped"))
    if is_check and any(topic[1] <= words for words in skipped):
        return None  # that card proposes the hook
    if not (quotes := _quotes(seen, topic, tally)):
        return None
    usual = _usual(quotes, topic)
    steps = _usual_steps(usual, quotes) if topic[0] == "routine" else usual.steps
    text, line, mention = ", ".join(steps), "", None
    if topic[0] != "routine":
        line = wording.line_for(seen, text, usual.request.sort, _when(seen, repeats))
        if not (line or wording.IS_STANDING.search(text)):
            return None
        mention = _written(seen, topic, text, line)
    if mention:
        since = seen.load(Known).written_at(mention)
        tally = Tally(it for it in tally.sightings if it[1] > since)
        if len(tally.sessions) < seen.load(Evidence).min_sessions or (
            is_check and is_enforced(seen)
        ):
            return None
        quotes = _quotes(seen, topic, tally)
    texts = Counter(", ".join(it.steps) for it in quotes)
    if any(is_reckless(text) for text in texts if topic[0] != "ban"):
        return None
    card = Finding(
        kind="REPEATED_REQUEST",
        subject=_subject(topic),
        message=f"You asked for this {tally.counted()}, in words such as “{text}”.",
        evidence=[
            *(f"You typed: “{it}”" for it, _ in texts.most_common(_MOST_QUOTES)),
            *tally.evidence(),
        ],
        category="optimization",
        confidence=by_cost(_PROMPT_CALLS * len(tally.sessions)),
        private=True,
    )
    if mention:
        return _as_a_hook(card, text, mention, since)
    if topic[0] == "routine":
        return _as_a_skill(seen, card, steps, tally)
    path = guidance.path(seen, tally)
    title = f"Write down “{text}”, which you asked for in {len(tally.sessions)} sessions"
    card = replace(card, title=title, message=f"{card.message} No context file says it.")
    if not line:
        advice = f"Byway cannot tell its limits, so accepting writes nothing: word it in {path}."
        return replace(card, message=f"{card.message} {advice}")
    return replace(
        card,
        message=f"{card.message} Accepting adds to {path}: {line}",
        related_files=[path],
        action=guidance.add_line(seen, tally, f"- {line}", guidance.WORKFLOW),
    )


def _as_a_hook(card: Finding, text: str, rule: Mention, since: float) -> Finding:
    place, said = f"{rule.path}:{rule.line}", shorten(one_line(rule.text).strip(" -*"), 200)
    return replace(
        card,
        kind="IGNORED_RULE",
        title=f"Enforce “{text}”: {rule.path} says so, yet you have to repeat it",
        message=f"{card.message} Since {day_text(since)}, before all of those, {place} has said: "
        f"“{said}” The rule is not being followed; a hook would enforce it.",
        related_files=[rule.path],
        brief=f"Add a hook, in the way this project shares hooks, that checks the rule at {place} "
        "when the agent stops or commits, and says what is missing. Do not write the rule again.",
    )


def _as_a_skill(
    seen: Observations, card: Finding, steps: tuple[str, ...], tally: Tally
) -> Finding | None:
    if len(steps) < FEWEST_STEPS:
        return None
    gists = [_gist(step) for step in steps if not re.match(r"(?i)do not|don'?t|never", step)]
    name = fixes.slug(" ".join(dict.fromkeys(gists[:3] + gists[-1:]))) or "routine"
    use = f"Use when the user asks for {name}, or for all of this: {', '.join(steps)}."
    body = f"# {name}\n\n## Steps\n\n{numbered(map(wording.sentence, steps))}"
    if not (action := guidance.add_skill(seen, tally, name, use, body)):
        return None
    return replace(
        card,
        kind="REPEATED_ROUTINE",
        title=f"Make a skill of the {len(steps)} steps that you keep typing: {', '.join(steps)}",
        message=f"{card.message} With the skill, asking for `{name}` will do.",
        related_files=[action["file_path"]],
        action=action,
    )


def _gist(step: str) -> str:
    """Its first word that sets it apart from other steps."""
    return fixes.slug(_ANY_STEP_HAS.sub("", step)).partition("-")[0]


def _usual_steps(usual: Said, quotes: list[Said]) -> tuple[str, ...]:
    """Without what was said only now and then, such as a closing “start”."""
    said = Counter(word for it in quotes for word in set(checksums(" ".join(it.steps))))
    return tuple(
        step
        for step in usual.steps
        if max((said[word] for word in checksums(step)), default=len(quotes)) * 2 > len(quotes)
    )


def _usual(quotes: list[Said], topic: Topic) -> Said:
    """The wording that says the topic and nothing else, and can stand on its own."""
    counts = Counter(it.steps for it in quotes)

    def fitness(said: Said) -> tuple[bool, int, bool, int, int]:
        text = ", ".join(said.steps)
        points = wording.POINTS.search(text) or re.search(r"(?i)forg[eo]t|^fix|fail|^\S+$", text)
        spare = len(topic[1] ^ set(said.request.words))
        return bool(wording.CHOICE.search(text)), -spare, not points, counts[said.steps], -len(text)

    return max(quotes, key=fitness)


def _editing_sessions(seen: Observations) -> set[str]:
    trails = seen.load(Evidence).trails(shell_history=False)
    return {it.session for it in trails if any(event.kind == "edit" for event in it.events)}


def _when(seen: Observations, repeats: Repeats) -> wording.Circumstances:
    sessions, days = repeats.tally.sessions, repeats.tally.days or {0}
    return wording.Circumstances(
        is_lasting=max(days) - min(days) >= _LASTING_DAYS,
        is_at_work=len(sessions & seen.load(_editing_sessions)) * 2 > len(sessions),
    )


def _written(seen: Observations, topic: Topic, request: str, line: str) -> Mention | None:
    """A line that asks for the same, and does not just have the word, as a list of files may."""
    checker, lines = wording.checker_in(request), [it for it, _ in seen.load(_lines)]
    for position, mention in enumerate(lines):
        above = lines[max(position - _LINES_ABOVE, 0) : position + 1]
        names_it = checker and re.search(checker[1], mention.text)
        has_it = line and line in mention.text
        if has_it or (names_it and any(_AT_THE_END.search(it.text) for it in above)):
            return mention
    for mention, words in seen.load(_lines):
        if not topic[1] <= words:
            continue
        text = re.sub(r"(?i)[*_`]|\[.\]|\balways ", "", mention.text)
        text = re.sub(r"(?i)^\W*(?:when|if|before|after)[^,]*, ", "", text)
        if any(_is_about(it.request, topic) for it in requests_in(text)):
            return mention
        if topic[1] - _COMMON_WORDS and (_IS_A_RULE.search(mention.text) or any(requests_in(text))):
            return mention
    return None


def _lines(seen: Observations) -> list[tuple[Mention, set[int]]]:
    """Only what every session is given can have been ignored."""
    return [
        (Mention(file.path, number, line), set(checksums(line)))
        for file in in_reach(seen)
        if file.always_loaded
        for number, line in enumerate(file.text.split("\n"), 1)
    ]
