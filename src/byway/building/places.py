"""Each build's place in the queue: a file that also says what to clear up if the build is killed.

The file exists only while its item's lock is held, so one whose lock is free was left by a crash.
"""

import contextlib
import json
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from byway.actions.committing.scratch import remove_worktree
from byway.building import branches
from byway.core import runs
from byway.core.actors import SYSTEM
from byway.core.errors import BywayError
from byway.inbox import claims
from byway.inbox.desk import Desk
from byway.inbox.running import recovery
from byway.project.files import Busy, locked, names_in, write_atomic
from byway.project.locate import BUILD_SCRATCH
from byway.project.options.execution import PARALLEL_BUILDS
from byway.store.local import notices

_WORK, _CHECK = "work", "check"


class Place:
    def __init__(self, desk: Desk, path: Path) -> None:
        self._desk = desk
        self._path = path
        self.identifier = path.suffix[1:]
        self.error = ""
        self._noted: dict[str, str] = {}
        with contextlib.suppress(OSError, ValueError):
            self._noted = json.loads(path.read_bytes())

    def note(self, **facts: str) -> None:
        self._noted |= facts
        write_atomic(self._path, json.dumps(self._noted))

    def has_turn(self) -> bool:
        """Builds start in the order in which they were asked for."""
        recover(self._desk, but=self.identifier)
        ahead = [path for path in _paths(self._desk) if path < self._path]
        return len(ahead) < max(self._desk.project.settings.get(PARALLEL_BUILDS), 1)

    def worktree(self, commit: str, *, to_check: bool = False) -> Path:
        """Outside the project and its git folder, which agents treat as off limits."""
        root = self._desk.project.root
        if "scratch" not in self._noted:
            scratch = Path(tempfile.mkdtemp(prefix=BUILD_SCRATCH)).resolve()
            self.note(scratch=str(scratch), name=root.name)
        return branches.add_worktree(root, self._folder(_CHECK if to_check else _WORK), commit)

    def keep_work(self) -> str:
        """Once `note` has a `start`, the worktree is whole, and what differs is the agent's."""
        noted, commit = self._noted, ""
        if noted.get("start") and (worktree := self._folder(_WORK)).is_dir():
            commit = branches.keep(worktree, noted["branch"], noted["start"], noted["message"])
            self.note(start="")
        return commit

    def settle(self) -> str:
        """Keep the work, clear up, and give back an item that is still held, saying why."""
        try:
            kept = f"Its work is on {self._noted['branch']}." if self.keep_work() else ""
        except (BywayError, OSError) as error:
            kept = f"Its work is still in {self._folder(_WORK)}, as git could not keep it: {error}"
        else:
            self._clear_up()
        reason = self._give_back(kept)
        self._path.unlink(missing_ok=True)
        return reason

    def _folder(self, kind: str) -> Path:
        return Path(self._noted["scratch"], kind, self._noted["name"])

    def _clear_up(self) -> None:
        if (scratch := Path(self._noted.get("scratch", ""))).name.startswith(BUILD_SCRATCH):
            for kind in (_WORK, _CHECK):
                remove_worktree(self._desk.project.root, self._folder(kind))
            shutil.rmtree(scratch, ignore_errors=True)

    def _give_back(self, kept: str) -> str:
        with self._desk.transaction():
            record = self._desk.store.get(self.identifier)
            if not (record and runs.building(record)):
                return ""
            if claims.last_ran_elsewhere(self._desk, self.identifier):
                return ""
            was_asked = "stopped_by" in record["execution"]
            cause = "The build was stopped." if was_asked else "The build was cut off."
            reason = f"{self.error or cause} {kept}".strip()
            claims.requeue(self._desk.acting_as(SYSTEM), record, reason, failed=bool(self.error))
        return reason


@contextlib.contextmanager
def taken(desk: Desk, identifier: str) -> Iterator[Place]:
    """However the body ends, the item is not left held. The caller has its claim."""
    with locked(desk.project.home / "locks" / "builds.lock"):  # so that names appear in order
        place = Place(desk, desk.project.builds_folder / f"{time.time_ns():020}.{identifier}")
        place.note()
    try:
        yield place
    finally:
        place.settle()


def recover(desk: Desk, but: str = "") -> None:
    """Clear up after builds that were killed. None starts again."""
    for path in _paths(desk):
        if (identifier := path.suffix[1:]) == but:
            continue
        with contextlib.suppress(Busy, OSError), recovery.unclaimed(desk, identifier):
            if path.exists() and (reason := Place(desk, path).settle()):
                retry = f"To build it again: byway do {identifier}"
                notices.post(desk.project.store_folder, f"{identifier}: {reason} {retry}")


def _paths(desk: Desk) -> list[Path]:
    folder = desk.project.builds_folder
    return [folder / name for name in names_in(folder) if name[0].isdigit()]
