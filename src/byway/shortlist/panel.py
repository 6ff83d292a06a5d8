"""The two model stages that every mode shares: one proposer, then a panel of blind judges."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar

from msgspec import Meta

from byway.llm import replies
from byway.llm.calls import Answerer
from byway.llm.model import ModelError, Prompt, clean
from byway.shortlist.project_copy import JUDGE_READS, PROPOSER_READS, ProjectCopy

S = TypeVar("S")
V = TypeVar("V")


Omission = Literal[
    "ungrounded",
    "malformed",
    "declined",
    "surplus",
    "unanswered",
    "dropped",
    "unfocused",
    "already done",
    "misreading",
]


@dataclass
class Panel:
    """One run's models, and what did not reach its shortlist. `dropped` means too few verdicts."""

    answerer: Answerer
    judges: int
    copy: ProjectCopy | None = None
    left_out: list[dict[str, str]] = field(default_factory=list)

    def leave_out(self, title: str, kind: Omission, reason: str) -> None:
        self.left_out.append({"title": title, "kind": kind, "reason": clean(reason, 400)})

    def propose(self, prompts: Sequence[Prompt[list[Any]]]) -> list[Any]:
        proposed: list[Any] = []
        reading = self.copy.reading(PROPOSER_READS) if self.copy else None
        prompts = [replace(prompt, reading=reading) for prompt in prompts]
        for reply in self.answerer.answer("generate", prompts) if prompts else ():
            if isinstance(reply, ModelError):
                raise reply
            proposed += reply
        return proposed

    def judge(self, cases: Sequence[tuple[S, str, Prompt[V]]]) -> list[tuple[S, list[V]]]:
        """Each (subject, title, prompt) that got all its verdicts. No partial set is scored."""
        seats = range(1, self.judges + 1)
        reading = self.copy.reading(JUDGE_READS) if self.copy else None
        calls = [
            replace(prompt, name=f"{prompt.name}-{seat}", reading=reading)
            for *_, prompt in cases
            for seat in seats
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
