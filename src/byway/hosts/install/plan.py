"""Works out what `init` or `uninstall` would change, and then changes it."""

import contextlib
import difflib
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from byway.core.errors import BywayError, Refused
from byway.core.secrets import redact
from byway.core.text import decode, decode_exactly
from byway.hosts import calls
from byway.hosts.install import originals
from byway.hosts.install.installer import Installer
from byway.hosts.install.originals import EVERY_PROJECT
from byway.hosts.install.target import Rewrite, Target
from byway.hosts.settings_files import main_checkout
from byway.project.files import MEGABYTE, names_in, write_atomic
from byway.project.project import Project

_LARGEST_FILE = 128 * MEGABYTE  # A host may keep its prompts in the file that names its servers.


@dataclass(frozen=True)
class Step:
    """One file's content now and afterwards. `None` is no file; `note` says why one stays.

    A step that is `by_hand` is left to the person, because its file is read-only.
    """

    host: str
    target: Target
    before: bytes | None
    after: bytes | None
    note: str = ""
    by_hand: bool = False

    @property
    def changes(self) -> bool:
        return self.before != self.after

    @property
    def is_installed(self) -> bool:
        """Whether the file holds entries of Byway's now."""
        return self.target.remove(_text(self.before)) != _text(self.before)

    @property
    def works(self) -> bool:
        """Whether the file would do as it is, if more slowly."""
        slower, text = self.target.add_slower, _text(self.before)
        return not self.changes or (slower is not None and slower(text) == text)

    @property
    def verb(self) -> str:
        if self.by_hand or not self.changes:
            return "skip" if self.by_hand else "keep"
        return "create" if self.before is None else "delete" if self.after is None else "edit"

    def diff(self) -> str:
        old, new = (_text(data).splitlines() for data in (self.before, self.after))
        name = str(self.target.path)
        return redact("\n".join(difflib.unified_diff(old, new, name, name, n=1, lineterm="")))


def plan_install(hosts: Iterable[Installer], everywhere: bool = False) -> list[Step]:
    return [_unless_read_only(_install_step(*pair)) for pair in _targets(hosts, everywhere)]


def plan_uninstall(
    project: Project, hosts: Iterable[Installer], everywhere: bool = False
) -> list[Step]:
    entries, own = originals.load(project).files, _owners(project, everywhere)
    return [
        _unless_read_only(_uninstall_step(host, target, entries.get(str(target.path)), own))
        for host, target in _targets(hosts, everywhere)
    ]


def is_set_up(host: Installer, everywhere: bool) -> bool:
    """Whether `init` was run for this project, or with `--global`.

    Only the record can tell for a file that is shared, or that people often add Byway to by hand.
    """
    entries, own = originals.load(host.project).files, _owners(host.project, everywhere)
    for _, target in _targets([host], everywhere):
        entry = entries.get(str(target.path))
        if target.shared or everywhere:
            if entry and own.intersection(entry.projects):
                return True
        elif _uninstall_step(host.name, target, None, own).changes:
            return True
    return False


def install(project: Project, hosts: Iterable[Installer], everywhere: bool = False) -> list[Step]:
    """Plans afresh, because a running host may have rewritten its files during the prompt."""
    steps = plan_install(hosts, everywhere)
    kept = originals.load(project)
    own = EVERY_PROJECT if everywhere else str(main_checkout(project))
    for step in steps:
        entry = kept.files.setdefault(str(step.target.path), originals.Entry(step.before))
        entry.projects = sorted({*entry.projects, own})
        kept.note_missing_folders(step.target.path)
    _save(kept, project)  # The originals reach the disk before any file is touched.
    for number, step in enumerate(steps):
        try:
            _write(step)
        except Refused as error:
            if not any(earlier.changes for earlier in steps[:number]):
                raise
            undo = "byway uninstall --global" if everywhere else "byway uninstall"
            remedy = f"{error.remedy} Set-up is half done: `{undo}` takes it back."
            raise Refused(error.cause, remedy) from None
    if not everywhere:
        project.make_home()  # The hook acts only in projects that have this folder.
        project.save_store_location(project.store_location)
    return steps


def uninstall(project: Project, hosts: Iterable[Installer], everywhere: bool = False) -> list[Step]:
    steps = plan_uninstall(project, hosts, everywhere)
    kept, own = originals.load(project), _owners(project, everywhere)
    for step in steps:
        _write(step)
    done = {str(step.target.path) for step in steps}
    for path, entry in kept.files.items():
        if path in done or not Path(path).parent.exists():  # as in a worktree that was removed
            entry.projects = entry.others(own)
    kept.files = {path: entry for path, entry in kept.files.items() if entry.projects}
    _save(kept, project)
    if not kept.files:
        shutil.rmtree(calls.folder(project.environ), ignore_errors=True)
    kept.remove_empty_folders()
    return steps


