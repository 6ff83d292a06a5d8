"""`--small` and `--big`: propose anchored ideas, have each judged, and rank them."""

import re
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from byway.core.text import plural
from byway.llm import replies
from byway.llm.model import BadReply, Prompt, clean
from byway.shortlist import citations, prompts
from byway.shortlist.atoms import atom_files
from byway.shortlist.envelope import Source, fit, pack, wrap
from byway.shortlist.focus import Focus
from byway.shortlist.grounding import JUDGE_SHARE, Grounding
from byway.shortlist.panel import Panel, entries, text_of
from byway.shortlist.related_code import related_code
from byway.shortlist.target import Target

AXES = ("feasibility", "fit", "leverage", "reversibility")
SMALLEST_SPREAD = 0.5
SHORTEST_TITLE = 2

Score = Annotated[int, Meta(ge=1, le=5)]


class Candidate(Struct):
    title: Annotated[str, text_of(100)]
    description: Annotated[str, text_of(1000)] = ""
    rationale: Annotated[str, text_of(500)] = ""
    anchor: Annotated[str, text_of(300)] = ""


class Candidates(Struct):
    candidates: list[Candidate]


class Verdict(Struct, kw_only=True):
    reason: Annotated[str, text_of(300)] = ""
    finding: Literal["open", "already done", "misreading"] = "open"
    feasibility: Score
    fit: Score
    leverage: Score
    reversibility: Score


@dataclass
class Idea:
    title: str
    description: str
    rationale: str
    anchor: citations.Anchor

    def as_source(self) -> Source:
        text = f"{self.title}\nAnchor: {self.anchor}\n\n{self.description}\n\nWhy: {self.rationale}"
        return Source("proposal", "proposal", text)


@dataclass
class Scored:
    idea: Idea
    verdicts: list[Verdict]

    @property
    def scores(self) -> dict[str, float]:
        return {
            axis: statistics.median(getattr(verdict, axis) for verdict in self.verdicts)
            for axis in AXES
        }

    @property
    def composite(self) -> float:
        return statistics.fmean(self.scores.values())

    def report(self) -> dict[str, Any]:
        return {
            "title": self.idea.title,
            "description": self.idea.description,
            "anchor": str(self.idea.anchor),
            "scores": self.scores,
            "composite": self.composite,
        }


def generate(
    panel: Panel, grounding: Grounding, mode: str, count: int, ruled_out: Callable[[str], str]
) -> list[Idea]:
    """At most `count` new ideas. `ruled_out(title)` says why one is not wanted."""
    text = prompts.GENERATE.format(
        grounding=grounding.full.text,
        count=count,
        size=prompts.SIZES[mode],
        focus=_wish(grounding.focus),
        file=_example(grounding),
    )
    schema = replies.schema_of(Candidates)
    schema["properties"]["candidates"][replies.BOUNDS] = {"maxItems": count}
    check = partial(entries, key="candidates")
    name = f"{mode}-generate-{count}{_mark(grounding.focus)}"
    prompt = Prompt(name, prompts.PROPOSER, text, schema, check)
    ideas: dict[str, Idea] = {}
    for idea in _grounded(panel, panel.propose([prompt]), grounding.target):
        if reason := ruled_out(idea.title):
            panel.leave_out(idea.title, "declined", reason)
        elif idea.anchor.path and not grounding.focus.holds(idea.anchor.path):
            reason = f"{idea.anchor} is outside {grounding.focus.path}"
            panel.leave_out(idea.title, "unfocused", reason)
        elif atom_files.slug(idea.title) in ideas:
            panel.leave_out(idea.title, "surplus", "it was proposed twice")
        elif len(ideas) == count:
            panel.leave_out(idea.title, "surplus", f"only {count} were asked for")
        else:
            ideas[atom_files.slug(idea.title)] = idea
    return list(ideas.values())


def _wish(focus: Focus) -> str:
    parts = {"topic": focus.topic, "path": clean(focus.path, 300)}
    return "".join(f"\n{prompts.FOCUS[key].format(part)}" for key, part in parts.items() if part)


def _mark(focus: Focus) -> str:
    """Part of a call's name, so that a reply for one focus is never taken for another."""
    return f"-{atom_files.digest(wish)}" if (wish := _wish(focus)) else ""


def _example(grounding: Grounding) -> str:
    """A real path for the prompt. It stands outside the envelopes, so it must be a plain one."""
    files = (name for name in grounding.full.sent if name in grounding.target.files)
    return next((name for name in files if re.fullmatch(r"[\w./-]{1,40}", name)), "README.md")


def _grounded(panel: Panel, proposed: list[Any], target: Target) -> Iterator[Idea]:
    for position, entry in enumerate(proposed, start=1):
        title = f"Candidate {position}"
        try:
            candidate = replies.convert(entry, Candidate)
            if len(clean(candidate.title, 100)) < SHORTEST_TITLE:
                raise BadReply("It has no title.")
            title = clean(candidate.title, 100)
            anchor = citations.verify(candidate.anchor, target)
        except BadReply as error:
            panel.leave_out(title, "malformed", error.cause)
        except citations.Ungrounded as error:
            panel.leave_out(title, "ungrounded", str(error))
        else:
            description = clean(candidate.description, 1000)
            yield Idea(title, description, clean(candidate.rationale, 500), anchor)


def grade(panel: Panel, grounding: Grounding, mode: str, ideas: list[Idea]) -> list[Scored]:
    """The ideas that every judge scored and most found open, best first."""

    def prompt(idea: Idea) -> Prompt[Verdict]:
        share = grounding.budget // JUDGE_SHARE
        excerpt = citations.excerpt(idea.anchor, grounding.target, share)
        proposal = wrap(idea.as_source())
        related = related_code(idea.title, f"{idea.description} {idea.rationale}", grounding.files)
        text = prompts.GRADE.format(
            digest=grounding.digest.text,
            anchor=fit(excerpt, share)[0],
            related=pack(related, {"related": 1}, share).text,
            focus=_wish(grounding.focus),
            candidate=proposal,
        )
        name = f"{mode}-judge-{atom_files.digest(proposal)}{_mark(grounding.focus)}"
        check = partial(replies.convert, shape=Verdict)
        return Prompt(name, prompts.JUDGE, text, replies.schema_of(Verdict), check)

    cases = [(idea, idea.title, prompt(idea)) for idea in ideas]
    scored = []
    for idea, verdicts in panel.judge(cases):
        against = [(one.finding, one.reason) for one in verdicts if one.finding != "open"]
        if 2 * len(against) > len(verdicts):
            finding = statistics.mode(finding for finding, _ in against)
            reason = next(reason for found, reason in against if found == finding)
            count = f"{len(against)} of {plural(len(verdicts), 'judge')} found against it."
            panel.leave_out(idea.title, finding, f"{count} {reason}")
        else:
            scored.append(Scored(idea, verdicts))
    return sorted(scored, key=lambda one: (-one.composite, one.idea.title.casefold()))


def is_discriminating(ranked: list[Scored]) -> bool:
    """If every idea scored about the same, the order says nothing."""
    return bool(ranked) and ranked[0].composite - ranked[-1].composite >= SMALLEST_SPREAD
