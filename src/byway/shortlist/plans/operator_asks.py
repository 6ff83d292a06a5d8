"""Finds the work that a plan leaves to a person, without a model."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from byway.core.text import one_line
from byway.shortlist.plans import handoff_cues, plan_files
from byway.shortlist.plans.plan_files import Plan, Section

MAX_STEPS = 500

_PERSON = r"(?:operator|wait|manual|human)\b(?![- ]?(?:facing|free|readable))"
_OPERATOR_TYPE = re.compile(rf"(?:^|\bthen |\+ ?|→ ?){_PERSON}", re.I)
_LIST_OF_TYPES = re.compile(r"^\w+ ?(?:\\?\||/|,| or ) ?(?:code|operator|wait)\b|^[<{]", re.I)
_OPERATOR_TITLE = re.compile(r"\((?:operator|manual)\b[^)]*\)|[:—–] +operator\b(?!-)", re.I)
_MANUAL_BLOCK = re.compile(
    r"[\W\d]*(?:(?:pending|open|remaining|outstanding|deferred) )?"
    r"(?:(?:manual|operator|human)[ /]+(?:uat|steps?|tasks|actions?|check(?:s|list)|verification"
    r"|test(?:s|ing)|qa|pre-?flight|hand-?offs?|to-?dos?|asks)\b|uat(?: checklist| items)?$)",
    re.I,
)
_UAT_WORDS = re.compile(
    r"\b(?:uat|manual(?:ly)?|operator|by hand|verify|confirm|check|smoke|walk-?through)\b", re.I
)
_CHECK_TABLE = re.compile(r"^[ \t]*\|.*\bexpected\b", re.I | re.M)
_ILLUSTRATION = re.compile(
    r"^[\W\d]*(?:an? |worked )?(?:example|template|sample)s?(?:$|:| step| plan| block| of)"
    r"|^[\W\d]*(?:the )?(?:step|plan|block|uat) (?:format|syntax|template)\b"
    r"|^[\W\d]*how to write\b|: *<[\w ]+>$|\bM<\w+>",
    re.I,
)
_TEST_SUMMARY = re.compile(r"test(?:ing)? (?:strategy|plan)", re.I)
_ITEM = re.compile(r" ?(?:[-*+]|\d+[.)]) +(?:\[(?P<tick>[ xX])\] +|(?=\**M\d))(?P<text>.+)")
_NOTHING = re.compile(r"\W*(?:none|nothing|n/a|no )", re.I)
_WORD = re.compile(r"\w+(?:[.-]\w+)*")


@dataclass
class Ask:
    """One unit of a person's work. `text` is its title, `detail` all that the plan says of it.

    For an issue, `file` is its number, as in `#7`, and `line` is 0.
    """

    file: str
    line: int
    text: str
    detail: str
    identities: set[str] = field(default_factory=set, repr=False)

    @property
    def anchor(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


def find_asks(
    documents: Iterable[tuple[str, str]],
    issues: Iterable[tuple[str, str]] = (),
    warn: Callable[[str], None] = lambda _: None,
) -> list[Ask]:
    """The open asks in these (path, text) and (`#7`, text) pairs, each listed once."""
    asks: list[Ask] = []
    seen: set[str] = set()
    earlier: set[str] = set()
    for path, text in documents:
        for ask in sorted(_asks_in(path, text, earlier, warn), key=lambda ask: ask.line):
            identities = ask.identities | {one_line(ask.detail).casefold()}
            if not identities & seen:
                asks.append(ask)
            seen |= identities
    for name, text in issues:
        if name in earlier:  # It tracks a step, and the plan says whether that is open.
            continue
        # An issue is closed as one, so it is one ask. Its title may be a heading or a request.
        title = text.partition("\n")[0]
        readings = (f"# {text}", title)
        found = [ask for one in readings for ask in _asks_in(name, one, set(earlier), warn)]
        if any(not ask.identities & seen for ask in found):
            asks.append(Ask(name, 0, title, text))
        seen.update(*(ask.identities for ask in found))
    return asks


def _asks_in(path: str, text: str, earlier: set[str], warn: Callable[[str], None]) -> Iterator[Ask]:
    """`earlier` collects step names and issues: "Run M1 next" may point at another file's ask."""
    plan = plan_files.read(text)
    real = [
        section
        for section in plan.sections
        if not any(_ILLUSTRATION.search(outer.title) for outer in section.lineage())
    ]
    items = _manual_items(plan, real)
    steps = [section for section in real if section not in items and _is_operator_step(section)]
    covered = {*steps, *items}
    if len(covered) > MAX_STEPS:  # Every item is compared with every step.
        warn(f"{path} was not searched: it has more than {MAX_STEPS} operator steps. Split it.")
        return
    steps = [step for step in steps if not _inside(step.parent, covered)]
    sources = {item: _source_steps(item, steps) for item in items}
    moved = {step for linked in sources.values() for step in linked}
    for section in [*items, *(step for step in steps if step not in moved)]:
        if not _is_over(plan, section, sources.get(section, [])):
            yield _ask(path, plan, section, sources.get(section, []))

    known = {section.step_id for section in covered if not section.step_id.isdigit()} - {""}
    known |= {f"step {section.step_id}" for section in covered}
    earlier |= known | {f"#{_issue(section)}" for section in covered}
    holders = {outer for section in covered for outer in section.lineage()}
    # "### Manual Steps" often introduces items that are headings of its own level.
    holders |= {before for before, section in pairwise(real) if section in covered}
    for section in real:
        if _inside(section, covered) or section.is_finished:
            continue
        if _MANUAL_BLOCK.match(section.title):
            if section not in holders:
                yield from _checklist(path, plan, section, known)
        else:
            for line, sentence, paragraph in handoff_cues.find(section, plan.lines):
                if not _mentions(sentence, earlier):
                    yield Ask(path, line, sentence, paragraph, {sentence.casefold()})


