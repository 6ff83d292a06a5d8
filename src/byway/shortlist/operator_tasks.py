"""`--uat`: turn each operator ask into a task, and judge whether an agent could take it over."""

import statistics
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal, get_args

from msgspec import Struct, field

from byway.llm import replies
from byway.llm.model import BadReply, Prompt, clean
from byway.shortlist import prompts
from byway.shortlist.atoms import atom_files
from byway.shortlist.envelope import SMALLEST_USEFUL, Packed, Source, fit, pack, wrap
from byway.shortlist.focus import Focus
from byway.shortlist.grounding import Grounding
from byway.shortlist.panel import Panel, entries, list_of, text_of
from byway.shortlist.plans import plan_files
from byway.shortlist.plans.operator_asks import Ask, find_asks
from byway.shortlist.target import Target

MAX_ASKS_A_CALL = 40
MAX_STEPS = 8

Line = Annotated[str, text_of(300)]
Questions = Literal["none", "one", "many"]
QUESTIONS: tuple[Questions, ...] = get_args(Questions)


class Drafted(Struct):
    anchor: str
    description: Line
    clarifying_question: Line = ""
    human_residual_steps: Annotated[list[Line], list_of(MAX_STEPS)] = field(default_factory=list)


class Tasks(Struct):
    tasks: list[Drafted]


class Vote(Struct, kw_only=True):
    reason: Line = ""
    ai_doable: bool
    questions: Questions


@dataclass
class Task:
    ask: Ask
    description: str
    question: str
    residual_steps: list[str]

    def as_source(self) -> Source:
        steps = "; ".join(self.residual_steps) or "none"
        text = f"{self.description}\nQuestion: {self.question or 'none'}\nLeft to a person: {steps}"
        return Source("task", "drafted task", text)


@dataclass
class Assessed:
    task: Task
    votes: list[Vote]

    @property
    def ai_doable(self) -> bool:
        """A tie needs a human."""
        return 2 * sum(vote.ai_doable for vote in self.votes) > len(self.votes)

    @property
    def questions(self) -> Questions:
        """The median. Between two, the one that asks more."""
        return QUESTIONS[statistics.median_high(QUESTIONS.index(v.questions) for v in self.votes)]

    def report(self) -> dict[str, Any]:
        return {
            "description": self.task.description,
            "anchor": self.task.ask.anchor,
            "ai_doable": self.ai_doable,
            "questions": self.questions,
            "clarifying_question": self.task.question if self.questions == "one" else "",
            "human_residual_steps": self.task.residual_steps,
        }


def asks_of(target: Target, focus: Focus, *, offline: bool = False) -> list[Ask]:
    instructions = [
        (file.path, file.text) for file in target.context_files if file.kind == "instructions"
    ]
    notes = [(path, text) for path, text in target.notes.items() if plan_files.is_live(path)]
    issues = [] if offline else [(f"#{n}", issue.text) for n, issue in target.issues.items()]
    asks = find_asks([*target.plans.items(), *instructions, *notes], issues, target.warnings.append)
    return [ask for ask in asks if focus.relevance(ask.file, ask.detail)]


def ask_name(ask: Ask) -> str:
    """An ask's identity from run to run, while lines move and models reword."""
    return f"{ask.file}: {clean(ask.text, 200)}"


def generate(panel: Panel, grounding: Grounding, asks: list[Ask]) -> tuple[list[Task], Packed]:
    """One task for each ask, and what was sent to get them."""
    digest, sent = grounding.digest.text, deepcopy(grounding.digest)
    room = grounding.budget - len(digest)
    size = min(max(room // SMALLEST_USEFUL, 1), MAX_ASKS_A_CALL)
    calls = []
    for start in range(0, len(asks), size):
        batch = asks[start : start + size]
        packed = pack([_source(ask) for ask in batch], {"ask": 1}, room)
        calls.append(_tasks_prompt(digest, batch, packed.text))
        sent.text = max(sent.text, digest + packed.text, key=len)
        sent.sent += packed.sent
        sent.shortened += packed.shortened
    return _match(panel, panel.propose(calls), asks), sent


def _source(ask: Ask) -> Source:
    return Source("ask", ask.anchor, ask.detail)


def _tasks_prompt(digest: str, asks: list[Ask], envelopes: str) -> Prompt[list[Any]]:
    schema = replies.schema_of(Tasks)
    tasks = schema["properties"]["tasks"]
    tasks[replies.BOUNDS] = {"minItems": len(asks), "maxItems": len(asks)}
    tasks["items"]["properties"]["anchor"][replies.BOUNDS] = {"enum": [ask.anchor for ask in asks]}
    name = f"uat-generate-{atom_files.digest(repr([(ask.anchor, ask.detail) for ask in asks]))}"
    text = prompts.TASKS.format(count=len(asks), digest=digest, asks=envelopes)
    return Prompt(name, prompts.TRIAGER, text, schema, partial(entries, key="tasks"))


def _match(panel: Panel, proposed: list[Any], asks: list[Ask]) -> list[Task]:
    by_anchor = {ask.anchor: ask for ask in asks}
    tasks: dict[str, Task] = {}
    for position, entry in enumerate(proposed, start=1):
        try:
            drafted = replies.convert(entry, Drafted)
        except BadReply as error:
            panel.leave_out(f"Task {position}", "malformed", error.cause)
            continue
        title = clean(drafted.description, 300)
        ask = by_anchor.get(drafted.anchor.strip())
        if ask is None:
            reason = f"{clean(drafted.anchor, 200)} is not an open ask"
            panel.leave_out(title, "ungrounded", reason)
        elif ask.anchor in tasks:
            panel.leave_out(title, "surplus", f"{ask.anchor} has a task already")
        else:
            steps = [clean(step, 300) for step in drafted.human_residual_steps]
            question = clean(drafted.clarifying_question, 300)
            tasks[ask.anchor] = Task(
                ask,
                title or clean(ask.text, 300),
                question if atom_files.says_something(question) else "",
                list(filter(atom_files.says_something, steps)),
            )
    for ask in asks:
        if ask.anchor not in tasks:
            reason = f"the model wrote no task for {ask.anchor}"
            panel.leave_out(clean(ask.text, 300), "unanswered", reason)
    return list(tasks.values())


def assess(panel: Panel, grounding: Grounding, tasks: list[Task]) -> list[Assessed]:
    """What an agent can do with the fewest questions comes first, and a person's work last."""

    def prompt(task: Task) -> Prompt[Vote]:
        ask, draft = fit(_source(task.ask), grounding.budget // 2)[0], wrap(task.as_source())
        text = prompts.ASSESS.format(digest=grounding.digest.text, ask=ask, task=draft)
        name = f"uat-judge-{atom_files.digest(ask + draft)}"
        check = partial(replies.convert, shape=Vote)
        return Prompt(name, prompts.TRIAGER, text, replies.schema_of(Vote), check)

    cases = [(task, task.description, prompt(task)) for task in tasks]
    assessed = [Assessed(*judged) for judged in panel.judge(cases)]
    return sorted(
        assessed,
        key=lambda one: (
            not one.ai_doable,
            QUESTIONS.index(one.questions),
            one.task.description.casefold(),
        ),
    )
