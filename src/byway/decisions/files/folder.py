"""Writes to `.decisions/`. Every write can be repeated, so an interrupted command can be rerun."""

import contextlib
import os
import posixpath
import tempfile
from collections.abc import Iterator, Mapping
from datetime import date
from pathlib import Path

import msgspec

from byway.core.blobs import short_hash
from byway.core.errors import Refused
from byway.decisions.dossier import Dossier
from byway.decisions.files import knowledge, problem_index, team_records
from byway.decisions.files.decision_index import Entry, MasterIndex
from byway.decisions.files.templating import render
from byway.documents import frontmatter
from byway.documents.decision_files import DOSSIER_FILE, FOLDER
from byway.documents.decision_records import Decision, read_decision
from byway.documents.page import Page, confined, write_file
from byway.inbox.desk import Desk
from byway.project.files import locked, names_in, read_text, remove_leftovers


class DecisionFolder:
    """The files of `.decisions/`. What it writes is signed by the desk's actor and dated today."""

    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.root = desk.project.root
        self.today = date.fromtimestamp(desk.now()).isoformat()

    @property
    def actor(self) -> str:
        """Who is writing, and through which agent client."""
        actor = self.desk.actor
        return (
            f"{actor.name} (through {actor.host})" if actor.is_person and actor.host else actor.name
        )

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        """Keeps two commands from editing the same index at once."""
        folder = None
        with contextlib.suppress(OSError):
            folder = self.desk.project.make_home()
        if folder is None or not os.access(folder, os.W_OK):  # as in an agent's sandbox
            folder = Path(tempfile.gettempdir(), f"byway-{short_hash(os.fsencode(self.root))}")
        with locked(folder / "decisions.lock"):
            for name in (FOLDER, knowledge.FOLDER):
                remove_leftovers(self.root / name)  # or they would be committed with the records
            yield

    def write(self, slug: str, name: str, text: str) -> None:
        write_file(self.root, f"{FOLDER}/{slug}/{name}", text)

    def exists(self, slug: str, name: str) -> bool:
        return confined(self.root, f"{FOLDER}/{slug}/{name}").exists()

    def remove(self, slug: str, name: str) -> None:
        (confined(self.root, f"{FOLDER}/{slug}") / name).unlink(missing_ok=True)

    def log(
        self, slug: str, event: str, summary: str, fields: Mapping[str, str] | None = None
    ) -> None:
        """Add an entry, unless it is the last one already, as when a command is run again."""
        values = {"event": event, "summary": summary, "fields": fields or {}}
        entry = render("log-entry", date=self.today, actor=self.actor, **values)
        page = Page(self.root, f"{FOLDER}/{slug}/log.md")
        if not page.text.rstrip().endswith(entry.strip()):
            page.append(entry)
            page.save()

    def log_once(self, slug: str, entry: str) -> None:
        """Add an entry that can never recur, even if others have followed it."""
        page = Page(self.root, f"{FOLDER}/{slug}/log.md")
        if entry.strip() not in page.text:
            page.append(entry)
            page.save()

    def list_in_index(self, entry: Entry) -> None:
        index = MasterIndex(self.root)
        index.put(entry)
        index.save()

    def publish(self, slug: str, name: str, version: int, text: str) -> Decision:
        """Write a version of the record. Earlier ones are kept, and marked superseded."""
        path = f"{FOLDER}/{slug}/{name}"
        old = read_decision(self.root, slug)
        if old and old.version < version and old.path.casefold() == path.casefold():
            page = Page(self.root, old.path)
            page.set_fields(status="superseded", superseded_by=name)
            page.save(f"{FOLDER}/{slug}/adr-v{old.version}.md")
        write_file(self.root, path, text)
        new = read_decision(self.root, slug)
        assert new is not None
        return self.mark_earlier(new)

    def mark_earlier(self, new: Decision) -> Decision:
        name = posixpath.basename(new.path)
        for earlier in new.earlier:
            page = Page(self.root, earlier)
            if not frontmatter.read(page.text).data.get("superseded_by"):
                page.set_fields(status="superseded", superseded_by=name)
                page.save()
        return new

    def read(self, slug: str) -> Decision | None:
        return read_decision(self.root, slug)

    def supersede(self, old: Decision, new: Decision) -> None:
        """Mark a record that one in a team's folder replaces."""
        team_records.supersede(self.root, old, new)
        if old.in_own_folder:
            problem_index.update(self.root, self.read(old.slug) or old, self.today, "superseded")
            self.unlist(old.slug)

    def unlist(self, slug: str) -> None:
        """The index is of `.decisions/` alone."""
        index = MasterIndex(self.root)
        index.retire([each for each in index.rows() if each.slug == slug])
        index.save()

    def under_way(self) -> list[str]:
        """The slugs that are being decided."""
        top = self.root / FOLDER
        return [name for name in names_in(top) if (top / name / DOSSIER_FILE).is_file()]

    def load(self, slug: str) -> Dossier:
        path = f"{FOLDER}/{slug}/{DOSSIER_FILE}"
        try:
            dossier = msgspec.json.decode(read_text(confined(self.root, path)), type=Dossier)
            dossier.slug = slug
            dossier.verify()
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise Refused(
                f"{path} is damaged: {error}.",
                f"Restore it from git, or delete it and run `byway decide {slug}` again.",
            ) from None
        return dossier

    def save(self, dossier: Dossier) -> None:
        text = msgspec.json.format(msgspec.json.encode(dossier), indent=2).decode()
        self.write(dossier.slug, DOSSIER_FILE, text + "\n")


def next_version(old: Decision | None) -> tuple[int, str]:
    """The number and file name of the version after `old`.

    A confirmed record keeps its file, since code and documents link to it. A stub gives way.
    """
    if old is None or not old.is_recorded:
        return 1, "adr.md"
    version = old.version + 1
    gives_way = old.standing != "confirmed" and posixpath.basename(old.path).casefold() == "adr.md"
    return version, "adr.md" if gives_way or not old.in_own_folder else f"adr-v{version}.md"


def entry_for(decision: Decision, parent: str = "") -> Entry:
    return Entry(
        decision.slug, decision.title, decision.date, decision.standing, decision.outcome, parent
    )
