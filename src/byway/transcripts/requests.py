"""Find the requests in a prompt that could be standing ones, in a form in which repeats match."""

import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from byway.core.keywords import keywords, stem
from byway.core.secrets import REDACTED, redact
from byway.core.text import one_line
from byway.transcripts.events import Request, Sort

_LONGEST_PROMPT, _MOST_LINES = 600, 10  # more than that is a plan or something pasted
_MOST_WORDS = 16
FEWEST_STEPS = 3
_MOST_OF_IT = 0.7  # a routine's steps must be nearly all that its prompt says

_PASTED = re.compile(r"```.*?(?:```|\Z)|^\s*[>❯$#|⎿].*?$|<(\w[\w-]*)[^>]*>.*?</\1>", re.S | re.M)
_PLAN = re.compile(r"(?i)\s*(?:#|(?:please )?implement (?:the following|this) plan)")
_FIELD = re.compile(r"(?m)^[\w ]{1,40}: \S*/\S+$")  # several make a form, which a program filled in
_HEADS_A_LIST = re.compile(r"(?m)^.*:(?=[\s\\]*\n\s*(?:[-*•]|\d+[.)]) )")
_SENTENCE = re.compile(r"(?<=[.?!;])\s+|\n| - ")
_JOINT = re.compile(r"(,? (?:and then|and|then|but|\+|&|->) |, )", re.I)
_LEAD_IN = re.compile(
    r"(?:(?:[-*•]|\d+[.)]|o?k(?:ay)?|y(?:es|eah|ep)|no(?=,)|great|good|nice|cool|thanks|now|so|and"
    r"|then|also|just|again|finally|first|please|pls|let'?s|go ahead and|i think|i told you to"
    r"|(?:can|could|would|will) (?:you|we|u)|(?:you|we) (?:should|must|(?:still )?(?:need|have) to)"
    r"|i(?:'d| would)? (?:want|like|need) you to|(?:make|be) sure (?:to|you|we)|remember(?: to)?"
    r"|\w+(?=:)|(?:do not|don'?t) forget to|you forgot to"
    r"|we(?= (?:use|always|never|don'?t|prefer)))[,:]? +)*",
    re.I,
)
_TRAILER = re.compile(r"(?i)(?:[ ,]+(?:please|pls|thanks|too|as well|again|now|for me))*\W*$")
_DETAIL = re.compile(
    r"(?i) (?:that|which|for|to|with|so|because|if|when|before|after|about|as|in|on|from|once"
    r"|not|instead|rather|without)\b"
)
_BAN = re.compile(
    r"(?i)(?:never|do not|don'?t|stop(?= \w+ing)|avoid|no more) "
    r"(?!(?:forget|need|think|know|mind|worry|have|want|we|you|they)\b)"
)
_FORGOTTEN = re.compile(r"(?i)(?:(?:do not|don'?t) forget|you forgot|remember) (?=the |an? )")
_FOR_NOW = re.compile(
    r"(?i)\b(?:yet|for now|this time|here|there|above|below|anymore|instead$|that$|one$)"
)
_SPELLINGS = [
    (re.compile(pattern), word)
    for pattern, word in {
        r"\b(?:pull|merge) requests?\b|\b[pm]rs?\b": "pr",
        r"\bchange[ -]log": "changelog",
        r"\brelease[ -]notes?": "releasenotes",
        r"\bdoc(?:s|umentation)?\b": "docs",
        r"\blint(?:ers?|ing)\b": "lint",
        r"\brespond\b|\banswer\b": "reply",
        r"\bunit tests?\b|\btest cases?\b": "test",
        r"\.md\b|['’]\w+": "",
    }.items()
]

_VERBS: dict[str, Sort] = {
    **dict.fromkeys(
        "add write update bump document note record mention include put make do create open raise "
        "mark reply respond answer remove sign regenerate refresh translate "
        "ensure log file".split(),
        "chore",
    ),
    **dict.fromkeys("run rerun re-run fix perform lint format typecheck".split(), "check"),
    **dict.fromkeys("always use prefer keep follow".split(), "rule"),
}
# What is done when asked for, and only then. These count as steps of a routine.
_ON_DEMAND = frozenset(
    "commit push pull merge rebase squash tag release publish deploy build test check review "
    "verify restart start stop install delete close switch checkout fetch read compare summarize "
    "summarise list resolve address wait watch generate upload copy send post clean sync".split()
)
# Words that any request may have. Verbs among them differ from one wording to the next.
_LIGHT = frozenset(
    map(
        stem,
        """add write update bump note record mention include put make create open raise mark run
        rerun re perform ensure fix always use prefer keep follow never don dont stop avoid
        forget forgot
        remember refresh regenerate please pls me my ok okay sure entry line section file change
        recent latest accordingly rather necessary properly directly error issue warning failing
        failure any everything thing work repo project way good right number""".split(),
    )
)
# A request made of these alone steers the work in hand.
_STEERING = frozenset(
    map(
        stem,
        """commit push pull pr branch main master origin merge conflict git github gh worktree plan
        task todo list step next option phase bug problem comment review finding suggestion rest
        code summary description message look check continue go ahead try proceed implement
        implementation both two three worry know think care see understand like mind sense
        anything ticket agent subagent worker team skill command remove ci build""".split(),
    )
)
_CHECKS = frozenset(map(stem, "lint test format formatting type typecheck e2e".split()))


