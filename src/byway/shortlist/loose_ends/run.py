"""From unread replies to private items in the inbox."""

import contextlib
from collections.abc import Sequence
from typing import Any, TypeVar

from byway.core.text import plural
from byway.core.vocabulary import STATUSES
from byway.hosts.table import BY_NAME
from byway.inbox.desk import Desk
from byway.inbox.filing import findings
from byway.inbox.memory import precedents
from byway.llm.calls import Progress
from byway.llm.model import BadReply, ModelError, Prompt, clean
from byway.shortlist import citations
from byway.shortlist.already_known import Knowledge
from byway.shortlist.grounding import budget_of
from byway.shortlist.loose_ends.asides import Aside, batches
from byway.shortlist.loose_ends.backlog import Backlog
from byway.shortlist.loose_ends.checking import Checker, Verdict
from byway.shortlist.saving import Brain
from byway.shortlist.suggest import Request, answerer_for
from byway.shortlist.target import Target
from byway.transcripts.replies import FOLDER, Reply

T = TypeVar("T")

SOURCE = "loose-ends"
_READING_SHARE = 2  # of the budget, for each batch of replies


def find(
    desk: Desk, target: Target, request: Request, backlog: Backlog, progress: Progress
) -> dict[str, Any]:
    """The filed items and an account of the run. Raises `RepliesNeeded` when exporting."""
    run = _Run(desk, target, request, progress)
    items = []
    if backlog.replies:
        backlog.begin()
        items = run.file(run.check(run.read(backlog.replies), backlog.replies))
        backlog.finish(run.unsettled)
        run.answerer.finish()
    return {
        "project": target.name,
        "mode": request.mode,
        "sent": backlog.size(),
        "items": items,
        "left_out": run.left_out,
        "warnings": [*backlog.warnings, *target.warnings, *run.warnings],
        "usage": run.answerer.report(),
    }


class _Run:
    def __init__(self, desk: Desk, target: Target, request: Request, progress: Progress) -> None:
        self._desk, self._target = desk, target
        self._is_exported = request.export_to is not None
        self._budget = budget_of(target)
        self.answerer = answerer_for(target, request, progress, FOLDER)
        self.left_out: list[dict[str, str]] = []
        self.warnings: list[str] = []
        self.unsettled: list[Reply] = []

    def read(self, replies: list[Reply]) -> list[Aside]:
        """Newest first, so that of two mentions of one thing the later is filed."""
        made = batches(replies, self._budget // _READING_SHARE)
        answers = self._ask("generate", [(batch.prompt(), batch.replies) for batch in made])
        found: dict[str, Aside] = {}
        for batch, entries in zip(made, answers, strict=True):
            for entry in entries or ():
                try:
                    aside = batch.aside(entry)
                    found[aside.key] = aside
                except BadReply as error:
                    title = entry.get("title") if isinstance(entry, dict) else None
                    self._leave_out(str(title or "An entry"), "ungrounded", error.cause)
        return sorted(found.values(), key=lambda aside: -aside.reply.time)

    def check(self, asides: list[Aside], replies: list[Reply]) -> list[tuple[Aside, Verdict]]:
        """Those that are still open."""
        desk, target = self._desk, self._target
        knowledge = Knowledge(desk, target, Brain(desk, target, None).read()[0])
        earlier = desk.store.from_source(SOURCE, STATUSES)
        filed = {record.get("snooze_key") for record in earlier}
        new = []
        for aside in asides:
            if reason := knowledge.ruled_out(aside.title):
                self._leave_out(aside.title, "declined", reason)
            elif aside.key in filed:
                self._leave_out(aside.title, "repeat", "An earlier run filed it.")
            else:
                new.append(aside)
        if not new:
            return []
        checker = Checker(target, self._budget, replies, knowledge.sources(), earlier)
        calls = [(checker.prompt(it, new[:n]), [it.reply]) for n, it in enumerate(new)]
        still_open = []
        for aside, verdict in zip(new, self._ask("judge", calls), strict=True):
            if verdict and verdict.finding == "open":
                still_open.append((aside, verdict))
            elif verdict:
                self._leave_out(aside.title, verdict.finding, verdict.reason)
        return still_open

    def file(self, checked: list[tuple[Aside, Verdict]]) -> list[dict[str, Any]]:
        drafts = [self._draft(*pair) for pair in checked]
        filed = findings.sync(self._desk, SOURCE, drafts, covers=lambda record: False).filed
        items = []
        for (aside, _), draft, record in zip(checked, drafts, filed, strict=True):
            if record["outcome"] == "suppressed":
                self._leave_out(aside.title, "declined", "It was rejected or muted before.")
                continue
            items.append(
                {
                    "suggestion_id": record["suggestion_id"],
                    "title": aside.title,
                    "description": aside.description,
                    "anchor": "".join(draft["context"]["related_files"]),
                    "quote": aside.quote,
                    "host": aside.reply.host,
                    "session_id": aside.reply.session,
                    "day": aside.reply.day,
                    "similar": precedents.related(self._desk.project, record),
                }
            )
        return items

    def _ask(self, stage: str, calls: Sequence[tuple[Prompt[T], list[Reply]]]) -> list[T | None]:
        """Where a call fails, its replies stay unread. A reply file can be corrected instead."""
        answers = self.answerer.answer(stage, [prompt for prompt, _ in calls])
        if errors := [answer for answer in answers if isinstance(answer, ModelError)]:
            if self._is_exported or len(errors) == len(answers):
                raise errors[0]
            self.warnings.append(
                f"{plural(len(errors), 'call')} failed. {errors[0].cause} "
                "The next run reads those replies again."
            )
        for (_, replies), answer in zip(calls, answers, strict=True):
            self.unsettled += replies if isinstance(answer, ModelError) else []
        return [None if isinstance(answer, ModelError) else answer for answer in answers]

    def _leave_out(self, title: str, kind: str, reason: str) -> None:
        entry = {"title": clean(title, 100), "kind": kind, "reason": clean(reason, 400)}
        self.left_out.append(entry)

    def _draft(self, aside: Aside, verdict: Verdict) -> dict[str, Any]:
        """A hand-off, like an idea's card: it never holds a command or an edit."""
        reply, files = aside.reply, []
        with contextlib.suppress(citations.Ungrounded):
            if citations.parse(verdict.anchor).path:
                files = [str(citations.verify(verdict.anchor, self._target))]
        branch = f", on branch {reply.branch}" if reply.branch else ""
        session = f"{BY_NAME[reply.host].title} session {reply.session}, {reply.day}{branch}"
        return {
            "title": aside.title,
            "description": f"{aside.description}\n\nThe agent said: “{aside.quote}”",
            "type": verdict.category,
            "snooze_key": aside.key,
            "context": {"trigger": "analysis", "related_files": files},
            "action": {"type": "spawn-agent"},
            "impact": {"confidence": 0.6, "risk_level": "low"},
            "effort": {"complexity": "simple"},
            "rationale": {
                "evidence": [
                    clean(f"Said in {session}", 400),
                    clean(f"A model found it still open. {verdict.reason}", 400),
                ]
            },
            "metadata": {"private": True, "tags": [SOURCE]},
        }
