"""What is to be built, on which branch and from which: an item, and its atom if it has one."""

import os
import re
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from byway.core import items, runs
from byway.core.errors import InvalidInput, NotFound, Refused
from byway.core.record import Suggestion
from byway.core.text import decode, one_line, shorten
from byway.inbox import lookup
from byway.inbox.desk import Desk
from byway.inbox.staleness.origin import Origins, is_commit
from byway.project import refs
from byway.project.git import try_git
from byway.shortlist import citations, issues, prompts
from byway.shortlist.atoms import atom_files
from byway.shortlist.atoms import mirror as atom_items
from byway.shortlist.atoms.atom_files import Atom
from byway.shortlist.citations import Anchor
from byway.shortlist.operator_tasks import ask_name
from byway.shortlist.plans.operator_asks import find_asks


@dataclass
class Work:
    """An atom has no `record` until the inbox has seen its file.

    `base` is the branch on which it would land. One that was filed in a worktree that is on no
    branch starts from that `detached` worktree instead, and does not land.
    """

    id: str
    title: str
    details: str
    branch: str
    base: str
    anchor: Anchor | None
    files: list[str]
    record: Suggestion | None
    atom: Atom | None = None
    detached: Path | None = None

    def start(self, root: Path) -> str:
        return refs.commit_at(self.detached, "HEAD") if self.detached else refs.tip(root, self.base)

    def planning_brief(self) -> str:
        """Why it is not built, and a start on its plan. Empty for an item that can be built."""
        atom = self.atom
        if atom is None or atom.is_buildable:
            return ""
        reasons = ["This is a big idea, so it needs a plan before it is built."]
        if atom.mode == "uat":
            reasons = ["An agent cannot safely do this task alone."]
            reasons += [f"- To answer first: {atom.question}"] if atom.question else []
            reasons += [f"- Left to a person: {step}" for step in atom.residual_steps]
        return prompts.PLANNING_BRIEF.format(
            title=self.title,
            why="\n".join(reasons),
            anchor=atom.text("anchor"),
            details=self.details,
        )


def find(desk: Desk, reference: str, brain_dir: Path | None = None) -> Work:
    """By an atom's id, an item's id, or text that only one atom's id or title holds."""
    if not desk.project.in_git:
        raise Refused("A build works on a git branch.", "Run `git init` and commit first.")
    folders = atom_items.folders(desk.project)
    folders.setdefault(atom_items.default_folder(desk.project), "")
    if brain_dir is not None:
        folders = {brain_dir.resolve() / "suggestions": ""}
    wanted = re.split(r"suggestions[/\\]", reference.strip().removesuffix(".md"))[-1]
    if not wanted:
        raise InvalidInput("The id is empty.", "Give an atom's id or an item's id.")
    if atom := _by_id(folders, wanted):
        return _from_atom(desk, atom)
    matches = [] if wanted.startswith(items.ID_PREFIX) else _by_text(folders, wanted)
    if len(matches) > 1:
        names = ", ".join(atom.id for atom in matches[:5])
        raise Refused(f"{len(matches)} atoms match {wanted!r}: {names}.", "Give the whole id.")
    return _from_atom(desk, matches[0]) if matches else _by_item(desk, folders, wanted)


def _by_id(folders: dict[Path, str], wanted: str) -> Atom | None:
    paths = (path for folder in folders for path in atom_files.paths(folder) if path.stem == wanted)
    return next(map(atom_files.read, paths), None)


def _by_text(folders: dict[Path, str], wanted: str) -> list[Atom]:
    text = atom_files.normal(wanted)
    found = {
        atom.id: atom
        for folder, name in folders.items()
        for atom in atom_files.read_all(folder)[0]
        if atom_items.belongs(atom, name)
        and (text in atom.id or text in atom_files.normal(atom.title))
    }
    return list(found.values())


def _by_item(desk: Desk, folders: dict[Path, str], wanted: str) -> Work:
    try:
        record = lookup.find(desk, wanted)
    except NotFound:
        raise NotFound(
            f"No atom or inbox item matches {shorten(wanted, 60)!r}.",
            "`byway list --status open` shows the ids; `byway suggest` makes atoms.",
        ) from None
    if atom_id := record["metadata"].get("atom"):
        if atom := _by_id(folders, str(atom_id)):
            return _from_atom(desk, atom)
        raise NotFound(f"The atom {atom_id} is gone.", "Restore its file, or give --brain-dir.")
    return _from_item(desk, lookup.detailed(desk, record))


