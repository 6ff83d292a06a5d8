"""Turn a repeated request into a line that says what to do and when.

A prompt takes its occasion and its limits from the moment at which it was typed, and a line has
neither. So every line is a sentence written here, which takes only a name or the object of a
prohibition from the prompt. What fits none of them gets no line.
"""

import re
from typing import NamedTuple

from byway.detectors.mining.evidence import good_runs
from byway.detectors.mining.naming import code, is_plumbing, is_reckless, spelled
from byway.detectors.observations import Observations

POINTS = re.compile(r"(?i)\b(?:it|this|these|that|them|those)\b")
_A = r"(?:(?:an?|the|some|our|your|my|more|new|all|any|missing|relevant|related) )*"
_MAKE = r"(?:add|write|create|make|open|raise|do|use|put|update|include)"
_PR = r"(?:[pm]r|(?:pull|merge) request)s?"
_ABOUT = r"(?: (?:for|to|with|about|so|that|as|on|in|accordingly)\b.*)?"

# Requests whose occasion goes without saying. `{0}` is the pattern's first group.
_USUAL = {
    rf"{_MAKE} {_A}(?:failing )?tests? first|(?:use|follow|do) tdd": (
        "When you add or change behaviour, write a failing test first, and then the code."
    ),
    rf"{_MAKE} {_A}regression tests?{_ABOUT}": (
        "When you fix a bug, add a regression test that fails without the fix."
    ),
    rf"{_MAKE} {_A}(?:unit )?test(?:s| cases?| coverage)?{_ABOUT}": (
        "When you add or change behaviour, add or update its tests in the same change."
    ),
    r"(?:add|record|write|note) .*\b(?:learning|lesson)s? (?:to|in) (\S+\.md)": (
        "When a mistake or a correction teaches you something that later sessions will need, "
        "add it to `{0}` in a line or two."
    ),
    rf"{_MAKE} .*\b(?:draft {_PR}|{_PR} (?:as )?(?:an? |in )?draft){_ABOUT}": (
        "When you are asked to open a pull request, open it as a draft."
    ),
    rf"{_MAKE} {_A}{_PR} (?:against|into|to|targeting) {_A}`?([\w/.-]+)`?(?: branch)?": (
        "When you are asked to open a pull request, open it against `{0}`."
    ),
    r"(?:reply|respond|answer) .*\b(?:comments?|feedback)\b.*": (
        "When you have dealt with a review comment on a pull request, reply to it: say what you "
        "changed, or why you did not."
    ),
    rf"{_MAKE} {_A}(?:feature|separate) branch{_ABOUT}": (
        "If you are on the default branch, create a feature branch before your first edit."
    ),
    rf"{_MAKE} .*\b(meaningful|separate|atomic|logical|small|granular) commits": (
        "When you are asked to commit, split the work into {0} commits, one for each concern."
    ),
    r"use .*\b(ask\w*question)s?(?: tool)?(?: if needed)?": (
        "When you have a question for the user, ask it with the `{0}` tool."
    ),
}
_CHECKERS = {
    r"lint(?:er|ing)?": ("the linter", r"lint|clippy|ruff check|biome check"),
    r"(?:unit )?tests?": ("the tests", r"\b(?:py|vi)?test\b|\bjest\b|\brspec\b"),
    r"format(?:ter|ting)?": ("the formatter", r"fmt\b|\bformat\b"),
    r"type[ -]?check(?:er|s)?|types?": ("the type checker", r"type-?check|\btsc\b|\bmypy\b"),
}
_CHECK = (
    r"(?:check|verify|vet|pre-commit|[\w-]*lint|clippy|ruff|biome|(?:py|vi)?test|jest|rspec"
    r"|(?:go)?fmt|format|type-?check|tsc|mypy)(?:[:-](?:all|check|ci|fix|unit))?"
)
# The whole command, since `git checkout test` and `make test deploy` have the words too.
_ONLY_CHECKS = re.compile(
    r"(?:(?:p?np[mx]|yarn|bunx?|deno|turbo|make|just|mise|task|uv|poetry|python3?|cargo|go|dotnet"
    rf"|mvn|gradle|swift|mix|bundle) (?:run |exec )?)?{_CHECK}(?: {_CHECK}| run)*"
)
_NEWS = re.compile(r"(?i)\b(?:change[ -]?log|release[ _-]?notes?)\b")
_KEPT_UP = re.compile(
    rf"(?i)(?:update|refresh|regenerate|keep|(?:write|add)(?= doc)) {_A}"
    r"(?P<what>\S+\.(?:md|rst)|(?:[\w-]+ ){0,2}"
    r"(?:docs?|documentation|readme|openapi|swagger|spec|translations|diagrams?|roadmap))"
    rf"(?: files?| up to date| updated)?{_ABOUT}"
)
_EVERY_PROJECT_HAS = re.compile(r"(?i)(?:.* )?(?:docs|documentation|readme(?:\.md)?)")
_AT_THE_END = re.compile(
    r"(?i) (?:before (?:you |we )?(?:commit|push|finish)\w*|when (?:\S+ ){0,2}(?:done|finished)"
    r"|after (?:each|every|any) (?:change|edit))$"
)
IS_STANDING = re.compile(
    r"(?i)^(?:always|never) |\b(?:whenever|(?:before|after|on) (?:every|each)|every time) \w"
    r"|\bwhen .*\b(?:done|finished)\b"
)
CHOICE = re.compile(r"(?i)(?:use|prefer) `?([\w-]+)`?,? (?:not|instead of|over) `?([\w-]+)`?")
_IN_PASSING = {
    r"commit messages?": "When you commit",
    rf"{_PR} (?:title|description|body)": "When you open a pull request",
}
# Only a deed is safe to forbid. “Never leave the GPUs idle” and “never commit without pushing”
# are orders. “Do not add any code” suits one task.
_DEED = re.compile(
    r"(?i)(?:us|add|includ|creat|mock|commit+|(?:force.)?push|merg|amend|rebas|squash|deploy)"
    r"(?:e|ing)?(?!.*\b(?:without|unless|until|before|except|but|and|or|only|files?|code|anything)\b)"
    r"(?: [\w`./-]+){1,4}"
)


