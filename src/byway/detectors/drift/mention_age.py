"""Whether a line was written before the thing that it names went away."""

from collections.abc import Callable
from enum import Enum, auto

from byway.detectors.git_history import UNCOMMITTED, Commit, GitHistory
from byway.documents.context_files import ContextFile

_FORMER_NAMES = ("CLAUDE.md", "AGENTS.md")


class Age(Enum):
    """How much of a mention the file already had just before a commit."""

    SAME_LINE = auto()
    SAME_NAME = auto()
    LATER = auto()


def age_of_mention(
    history: GitHistory, file: ContextFile, line: int, name: str, ended: Commit
) -> Age:
    """A line that nobody touched since cannot be announcing the removal."""
    # Projects often turn CLAUDE.md into AGENTS.md, and leave a link or an import behind.
    siblings = [f"{file.folder}/{other}".lstrip("/") for other in _FORMER_NAMES]
    paths = [file.path, *(siblings if file.path in siblings else [])]
    written = file.text.split("\n")[line - 1].strip()
    age = Age.LATER
    for path in dict.fromkeys(paths):
        earlier = history.text_at(ended.parent, path)
        if written in earlier:
            return Age.SAME_LINE
        if name in earlier:
            age = Age.SAME_NAME
    return age


def last_to_have(
    history: GitHistory, path: str, name: str, has: Callable[[str], bool]
) -> tuple[Commit, str] | None:
    """The commit after which a file no longer `has` a name, and the file's text before it."""
    if has(text := history.text_at("HEAD", path)):
        return UNCOMMITTED, text
    for commit, text in history.versions(path):
        if name.lower() in text.lower() and has(text):
            return commit, text
    return None
