"""Which replies a model has yet to read."""

import contextlib
from pathlib import Path

import msgspec

from byway.llm.saved_replies import KEEP_SECONDS
from byway.project.files import write_atomic
from byway.project.project import Project
from byway.transcripts.replies import FOLDER, Reply, read_replies


class _State(msgspec.Struct):
    """Ids of replies. `begun` are those of an unfinished run, which was agreed to for `route`."""

    read: set[str] = set()
    begun: set[str] = set()
    route: str = ""
    begun_at: float = 0


class Backlog:
    """An unfinished run keeps to the replies that it began with.

    Logs grow meanwhile, not least that of an agent which answers exported prompts.
    """

    def __init__(self, project: Project, logs: Path | None, destination: str, now: float) -> None:
        self._project, self._now = project, now
        self._route = ascii([destination, logs and logs.resolve()])
        self._path = project.home / FOLDER / "replies.json"
        self.warnings: list[str] = []
        found, state = read_replies(project, logs, self.warnings), self._load()
        unread = [reply for reply in found if reply.id not in state.read]
        resumes = state.route == self._route and now - state.begun_at < KEEP_SECONDS
        begun = [reply for reply in unread if resumes and reply.id in state.begun]
        self.replies = begun or unread
        self.is_agreed = bool(begun)
        self.read_before = len(found) - len(unread)

    def size(self) -> dict[str, int]:
        return {
            "sessions": len({reply.session for reply in self.replies}),
            "replies": len(self.replies),
            "chars": sum(len(reply.asked) + len(reply.text) for reply in self.replies),
            "read_before": self.read_before,
        }

    def begin(self) -> None:
        if not self.is_agreed:
            begun = {reply.id for reply in self.replies}
            self._save(_State(self._load().read, begun, self._route, self._now))

    def finish(self, unsettled: list[Reply]) -> None:
        """The `unsettled` replies wait for the next run."""
        settled = {reply.id for reply in self.replies} - {reply.id for reply in unsettled}
        self._save(_State(self._load().read | settled))

    def _load(self) -> _State:
        """A folder that came in a download cannot agree to anything."""
        with contextlib.suppress(OSError, msgspec.DecodeError):
            if not self._project.is_foreign():
                return msgspec.json.decode(self._path.read_bytes(), type=_State)
        return _State()

    def _save(self, state: _State) -> None:
        self._project.make_home()
        write_atomic(self._path, msgspec.json.encode(state))