class Circumstances(NamedTuple):
    is_lasting: bool  # it came over weeks, so it outlived one piece of work
    is_at_work: bool  # its sessions mostly edited files, so no script or question sent it


def sentence(text: str) -> str:
    """An `@` would make the host load the file in every session."""
    text = re.sub(r"(?<!\S)@", "", text).replace("<", "\\<")
    return f"{text[0].upper()}{text[1:]}."


def line_for(seen: Observations, text: str, sort: str, when: Circumstances) -> str:
    """No line has an agent start, spend, publish or delete unasked."""
    text = re.sub(r"(?<!\S)@", "", text.lower() if text.isupper() else text[0].lower() + text[1:])
    text = re.sub(r"(?i) (?:for|to|about|with|regarding) (?:it|this|that)(?: \w+)?$", "", text)
    if sort == "ban":
        return _ban(text, when)
    text = _AT_THE_END.sub("", text.removeprefix("always "))
    for pattern, line in _USUAL.items():
        if found := re.fullmatch(pattern, text, re.I):
            return line.format(*found.groups())
    if POINTS.search(text):
        return ""
    return _check(seen, text) or _upkeep(seen, text, when) or _in_passing(text) or _tool(seen, text)


def _ban(text: str, when: Circumstances) -> str:
    what = re.sub(r"(?i)^(?:never|do not|don'?t|stop|avoid|no more) ", "", text)
    if POINTS.search(text) or not _DEED.fullmatch(what):
        return ""
    if text.startswith("never"):
        return sentence(text)
    if not when.is_at_work:
        return ""
    if text.startswith("do"):
        return sentence(f"Do not {what}, unless you are asked to")
    return sentence(f"Avoid {what}")