def _inside(section: Section | None, others: set[Section]) -> bool:
    return section is not None and any(outer in others for outer in section.lineage())


def _mentions(text: str, known: set[str]) -> bool:
    text = text.lower()
    return not known.isdisjoint([*_WORD.findall(text), *re.findall(r"step \d+\b", text)])


def _is_operator_step(section: Section) -> bool:
    kind = re.sub(r"[`*_]", "", section.fields.get("type", "")).strip()
    if not kind:
        return section.title.lower().startswith("step") and bool(
            _OPERATOR_TITLE.search(section.title)
        )
    # A note in brackets does not change a type: "code (with an operator-driven run)" is code.
    main = re.split(r"[(—–;]| - ", kind)[0]
    return bool(_OPERATOR_TYPE.search(main)) and not _LIST_OF_TYPES.search(kind)


def _manual_items(plan: Plan, sections: list[Section]) -> set[Section]:
    """M-numbers also name milestones and the steps of a phase M, so one needs further signs."""
    items: set[Section] = set()
    follows_block = False
    for section in sections:
        numbered = bool(re.match(r"m-?\d", section.step_id))
        is_block = bool(_MANUAL_BLOCK.match(section.title)) and not numbered
        if _inside(section, items):
            continue
        follows_block = is_block or (follows_block and numbered)
        in_block = section.parent is not None and bool(_MANUAL_BLOCK.match(section.parent.title))
        if "type" in section.fields and not _is_operator_step(section):
            continue
        if numbered:
            is_item = follows_block or in_block or _reads_as_manual(plan, section)
        else:
            is_item = in_block and bool(section.step_id) and not _numbered_children(section)
        if is_item:
            items.add(section)
    return items


def _numbered_children(section: Section) -> bool:
    return any(child.step_id for child in section.children)


def _reads_as_manual(plan: Plan, section: Section) -> bool:
    if _numbered_children(section):
        return False
    return (
        any(name.startswith(("source step", "commands", "what to look")) for name in section.fields)
        or bool(_UAT_WORDS.search(section.title) or _CHECK_TABLE.search(plan.text_of(section)))
        or any(re.search(r"\b(?:manual|uat)\b", outer.title, re.I) for outer in section.lineage())
    )


def _source_steps(item: Section, steps: list[Section]) -> list[Section]:
    """The operator steps that a manual item restates."""
    source = re.split(r"[(§]", item.fields.get("source step", ""))[0]
    named = [number for word in _WORD.findall(source) if (number := plan_files.step_id(word))]
    moved_here = re.compile(rf"deferred.{{0,20}}\b{re.escape(item.step_id)}\b(?!\.\d)", re.I)
    linked = [
        step
        for step in steps
        if step.step_id in named or moved_here.search(step.fields.get("status", ""))
    ]
    if len(linked) > len(named) > 0:  # Each phase of a long plan may count its steps from 1.
        earlier = [step for step in linked if step.line < item.line] or linked
        linked = [step for step in linked if _issue(step) == _issue(item) != ""] or earlier
        return linked[-len(named) :]
    if linked or named:
        return linked
    twins = [
        step for step in steps if _name(step) == _name(item) or _issue(step) == _issue(item) != ""
    ]
    return twins if len(twins) == 1 else []


def _name(section: Section) -> str:
    return section.title.casefold().partition(section.step_id or " ")[2].strip(" :.—–-")


def _issue(section: Section) -> str:
    number = re.search(r"#(\d+)", section.fields.get("issue", ""))
    return number[1] if number else ""


def _is_over(plan: Plan, section: Section, sources: list[Section]) -> bool:
    if section.is_finished:
        return True
    if "status" in section.fields:
        return False
    ticks = re.findall(r"^[ \t]*[-*+] \[([ xX])\]", plan.text_of(section), re.M)
    all_ticked = bool(ticks) and " " not in ticks
    return all_ticked or (bool(sources) and all(step.is_finished for step in sources))


def _ask(path: str, plan: Plan, section: Section, sources: list[Section]) -> Ask:
    detail = "\n\n".join(plan.text_of(part) for part in [section, *sources])
    origin = plan_files.step_id(section.fields.get("source step", "")) or section.step_id
    # The same step and issue in two files: a master plan, and the phase's own.
    identities = {f"{origin}#{_issue(section)}"} if origin and _issue(section) else set()
    return Ask(path, section.line, one_line(section.title), detail, identities)


def _checklist(path: str, plan: Plan, block: Section, known: set[str]) -> Iterator[Ask]:
    """A manual block with no numbered headings: one ask a checkbox, or one for the block."""
    if any(_TEST_SUMMARY.search(outer.title) for outer in block.lineage()) and known:
        return
    if block.children:
        for child in block.children:
            if not _is_over(plan, child, []) and not handoff_cues.is_narrative(child):
                yield _ask(path, plan, child, [])
        return
    starts = [part.line for part in block.blocks]
    entries = [(line, item) for line in starts if (item := _ITEM.match(plan.lines[line - 1]))]
    for line, item in entries:
        text = item["text"]
        if (
            item["tick"] in (None, " ")
            and not plan_files.is_ended_title(text)
            and not _mentions(text, known)
        ):
            yield Ask(path, line, one_line(text), text)
    said = [part.text for part in block.blocks if not re.fullmatch(r"[*_][^*].*[*_]", part.text)]
    if not entries and said and not _NOTHING.match(said[0]) and not _mentions(said[0][:40], known):
        yield _ask(path, plan, block, [])
