"""`byway suggest`, from grounding to stored atoms."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from byway.inbox.desk import Desk
from byway.inbox.memory import precedents
from byway.llm.calls import Answerer, Caller, Progress
from byway.llm.exchange import Exchange
from byway.llm.saved_replies import SavedReplies
from byway.shortlist import ideas, model_choice, operator_tasks
from byway.shortlist.already_known import Knowledge
from byway.shortlist.atoms import atom_files
from byway.shortlist.atoms import mirror as atom_items
from byway.shortlist.atoms.atom_files import Atom
from byway.shortlist.focus import Focus
from byway.shortlist.grounding import ground
from byway.shortlist.panel import Panel
from byway.shortlist.plans.operator_asks import Ask
from byway.shortlist.project_copy import ProjectCopy
from byway.shortlist.saving import Brain, atom_for
from byway.shortlist.target import Target


@dataclass(frozen=True)
class Request:
    """With `export_to`, an agent answers the prompts through files in that folder."""

    mode: str = "small"
    candidates: int = 5
    judges: int = 3
    brain_dir: Path | None = None
    export_to: Path | None = None
    focus: Focus = field(default_factory=Focus)


def suggest(desk: Desk, target: Target, request: Request, progress: Progress) -> dict[str, Any]:
    """The ranked items and an account of the run. Raises `RepliesNeeded` when exporting."""
    brain = Brain(desk, target, request.brain_dir)
    earlier, problems = brain.read()
    knowledge = Knowledge(desk, target, earlier)
    grounding = ground(target, knowledge.sources(), request.focus)
    copy = ProjectCopy(target, grounding.budget)
    panel = Panel(answerer_for(target, request, progress), request.judges, copy)
    mode, origin = request.mode, f"byway-suggest:{panel.answerer.report()['model']}"
    if mode == "uat":
        tasks, sent = operator_tasks.generate(
            panel, grounding, _undeclined_asks(panel, target, request.focus, earlier)
        )
        assessed = operator_tasks.assess(panel, grounding, tasks)
        kept = brain.keep_tasks(assessed, origin) if assessed else []
        items, discriminating = [one.report() for one in assessed], None
    else:
        proposed = ideas.generate(panel, grounding, mode, request.candidates, knowledge.ruled_out)
        ranked, sent = ideas.grade(panel, grounding, mode, proposed), grounding.full
        kept = brain.keep_ideas(ranked, mode, origin) if ranked else []
        items, discriminating = [one.report() for one in ranked], ideas.is_discriminating(ranked)
    items = [item | _stored(desk, atom) for item, atom in zip(items, kept, strict=True)]
    panel.answerer.finish()
    return {
        "project": target.name,
        "mode": mode,
        "focus": vars(request.focus),
        "items": [{"rank": rank, **item} for rank, item in enumerate(items, start=1)],
        "dropped": sum(entry["kind"] == "dropped" for entry in panel.left_out),
        "discriminating": discriminating,
        "left_out": panel.left_out,
        "warnings": [*target.warnings, *problems],
        "grounding": grounding.report(sent),
        "usage": panel.answerer.report(),
    }


def answerer_for(
    target: Target, request: Request, progress: Progress, folder: str = "shortlist"
) -> Answerer:
    """A model's finished replies are kept under `folder`, in the project's local folder."""
    if request.export_to is not None:
        return Exchange(request.export_to)
    project = target.project
    model = model_choice.main_model(project)
    run = atom_files.digest(f"{target.root}/{target.scope} {request.mode} {model.name}")
    saved = SavedReplies(project.make_home() / folder / run)
    return Caller(
        model, saved, model_choice.limits(project), model_choice.local_judge(project), progress
    )


def _undeclined_asks(panel: Panel, target: Target, focus: Focus, earlier: list[Atom]) -> list[Ask]:
    asks = []
    for ask in operator_tasks.asks_of(target, focus):
        atom = atom_for(earlier, ask)
        if atom and atom.status == "declined":
            panel.leave_out(atom.title, "declined", "it was declined before")
        else:
            asks.append(ask)
    return asks


def _stored(desk: Desk, atom: Atom) -> dict[str, Any]:
    record = atom_items.propose_again(desk, atom)
    return {
        "id": atom.id,
        "mode": atom.mode,
        "status": atom.status,
        "path": str(atom.path),
        "suggestion_id": record and record["suggestion_id"],
        "similar": precedents.related(desk.project, record) if record else [],
    }