class Said(NamedTuple):
    """A request in the person's words. Only a routine has more than one step."""

    request: Request
    steps: tuple[str, ...]


def checksums(text: str) -> list[int]:
    return [_checksum(word) for word in _words(text)]


def requests_in(prompt: str) -> Iterator[Said]:
    if len(prompt) > _LONGEST_PROMPT or prompt.count("\n") > _MOST_LINES or _PLAN.match(prompt):
        return
    if len(_FIELD.findall(prompt)) > 1:
        return
    steps = list(orders_in(redact(_PASTED.sub("", prompt))))
    for step in steps:
        if request := _request(step):
            yield Said(request, (step,))
    words = _words(" ".join(steps))
    is_whole = len(words) >= _MOST_OF_IT * len(_words(prompt))
    if len(steps) >= FEWEST_STEPS and is_whole and len(set(words) - _STEERING) > 1:
        headings = [it for line in _HEADS_A_LIST.findall(prompt) for it in [*orders_in(line)][-1:]]
        listed = tuple(step for step in steps if step not in headings)
        yield Said(Request("routine", tuple(map(_checksum, words))), listed)


def orders_in(text: str) -> Iterator[str]:
    """Each clause that tells someone to do something, without the politeness around it."""
    for sentence in _SENTENCE.split(text.replace("’", "'")):
        clauses: list[str] = []
        parts = ["", *_JOINT.split(one_line(sentence).strip())]
        for joint, part in zip(parts[::2], parts[1::2], strict=True):
            bare = part if _FORGOTTEN.match(part) else _LEAD_IN.sub("", part, count=1)
            if _sort_of(bare) or bare.partition(" ")[0].lower().rstrip(".!?") in _ON_DEMAND:
                clauses.append(bare)
            elif clauses:
                clauses[-1] += joint + part
            elif re.match(r"(?i)if |when |why |how |what |i ", bare):
                break  # what follows hangs on it
        for clause in clauses:
            if len(clause.split()) <= _MOST_WORDS and REDACTED not in clause and "//" not in clause:
                ending = _TRAILER.search(clause)
                assert ending
                yield clause[: ending.start()] + "".join(re.findall(r"^[`\"')]+", ending[0]))


def _sort_of(clause: str) -> Sort | None:
    if _BAN.match(clause):
        return "ban"
    if re.match(r"(?i)do (?:we|you|i|they|these|those|it)\b", clause):
        return None
    return "chore" if _FORGOTTEN.match(clause) else _VERBS.get(clause.partition(" ")[0].lower())


def _request(clause: str) -> Request | None:
    sort, words = _sort_of(clause), _words(clause)
    # Prohibiting a step of git's is a rule, though asking for it is not.
    is_rule = (sort == "ban" and len(words) > 1) or clause.lower().startswith(("always", "never"))
    if not sort or not words or _FOR_NOW.search(clause):
        return None
    if _STEERING.issuperset(words) and not is_rule:
        return None
    if clause.lower().startswith("fix") and _CHECKS.isdisjoint(words):
        return None  # a bug, which is another each time
    head = _words(_DETAIL.split(clause, 1)[0])
    if _STEERING.issuperset(head):
        return Request(sort, tuple(map(_checksum, words)))
    details = [word for word in words[len(head) :] if word not in _STEERING or sort == "ban"]
    return Request(sort, tuple(map(_checksum, head + details)), len(details))


def _words(text: str) -> list[str]:
    text = text.lower().removeprefix("log ")
    for pattern, word in _SPELLINGS:
        text = pattern.sub(word, text)
    return [word for word in keywords(text) if word not in _LIGHT]


def _checksum(word: str) -> int:
    return zlib.crc32(word.encode(errors="replace"))
