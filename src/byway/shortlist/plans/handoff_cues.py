"""Sentences that hand work to a person, told apart from those that only describe such work."""

import re
from collections.abc import Iterator

from byway.core.text import one_line
from byway.shortlist.plans import plan_files
from byway.shortlist.plans.plan_files import Section

_VERBS = (
    r"(?:re-?)?(?:run|confirm|verify|check|test|review|approve|install|restart|deploy|sign|rotate)"
)
_REQUEST = re.compile(
    rf"\bplease,? (?:\w+ly )?{_VERBS}\b"
    r"|(?:^|[,:;—] |\b(?:then|now) )run \S.{0,100} next(?=[.,;:!]|$| [(—]| to )",
    re.I,
)
_ASSIGNMENT = re.compile(
    r"(?:^|^\w[\w ]{0,24}: |^(?:then|next|now|finally),? "
    r"|^(?:before|after|once|when)\b[^,]{0,80}, )"
    r"(?:the )?operator(?: (?:must|should|needs to|has to|to) \w+"
    rf"| (?:then |manually )?(?:{_VERBS}s|verifies)\b"
    rf"|: +{_VERBS}\b| action(?: required| needed)?:)",
    re.I,
)
_HABIT = re.compile(
    r"\b(?:always|never|whenever|every|each time|usually|typically|used to|(?:must|should) not)\b"
    r"|^(?:if|when)\b(?! (?:ready|done|you))"
    r"|\bbefore (?:you )?(?:commit|push|submit|opening|sending)",
    re.I,
)
_NARRATIVE = re.compile(
    r"\b(?:context|background|overview|summary|motivation|design|decisions?|architecture|risks?"
    r"|history|changelog|glossary|terms|conventions?|scope|impact|components|strategy|appendix"
    r"|lessons|retrospective|acceptance|done when|rationale|gotchas|contributing)\b"
    r"|\b(?:what|how) (?:this|it)\b",
    re.I,
)
_DESCRIPTIVE_LABELS = ("done when", "problem", "produces", "depends on", "flags", "type", "accept")
_MARKED_DONE = re.compile(r"\b(?:DONE|PASSED|COMPLETED?)\b|^\W*(?i:done|completed)\W*[:(]")
_QUOTED = re.compile(r"`[^`]*`|\"[^\"]*\"|“[^“”]*”|~~.*?~~")
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|\Z)", re.S)
MAX_PARAGRAPH = 10_000  # the patterns above take quadratic time


def is_narrative(section: Section) -> bool:
    """Whether a section explains things. A document's title does not decide that."""
    return any(
        outer.level > 1
        and not outer.title.lower().startswith("step")
        and _NARRATIVE.search(outer.title)
        for outer in section.lineage()
    )


def find(section: Section, lines: list[str]) -> Iterator[tuple[int, str, str]]:
    """The line, sentence and paragraph of each cue. A paragraph counts once."""
    # In a step for an agent, or in an explanation, only a direct request is a hand-off.
    is_step = any(
        "type" in outer.fields or "done when" in outer.fields for outer in section.lineage()
    )
    requests_only = is_step or is_narrative(section)
    for block in section.blocks:
        label = plan_files.label_of(block.text)
        is_nested = not label or lines[block.line - 1].startswith((" ", "\t"))
        inherited = plan_files.label_of(block.lead) if is_nested else ""
        if label.startswith(_DESCRIPTIVE_LABELS) or inherited.startswith(_DESCRIPTIVE_LABELS):
            continue
        if plan_files.is_ended_title(block.text) or _MARKED_DONE.search(block.text):
            continue
        if cue := _first_cue(block.text[:MAX_PARAGRAPH], requests_only):
            offset, sentence = cue
            yield block.line + block.text.count("\n", 0, offset), one_line(sentence), block.text


def _first_cue(text: str, requests_only: bool) -> tuple[int, str] | None:
    # Same length, so that positions in the masked text hold for the real one.
    masked = _QUOTED.sub(lambda quote: "x" * len(quote[0]), text)
    for sentence in _SENTENCE.finditer(masked):
        plain = one_line(re.sub(r"[*_]|^\[ \]", "", sentence[0]))
        if plan_files.label_of(sentence[0]).startswith(_DESCRIPTIVE_LABELS):
            return None
        if _HABIT.search(plain):
            continue
        if _REQUEST.search(plain) or (not requests_only and _ASSIGNMENT.search(plain)):
            return sentence.start(), text[sentence.start() : sentence.end()].removeprefix("[ ] ")
    return None
