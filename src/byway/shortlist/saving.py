"""Stores a shortlist as atoms. A rerun updates an atom in place and keeps what a person decided."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from byway.core.errors import InvalidInput, Refused
from byway.inbox.desk import Desk
from byway.llm.model import clean
from byway.shortlist.atoms import atom_files
from byway.shortlist.atoms import mirror as atom_items
from byway.shortlist.atoms.atom_files import Atom
from byway.shortlist.ideas import Scored
from byway.shortlist.operator_tasks import Assessed, ask_name
from byway.shortlist.plans.operator_asks import Ask
from byway.shortlist.target import Target

# All that a rerun may change in an atom that has been decided: the rest is what was approved.
_SCORES = ("scores", "composite")


class Brain:
    """One project's atoms in one folder."""

    def __init__(self, desk: Desk, target: Target, brain_dir: Path | None) -> None:
        own = atom_items.default_folder(desk.project)
        self.folder = own if brain_dir is None else brain_dir.resolve() / "suggestions"
        self._desk = desk
        self._name = target.name
        self._filter = "" if self.folder == own else target.name
        if brain_dir is None and own.resolve() != own:
            raise Refused(f"{own} is behind a link.", "Name the real folder with --brain-dir.")
        nearest = next(path for path in (self.folder, *self.folder.parents) if path.exists())
        if not nearest.is_dir():
            raise InvalidInput(f"{nearest} is not a folder.", "Name another with --brain-dir.")

    def read(self) -> tuple[list[Atom], list[str]]:
        """This project's atoms, and what is wrong with any that cannot be read."""
        found, problems = atom_files.read_all(self.folder)
        return [atom for atom in found if atom_items.belongs(atom, self._filter)], problems

    def keep_ideas(self, ranked: list[Scored], mode: str, origin: str) -> list[Atom]:
        with self._editing() as earlier:
            known = {atom_files.slug(atom.title): atom for atom in earlier if atom.mode != "uat"}
            return [self._keep_idea(one, mode, origin, known) for one in ranked]

    def keep_tasks(self, ranked: list[Assessed], origin: str) -> list[Atom]:
        with self._editing() as earlier:
            kept = []
            for one in ranked:
                same = atom_for(earlier, one.task.ask)
                earlier = [atom for atom in earlier if atom is not same]
                kept.append(self._keep_task(one, origin, same))
            return kept

    @contextmanager
    def _editing(self) -> Iterator[list[Atom]]:
        try:
            with atom_items.editing(self._desk, self.folder, self._filter):
                yield self.read()[0]
        except OSError as error:
            raise Refused(
                f"Cannot write atoms in {self.folder}: {error.strerror}.",
                "Correct that, or use --brain-dir. Finished calls are kept for the next run.",
            ) from None

    def _keep_idea(self, one: Scored, mode: str, origin: str, known: dict[str, Atom]) -> Atom:
        idea, report = one.idea, one.report()
        fields = {key: report[key] for key in ("title", "anchor", *_SCORES)}
        why = f"Why: {idea.rationale}" if idea.rationale else ""
        body = _body([idea.description, why], [verdict.reason for verdict in one.verdicts])
        return self._keep(
            known.get(atom_files.slug(idea.title)), mode, idea.title, fields, body, origin
        )

    def _keep_task(self, one: Assessed, origin: str, same: Atom | None) -> Atom:
        task = one.task
        is_asked = one.questions == "one" and task.question
        fields = {
            "description": task.description,
            "anchor": task.ask.anchor,
            "ask": ask_name(task.ask),
            "ai_doable": one.ai_doable,
            "clarifying_question": task.question if is_asked else one.questions,
            "human_residual_steps": task.residual_steps,
        }
        steps = "\n".join(f"- {step}" for step in task.residual_steps)
        parts = [task.description, steps and f"Left to a person:\n{steps}"]
        body = _body(parts, [vote.reason for vote in one.votes])
        return self._keep(same, "uat", task.description, fields, body, origin)

    def _keep(
        self,
        same: Atom | None,
        mode: str,
        title: str,
        fields: dict[str, Any],
        body: str,
        origin: str,
    ) -> Atom:
        if same is None:
            path = self._free_path("uat" if mode == "uat" else "sugg", title)
            kind = "uat" if mode == "uat" else "suggestion"
            head = {"id": path.stem, "type": kind, "mode": mode, "status": "proposed"}
            whole = head | {"project": self._name} | fields | {"provenance": [origin]}
            return atom_files.create(path, whole, body)
        if same.status != "proposed":
            return atom_files.update(
                same.path, {key: fields[key] for key in _SCORES if key in fields}
            )
        provenance = same.provenance_with(origin)
        return atom_files.update(
            same.path, {"mode": mode, **fields, "provenance": provenance}, body
        )

    def _free_path(self, prefix: str, title: str) -> Path:
        """A file that is there already is another idea's, or one that could not be read."""
        stem = f"{prefix}-{self._name}-{atom_files.slug(title)}"
        path, number = self.folder / f"{stem}.md", 1
        while path.exists() or path.is_symlink():
            number += 1
            path = self.folder / f"{stem}-{number}.md"
        return path


def atom_for(earlier: list[Atom], ask: Ask) -> Atom | None:
    """The task atom for an ask. One that another tool wrote is known only by its anchor."""
    name, anchor = ask_name(ask), ask.anchor
    matches = [
        atom
        for atom in earlier
        if atom.mode == "uat"
        and (atom.text("ask") == name if "ask" in atom.data else atom.text("anchor") == anchor)
    ]
    return max(matches, key=lambda atom: atom.text("anchor") == anchor, default=None)


def _body(parts: list[str], reasons: list[str]) -> str:
    remarks = dict.fromkeys(f"- {clean(reason, 300)}" for reason in reasons if reason.strip())
    judges = "\n".join(["Judges:", *remarks]) if remarks else ""
    return "\n\n".join(filter(None, [*parts, judges]))
