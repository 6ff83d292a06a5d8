"""One run of the hook in a project: the event, where things are, and the settings."""

import os
import time

from byway.hosts.events import Event
from byway.project.locate import BUILD_SCRATCH, STORE_FILE, Location, is_foreign, is_url, locate


class Visit:
    def __init__(self, event: Event, location: Location) -> None:
        from byway.hooks import cached_settings  # Not in projects that do without Byway.

        self.event = event
        self.location = location
        self.home = location.home
        self.now = time.time()
        self.settings = cached_settings.load(location, event.environ)
        self.is_team = is_url(location.store)
        self.store_file = os.path.join(location.store, STORE_FILE)

    def has_store(self) -> bool:
        return self.is_team or os.path.isfile(self.store_file)

    def is_in_a_build(self) -> bool:
        """A builder has one task. What it heard would be lost to the agents that it is for."""
        scratch = os.path.dirname(os.path.dirname(self.location.root))
        return os.path.basename(scratch).startswith(BUILD_SCRATCH)

    def bell(self) -> str:
        """The file that every change to the inbox touches, if it may wake this session."""
        if not (self.settings["hooks.wake"] and self.event.can_wake and self.event.attended):
            return ""
        from byway.inbox.delivery import bell

        return os.path.realpath(os.path.join(self.home, bell.NAME))

    def happened_within(self, name: str, seconds: float) -> bool:
        try:
            return abs(self.now - os.path.getmtime(os.path.join(self.home, name))) < seconds
        except OSError:
            return False

    def note(self, name: str, text: str = "") -> None:
        with open(os.path.join(self.home, name), "w", encoding="utf-8", errors="replace") as file:
            file.write(f"{text}\n")


def begin(event: Event) -> Visit | None:
    """Nothing, where Byway is not in use."""
    working_folder = event.cwd if os.path.isdir(event.cwd) else "."
    for folder in filter(None, (working_folder, event.project_folder)):
        location = locate(folder, event.environ)
        if os.path.isdir(location.home) and not is_foreign(location.anchor):
            return Visit(event, location)
    return None