def _tool(seen: Observations, text: str) -> str:
    """One program for another. A bare “use X” does not say for what."""
    found = CHOICE.fullmatch(text)
    if found and any(
        it.words[0] == found[1] and not is_plumbing(it) for it in seen.load(good_runs)
    ):
        return f"Where you would run {code(found[2])}, use {code(found[1])} instead."
    return ""


def checker_in(text: str) -> tuple[str, str] | None:
    """What the checker that is asked for is called, and a pattern for its commands."""
    for words, checker in _CHECKERS.items():
        asked = rf"(?:(?:re-?)?run |fix |perform |make sure |ensure )?{_A}(?:failing )?(?:{words})"
        if re.fullmatch(rf"{asked}(?: (?:error|issue|failure|warning|pass|passe)s?)?", text, re.I):
            return checker
    return None


def _check(seen: Observations, text: str) -> str:
    named = re.fullmatch(r"run `?(\w[\w :./-]*)`?", text)
    if checker := checker_in(text):
        what = _usual_command(seen, checker[1]) or checker[0]
    elif named and _is_a_check_that_is_run(seen, named[1]):
        what = code(named[1])
    else:
        return ""
    return f"Before you finish a change, run {what} and fix any failure that you caused."


def _usual_command(seen: Observations, pattern: str) -> str:
    """The commonest that is for the whole project, and so names no file."""
    for step, count in seen.load(good_runs).most_common():
        text = spelled(step)
        is_general = step.words[1:] and not re.search(r"\w[/.]\w|[\"'…]", text)
        name = " ".join(it for it in step.words if not re.fullmatch(r"-.*|[./]+", it))
        is_safe = _ONLY_CHECKS.fullmatch(name) and not is_reckless(text)
        if count > 2 and is_general and is_safe and re.search(pattern, text):
            return code(text)
    return ""


def _is_a_check_that_is_run(seen: Observations, command: str) -> bool:
    is_run = any(step.words[0] == command.split()[0] for step in seen.load(good_runs))
    return is_run and bool(_ONLY_CHECKS.fullmatch(command))


def _upkeep(seen: Observations, text: str, when: Circumstances) -> str:
    if news := _NEWS.search(text):
        if not re.match(rf"(?:{_MAKE}|note|record|mention|.*forg[eo]t|remember) ", text):
            return ""
        where = _file(seen, news[0]) or f"the {news[0].lower()}"
        return (
            f"When you make a change that users would notice, add it to {where} before you finish."
        )
    found = _KEPT_UP.fullmatch(text)
    if found and (when.is_lasting or _EVERY_PROJECT_HAS.fullmatch(found["what"])):
        what = found["what"]
        where = _file(seen, what) or (code(what) if "." in what else f"the {what}")
        return f"If your change leaves {where} out of date, update {where} before you finish."
    return ""


def _file(seen: Observations, name: str) -> str:
    """The document at the root that goes by this name."""
    letters = re.sub(r"\.(?:md|rst)$|[ _-]", "", name.lower())
    at_root = sorted(it for it in seen.tree.files if "/" not in it)
    named = (it for it in at_root if re.sub(r"\.(?:md|rst|txt)$|[_-]", "", it.lower()) == letters)
    return next(map(code, named), "")


def _in_passing(text: str) -> str:
    """What to say in a commit or a pull request. Asking for one says nothing of how."""
    for thing, occasion in _IN_PASSING.items():
        adds = rf"(?:add|include|mention|put|note) [a-z ]+ (?:in|to) {_A}{thing}"
        shapes = rf"(?:write|keep) {_A}{thing} (?:in \w+|short|brief)"
        if re.fullmatch(f"{adds}|{shapes}", text, re.I):
            return sentence(f"{occasion}, {text}")
    return ""
