"""What a run is narrowed to: a topic, or a file or folder of the project."""

import os
from dataclasses import dataclass
from pathlib import Path

from byway.core.errors import InvalidInput
from byway.llm.model import clean
from byway.shortlist.target import Target
from byway.shortlist.words import stems

LONGEST_TOPIC = 500


@dataclass(frozen=True)
class Focus:
    """Either part may be empty. With both empty, the run is about the whole project."""

    topic: str = ""
    path: str = ""

    def holds(self, path: str) -> bool:
        return not self.path or path == self.path or path.startswith(f"{self.path}/")

    def relevance(self, path: str, text: str) -> float:
        """From 0 to 1. A word of the topic counts for more in a file's name than in its text."""
        if not self.holds(path):
            return 0
        if not (wanted := stems(self.topic)):
            return 1
        name, lowered = path.lower(), text.lower()
        shares = (1 if word in name else min(lowered.count(word), 10) / 12 for word in wanted)
        return sum(shares) / len(wanted)


def read_focus(target: Target, start: Path, text: str, file: Path | None) -> Focus:
    """`text` is a path if something has that name, seen from `start` or from the project's root."""
    text = text.strip()
    places = (folder / text for folder in (start, target.root / target.scope) if text)
    inside = (Path(os.path.realpath(place)) for place in places if os.path.exists(place))
    place = file or next((one for one in inside if one.is_relative_to(target.root)), None)
    if place is None:
        return Focus(clean(text, LONGEST_TOPIC))
    path = place.relative_to(target.root).as_posix()
    focus = Focus(clean(text, LONGEST_TOPIC) if file else "", "" if path == "." else path)
    if not any(map(focus.holds, target.files)):
        raise InvalidInput(
            f"{path} holds nothing that a model may see.",
            "Ignored files, secrets and shortlist.exclude are never sent. Name another path.",
        )
    return focus