def remove_unused_home(project: Project) -> None:
    """Take back the folder that `init` made, unless anything has been kept in it since."""
    if set(names_in(project.home)) <= {".gitignore", "origin", "seal"}:
        shutil.rmtree(project.home, ignore_errors=True)


def _targets(hosts: Iterable[Installer], everywhere: bool) -> Iterator[tuple[str, Target]]:
    for host in hosts:
        for target in host.global_targets() if everywhere else host.targets():
            yield host.name, target


def _owners(project: Project, everywhere: bool) -> set[str]:
    """A bare repository has no main checkout, so any of its worktrees may be on record."""
    return {EVERY_PROJECT} if everywhere else set(map(str, project.worktrees()))


def _unless_read_only(step: Step) -> Step:
    path = Path(os.path.realpath(step.target.path))
    folder = next(folder for folder in path.parents if os.path.exists(folder))
    is_protected = step.before is not None and not path.stat().st_mode & 0o222
    if step.changes and (is_protected or not os.access(folder, os.W_OK)):
        return replace(step, note="read-only", by_hand=True)
    return step


def _install_step(host: str, target: Target) -> Step:
    before = _read(target.path)
    step = Step(host, target, before, _rewritten(target, target.add, before))
    is_theirs = target.shared and before and not (step.changes or step.is_installed)
    return replace(step, note="your own version") if is_theirs else step


def _uninstall_step(
    host: str, target: Target, entry: originals.Entry | None, own: set[str]
) -> Step:
    before = _read(target.path)
    if "byway" not in _text(before).lower():
        return Step(host, target, before, before)
    if target.shared and entry and (others := entry.others(own)):
        users = ("`init --global`" if other == EVERY_PROJECT else other for other in others)
        return Step(host, target, before, before, f"still used by {', '.join(users)}")
    if entry and before != entry.original and before == _installed_over(target, entry.original):
        return Step(host, target, before, entry.original)
    if entry and target.remove_since:
        target = replace(target, remove=target.remove_since(_text(entry.original)))
    after = _rewritten(target, target.remove, before)
    if after == before:
        return Step(host, target, before, before, "your own version" if target.shared else "")
    if entry and _only_byway_changed(target, entry.original, _text(after)):
        return Step(host, target, before, entry.original)
    left_bare = not entry and _text(after).strip() == "{}"
    return Step(host, target, before, None if left_bare else after or None)


def _installed_over(target: Target, original: bytes | None) -> bytes | None:
    """What `init` makes of the original. A skill of an older Byway's is not worth restoring."""
    with contextlib.suppress(BywayError):
        return None if target.part == "skills" else _rewritten(target, target.add, original)
    return None


def _only_byway_changed(target: Target, original: bytes | None, cleaned: str) -> bool:
    """Whether the original can go back. One that held Byway's entries already cannot."""
    text = _text(original)
    try:
        return target.remove(text) == text and cleaned in (text, target.remove(target.add(text)))
    except (ValueError, RecursionError):
        return False


def _rewritten(target: Target, rewrite: Rewrite, data: bytes | None) -> bytes | None:
    try:
        text = rewrite(decode_exactly(data or b"", target.path))
    except (ValueError, RecursionError) as error:
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
        raise _cannot_edit(target.path, reason) from None
    if text == _text(data):
        return data
    if data and b"\r\n" in data:
        text = text.replace("\n", "\r\n")
    return text.encode("utf-8", "backslashreplace")


def _text(data: bytes | None) -> str:
    return decode(data or b"")


def _read(path: Path) -> bytes | None:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise _cannot_edit(path, "it is not a file")
        if status.st_size > _LARGEST_FILE:
            raise _cannot_edit(path, f"it is over the limit of {_LARGEST_FILE // MEGABYTE} MB")
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise _cannot("read", path, error) from None


def _write(step: Step) -> None:
    path = step.target.path
    if step.by_hand or not step.changes:
        return
    try:
        if step.after is None:
            path.resolve().unlink()
        else:
            # The hosts later put keys into the files that name MCP servers.
            private = step.before is None and step.target.part == "MCP server"
            write_atomic(path, step.after, 0o600 if private else None)
    except OSError as error:
        raise _cannot("write", path, error) from None


def _save(kept: originals.Originals, project: Project) -> None:
    try:
        originals.save(kept, project.environ)
    except OSError as error:
        raise _cannot("write", originals.path(project.environ), error) from None


def _cannot_edit(path: Path, reason: str) -> Refused:
    return Refused(
        f"Cannot edit {path}: {reason}.", "Correct the file and try again. Nothing was changed."
    )


def _cannot(verb: str, path: Path, error: OSError) -> Refused:
    return Refused(
        f"Cannot {verb} {path}: {error.strerror}.",
        "Check the path and its permissions, then run the command again.",
    )
