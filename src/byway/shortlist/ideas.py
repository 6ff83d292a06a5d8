"""`--small` and `--big`: propose anchored ideas, have each judged, and rank them."""

import re
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from msgspec import Meta, Struct

from byway.llm import replies
from byway.llm.model import BadReply, Prompt, clean
from byway.shortlist import citations, prompts
from byway.shortlist.atoms import atom_files
from byway.shortlist.envelope import Source, fit, wrap
from byway.shortlist.grounding import JUDGE_SHARE, Grounding
from byway.shortlist.panel import Panel, entries, text_of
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
        file=_example(grounding),
    )
    schema = replies.schema_of(Candidates)
    schema["properties"]["candidates"][replies.BOUNDS] = {"maxItems": count}
    check = partial(entries, key="candidates")
    prompt = Prompt(f"{mode}-generate-{count}", prompts.PROPOSER, text, schema, check)
    ideas: dict[str, Idea] = {}
    for idea in _grounded(panel, panel.propose([prompt]), grounding.target):
        if reason := ruled_out(idea.title):
            panel.leave_out(idea.title, "declined", reason)
        elif atom_files.slug(idea.title) in ideas:
            panel.leave_out(idea.title, "surplus", "it was proposed twice")
        elif len(ideas) == count:
            panel.leave_out(idea.title, "surplus", f"only {count} were asked for")
        else:
            ideas[atom_files.slug(idea.title)] = idea
    return list(ideas.values())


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
    """The ideas that every judge scored, best first."""

    def prompt(idea: Idea) -> Prompt[Verdict]:
        excerpt = citations.excerpt(idea.anchor, grounding.target)
        proposal = wrap(idea.as_source())
        text = prompts.GRADE.format(
            digest=grounding.digest.text,
            anchor=fit(excerpt, 2 * grounding.budget // JUDGE_SHARE)[0],
            candidate=proposal,
        )
        name = f"{mode}-judge-{atom_files.digest(proposal)}"
        check = partial(replies.convert, shape=Verdict)
        return Prompt(name, prompts.JUDGE, text, replies.schema_of(Verdict), check)

    cases = [(idea, idea.title, prompt(idea)) for idea in ideas]
    scored = [Scored(*judged) for judged in panel.judge(cases)]
    return sorted(scored, key=lambda one: (-one.composite, one.idea.title.casefold()))


def is_discriminating(ranked: list[Scored]) -> bool:
    """If every idea scored about the same, the order says nothing."""
    return bool(ranked) and ranked[0].composite - ranked[-1].composite >= SMALLEST_SPREAD
