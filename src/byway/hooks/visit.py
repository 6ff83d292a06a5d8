"""One run of the hook in a project: the event, where things are, and the settings."""

import os
import time

from byway.hosts.events import Event
from byway.project.locate import STORE_FILE, Location, is_foreign, is_url, locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


class Visit:
    def __init__(self, event: Event, location: Location, environ: "Mapping[str, str]") -> None:
        from byway.hooks import cached_settings  # Not in projects that do without Byway.

        self.event = event
        self.location = location
        self.environ = environ
        self.home = location.home
        self.now = time.time()
        self.settings = cached_settings.load(location, environ)
        self.is_team = is_url(location.store)
        self.store_file = os.path.join(location.store, STORE_FILE)
        # Claude Code says when nobody is watching, as under `claude -p`.
        self.attended = environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"

    def has_store(self) -> bool:
        return self.is_team or os.path.isfile(self.store_file)

    def happened_within(self, name: str, seconds: float) -> bool:
        try:
            return abs(self.now - os.path.getmtime(os.path.join(self.home, name))) < seconds
        except OSError:
            return False

    def note(self, name: str, text: str = "") -> None:
        with open(os.path.join(self.home, name), "w", encoding="utf-8", errors="replace") as file:
            file.write(f"{text}\n")


def begin(event: Event, environ: "Mapping[str, str]") -> Visit | None:
    """Nothing, where Byway is not in use."""
    working_folder = event.cwd if os.path.isdir(event.cwd) else "."
    for folder in filter(None, (working_folder, environ.get("CLAUDE_PROJECT_DIR"))):
        location = locate(folder, environ)
        if os.path.isdir(location.home) and not is_foreign(location.anchor):
            return Visit(event, location, environ)
    return None
