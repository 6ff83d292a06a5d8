"""The second stage: a model holds each aside against today's code and earlier decisions."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial
from typing import Annotated, Literal

from msgspec import Struct

from byway.core.record import Suggestion
from byway.llm import replies as model_replies
from byway.llm.model import Prompt, clean
from byway.project.git import try_git
from byway.shortlist import words
from byway.shortlist.central_files import central_files
from byway.shortlist.envelope import Source, pack, wrap
from byway.shortlist.focus import Focus
from byway.shortlist.loose_ends import prompts
from byway.shortlist.loose_ends.asides import Aside
from byway.shortlist.panel import text_of
from byway.shortlist.project_copy import JUDGE_READS, ProjectCopy
from byway.shortlist.related_code import related_code
from byway.shortlist.target import Target
from byway.transcripts.replies import Reply

_WEIGHTS = {
    "declined": 2,
    "decisions": 2,
    "inbox": 2,
    "others": 1,
    "related": 5,
    "commits": 1,
    "later": 3,
}
_SHARE = 10  # of the budget, for each check
_LATER_REPLIES, _COMMITS, _OTHERS = 3, 8, 8


class Verdict(Struct, kw_only=True):
    reason: Annotated[str, text_of(300)] = ""
    finding: Literal["open", "done", "untrue", "declined", "repeat", "trifle"]
    anchor: Annotated[str, text_of(300)] = ""
    category: Literal["next-step", "testing", "documentation", "cleanup", "security"] = "next-step"


class Checker:
    """`earlier` are the items of earlier runs. `known` is what else Byway knows and may send."""

    def __init__(
        self,
        target: Target,
        budget: int,
        replies: list[Reply],
        known: list[Source],
        earlier: list[Suggestion],
    ) -> None:
        self._room, self._replies, self._known = budget // _SHARE, replies, known
        self._earlier = list(map(_standing, earlier))
        self._reading = ProjectCopy(target, budget).reading(JUDGE_READS)
        self._files = central_files(target, Focus(), [])[0]
        log = try_git(target.root, "log", "--no-merges", "--format=%ct %s") or ""
        self._commits = [(int(at), title) for at, title in re.findall(r"(?m)^(\d+) (.*)", log)]
        refs = try_git(target.root, "branch", "-a", "--no-merged", "HEAD", "--format=%(refname)")
        self._unmerged = set(re.findall(r"(?m)^refs/(?:heads|remotes/[^/]+)/(.+)", refs or ""))
        self._unmerged.discard((try_git(target.root, "branch", "--show-current") or "").strip())

    def prompt(self, aside: Aside, others: list[Aside]) -> Prompt[Verdict]:
        """Of two asides about one thing, only one may have the other among its `others`."""
        reply = aside.reply
        text = (
            f"{aside.title}\n{aside.description}\n\nOn {reply.day}, on branch "
            f"{reply.branch or 'unknown'}, the agent said:\n{aside.quote}"
        )
        question = prompts.CHECK.format(
            evidence=pack(list(self._evidence(aside, others)), _WEIGHTS, self._room).text,
            aside=wrap(Source("loose end", "loose end", text)),
            branch=prompts.UNMERGED if reply.branch in self._unmerged else "",
        )
        schema = model_replies.schema_of(Verdict)
        check = partial(model_replies.convert, shape=Verdict)
        name = f"sessions-check-{aside.key.rpartition('-')[2]}"
        return Prompt(name, prompts.CHECKER, question, schema, check, self._reading)

    def _evidence(self, aside: Aside, others: list[Aside]) -> Iterator[Source]:
        details, since = f"{aside.description} {aside.quote}", aside.reply.time

        def nearest(kind: str, name: str, lines: list[str], most: int) -> Iterator[Source]:
            wanted = words.stems(f"{aside.title} {aside.description}")
            ranked = sorted(lines, key=lambda line: -len(wanted & words.stems(line)))
            if ranked:
                yield Source(kind, name, "\n".join(ranked[:most]))

        # Lists that outgrow their share lose their ends, so the nearest lines go first.
        for source in self._known:
            lines = source.text.split("\n")
            yield from nearest(source.kind, source.name, lines, len(lines))
        yield from nearest("inbox", "earlier loose ends", self._earlier, len(self._earlier))
        yield from nearest("others", "other loose ends", [it.title for it in others], _OTHERS)
        titles = [title for time, title in self._commits if time > since]
        yield from nearest("commits", "later commits", titles, _COMMITS)
        named = [file for file in self._files if posixpath.basename(file.name) in details]
        passages = related_code(aside.title, details, named)[:2]
        passages += related_code(aside.title, details, self._files)
        yield from {it.name: it for it in passages}.values()
        later = [
            Source("later", f"reply on {it.day}", f"Maintainer: {it.asked}\nAgent: {it.text}")
            for it in self._replies
            if it.time > since
        ]
        for source in related_code(aside.title, details, later)[:_LATER_REPLIES]:
            yield source._replace(kind="later")


def _standing(record: Suggestion) -> str:
    reason = record.get("user_response", {}).get("notes", "")
    return clean(f"- [{record['status']}] {record['title']}. {reason}", 400)
