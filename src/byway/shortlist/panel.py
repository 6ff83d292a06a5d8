"""The two model stages that every mode shares: one proposer, then a panel of blind judges."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar

from msgspec import Meta

from byway.llm import replies
from byway.llm.calls import Answerer
from byway.llm.model import ModelError, Prompt, clean

S = TypeVar("S")
V = TypeVar("V")


Omission = Literal["ungrounded", "malformed", "declined", "surplus", "unanswered", "dropped"]


@dataclass
class Panel:
    """One run's models, and what did not reach its shortlist. `dropped` means too few verdicts."""

    answerer: Answerer
    judges: int
    left_out: list[dict[str, str]] = field(default_factory=list)

    def leave_out(self, title: str, kind: Omission, reason: str) -> None:
        self.left_out.append({"title": title, "kind": kind, "reason": clean(reason, 400)})

    def propose(self, prompts: Sequence[Prompt[list[Any]]]) -> list[Any]:
        proposed: list[Any] = []
        for reply in self.answerer.answer("generate", prompts) if prompts else ():
            if isinstance(reply, ModelError):
                raise reply
            proposed += reply
        return proposed

    def judge(self, cases: Sequence[tuple[S, str, Prompt[V]]]) -> list[tuple[S, list[V]]]:
        """Each (subject, title, prompt) that got all its verdicts. No partial set is scored."""
        seats = range(1, self.judges + 1)
        calls = [
            replace(prompt, name=f"{prompt.name}-{seat}") for *_, prompt in cases for seat in seats
        ]
        answers = iter(self.answerer.answer("judge", calls) if calls else ())
        judged = []
        for subject, title, _ in cases:
            votes = [next(answers) for _ in seats]
            valid = [vote for vote in votes if not isinstance(vote, ModelError)]
            if failures := [vote for vote in votes if isinstance(vote, ModelError)]:
                reason = f"{len(valid)} of {self.judges} verdicts were valid. {failures[0].cause}"
                self.leave_out(title, "dropped", reason)
            else:
                judged.append((subject, valid))
        return judged


def text_of(limit: int) -> Meta:
    return Meta(extra_json_schema={replies.BOUNDS: {"maxLength": limit}})


def list_of(limit: int) -> Meta:
    return Meta(extra_json_schema={replies.BOUNDS: {"maxItems": limit}})


def entries(value: Any, key: str) -> list[Any]:
    """The list in a reply. Each entry is checked later, so one bad entry does not sink the rest."""
    return replies.convert(value.get(key) if isinstance(value, dict) else value, list[Any])