def _from_atom(desk: Desk, atom: Atom) -> Work:
    record = atom_items.item_of(desk, atom.id)
    record = record and lookup.detailed(desk, record)
    anchor = citations.parse(atom.text("anchor"))
    if anchor.path and not os.path.isfile(desk.project.root / anchor.path):
        # People and other tools add to a path: "plan.md: Step 3", "cart.py::total".
        anchor = citations.parse(re.split(r":?\s|::|#", atom.text("anchor"))[0])
    details = "\n\n".join(filter(None, [atom.generated, atom.notes]))
    name = atom.id.partition("-")[2].removeprefix(f"{atom.text('project')}-")
    own = name if re.fullmatch("[A-Za-z0-9-]{1,100}", name) else atom_files.slug(name)
    # Atoms in this format may have been built by the tool that defined it.
    builds = [entry.partition("-do:")[2] for entry in atom.items("provenance") if "-do:" in entry]
    is_theirs = builds[-1:] == [f"goblin/do/{name}"] and re.fullmatch(r"[\w.-]+", name)
    branch = builds[-1] if is_theirs else refs.BUILDS + own
    files = [anchor.path] if anchor.path else []
    files = items.files(record) if record and runs.build_of(record) else files
    base, detached = _base(desk, record)
    return Work(atom.id, atom.title, details, branch, base, anchor, files, record, atom, detached)


def _from_item(desk: Desk, record: Suggestion) -> Work:
    identifier, rationale = record["suggestion_id"], record.get("rationale", {})
    parts = [record["description"], *map(str, record["action"].get("task_template", {}).values())]
    parts += [rationale.get("why", ""), *rationale.get("evidence", [])]
    title, details = one_line(record["title"]), "\n\n".join(filter(None, parts))
    branch = f"{refs.BUILDS}{atom_files.slug(title)}-{atom_files.digest(identifier)[:4]}"
    # The title may have changed since it was last built.
    branch = next((run["build"]["branch"] for run in runs.of(record) if "build" in run), branch)
    if not re.fullmatch(rf"{refs.BUILDS}[\w-]+", branch):  # a record can be imported
        branch = refs.BUILDS + identifier
    (base, detached), files = _base(desk, record), items.files(record)
    return Work(identifier, title, details, branch, base, None, files, record, None, detached)


def _base(desk: Desk, record: Suggestion | None) -> tuple[str, Path | None]:
    root, own = desk.project.root, items.branch(record) if record else ""
    if own[:1] not in "-" and refs.tip(root, own):
        return own, None
    # A worktree that was on no branch may have started one since.
    worktree = Origins(desk).worktree(record) if record and is_commit(own) else None
    if worktree and (branch := refs.current_branch(worktree)):
        return branch, None
    return refs.default_branch(root), worktree


def file_atom(desk: Desk, work: Work) -> Suggestion:
    """Give the atom an open item, to which the build's result can come back."""
    assert work.atom
    with _editing(desk, work.atom):
        pass
    if (record := atom_items.propose_again(desk, work.atom)) is None:
        raise Refused(f"{work.id} could not be filed in the inbox.", "`byway list` says why.")
    work.record = lookup.detailed(desk, record)
    return work.record


def note_provenance(desk: Desk, work: Work, step: str) -> None:
    if work.atom and work.atom.path.is_file():
        with _editing(desk, work.atom):
            provenance = atom_files.read(work.atom.path).provenance_with
            atom_files.update(
                work.atom.path, {"provenance": provenance(f"byway-{step}:{work.branch}")}
            )


def _editing(desk: Desk, atom: Atom) -> AbstractContextManager[None]:
    is_own = atom.path.parent == atom_items.default_folder(desk.project)
    return atom_items.editing(desk, atom.path.parent, "" if is_own else atom.text("project"))


def dead_anchor(root: Path, work: Work, commit: str) -> str:
    """Why the anchor no longer holds at this commit, or ""."""
    anchor = work.anchor
    if anchor is None:
        return ""
    if work.atom and not work.atom.text("anchor"):
        return "the atom names none"
    if not anchor.path:
        return f"issue {anchor} is closed" if issues.is_open(root, anchor.issue) is False else ""
    text = try_git(root, "cat-file", "blob", f"{commit}:{anchor.path}")
    if text is None:
        return f"{anchor.path} is not a tracked file"
    text = decode(text.encode("utf-8", "surrogateescape")).replace("\0", "")
    if work.atom and (name := work.atom.text("ask")):
        asks = find_asks([(anchor.path, text)])
        return "" if name in map(ask_name, asks) else f"the ask in {anchor.path} is no longer open"
    if anchor.line and not citations.has_line(text, anchor.line):
        return f"{anchor.path} has no line {anchor.line}"
    return ""
