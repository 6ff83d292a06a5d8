"""The two model stages that every mode shares: one proposer, then a panel of blind judges."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar

from msgspec import Meta

from byway.core.secrets import redact
from byway.core.text import one_line, shorten
from byway.llm import replies
from byway.llm.calls import Answerer
from byway.llm.model import ModelError, Prompt

S = TypeVar("S")
V = TypeVar("V")


@dataclass
class LeftOut:
    """Something that did not reach the shortlist. `dropped` means too few valid verdicts."""

    title: str
    kind: Literal["ungrounded", "malformed", "declined", "surplus", "unanswered", "dropped"]
    reason: str


def text_of(limit: int) -> Meta:
    return Meta(extra_json_schema={replies.BOUNDS: {"maxLength": limit}})


def list_of(limit: int) -> Meta:
    return Meta(extra_json_schema={replies.BOUNDS: {"maxItems": limit}})


def clean(text: str, limit: int) -> str:
    """A model's text as one printable line with no secret in it."""
    return shorten(one_line(redact(text)), limit)


def entries(value: Any, key: str) -> list[Any]:
    """The list in a reply. Each entry is checked later, so one bad entry does not sink the rest."""
    listed = value.get(key) if isinstance(value, dict) else value
    return replies.convert(listed, list[Any])


def propose(answerer: Answerer, prompts: Sequence[Prompt[list[Any]]]) -> list[Any]:
    proposed: list[Any] = []
    for reply in answerer.answer("generate", prompts):
        if isinstance(reply, ModelError):
            raise reply
        proposed += reply
    return proposed


def judge(
    answerer: Answerer,
    cases: Sequence[tuple[S, str, Prompt[V]]],
    judges: int,
    left_out: list[LeftOut],
) -> list[tuple[S, list[V]]]:
    """Each (subject, title, prompt) with a full set of verdicts. No partial set is ever scored."""
    seats = range(1, judges + 1)
    calls = [
        replace(prompt, name=f"{prompt.name}-{seat}") for *_, prompt in cases for seat in seats
    ]
    answers = iter(answerer.answer("judge", calls, judging=True) if calls else ())
    judged = []
    for subject, title, _ in cases:
        votes = [next(answers) for _ in seats]
        valid = [vote for vote in votes if not isinstance(vote, ModelError)]
        if failures := [vote for vote in votes if isinstance(vote, ModelError)]:
            reason = f"{len(valid)} of {judges} verdicts were valid. {failures[0].cause}"
            left_out.append(LeftOut(title, "dropped", clean(reason, 400)))
        else:
            judged.append((subject, valid))
    return judged
