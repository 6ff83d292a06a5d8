"""What the project already tells its agents, so that nothing is proposed twice."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from byway.detectors.git_history import GitHistory
from byway.detectors.mining.evidence import Evidence
from byway.detectors.observations import Observations
from byway.documents.context_files import ContextFile
from byway.hosts.context import is_read_by
from byway.hosts.table import WITH_LOGS

_SKILL_FOLDERS = [host.skills_folder for host in WITH_LOGS if host.skills_folder]
_COMMAND_FOLDERS = [folder for host in WITH_LOGS for folder in host.command_folders]
_CLOSE_TOGETHER = 300  # characters between two steps of one procedure


class Mention(NamedTuple):
    path: str
    line: int
    text: str


def whole(phrase: str) -> re.Pattern[str]:
    """Matches `npm test` in `npm run test`, but not in `npm test:ci`."""
    words = [re.escape(word) for word in phrase.removeprefix("./").split() if word != "run"]
    spaced = r"[ \t]+(?:run[ \t]+)?".join(words or ["run"])
    return re.compile(rf"(?<![\w-]){spaced}(?![\w-]|:\w)", re.IGNORECASE)


def in_reach(seen: Observations) -> list[ContextFile]:
    """What only other hosts are told does not help the agents whose logs are read."""
    hosts = seen.load(Evidence).hosts or {host.name for host in WITH_LOGS}
    ours = [file for file in seen.context_files if not file.host or is_read_by(file, hosts)]
    return ours if any(file.always_loaded for file in ours) else seen.context_files


def invokable(seen: Observations) -> list[str]:
    """The files of skills, commands and subagents, whether or not git ignores them."""
    return [
        path.relative_to(seen.root).as_posix()
        for folder in dict.fromkeys([*_SKILL_FOLDERS, *_COMMAND_FOLDERS])
        for path in sorted((seen.root / folder).rglob("*.md"))
        if path.name == "SKILL.md" or folder in _COMMAND_FOLDERS
    ]


class Known:
    """The context files, skills, commands and subagents. Get it with `seen.load(Known)`."""

    def __init__(self, seen: Observations) -> None:
        self._seen = seen
        self._files = files = sorted(in_reach(seen), key=lambda file: not file.always_loaded)
        self.invokable = invokable(seen)
        self.texts = {file.path: file.text for file in files}
        self.texts |= {path: seen.tree.read(path) or "" for path in self.invokable}

    def line_with(self, *phrases: str) -> Mention | None:
        """The first line that has all of these."""
        first, *others = map(whole, phrases)
        for path, text in self.texts.items():
            position = 0
            while found := first.search(text, position):
                start = text.rfind("\n", 0, found.start()) + 1
                position = text.find("\n", found.start()) + 1 or len(text)
                if all(pattern.search(text, start, position) for pattern in others):
                    return _at(path, text, start)
        return None

    def file_with(self, *phrases: str) -> str | None:
        patterns = list(map(whole, phrases))
        texts = self.texts.items()
        return next((path for path, text in texts if all(it.search(text) for it in patterns)), None)

    def procedure(self, steps: Sequence[str]) -> Mention | None:
        """Where these commands stand close together and in this order."""
        first, *others = map(whole, steps)
        for path, text in self.texts.items():
            tightest: tuple[int, int] | None = None
            for start in first.finditer(text):
                end: re.Match[str] | None = start
                reach = start.end() + _CLOSE_TOGETHER * len(others)
                for pattern in others:
                    end = end and pattern.search(text, end.end(), reach + _CLOSE_TOGETHER)
                    if end and end.start() > reach:
                        end = None
                if end and (tightest is None or end.end() - start.start() < tightest[0]):
                    tightest = end.end() - start.start(), start.start()
            if tightest:
                return _at(path, text, tightest[1])
        return None

    def written_at(self, mention: Mention) -> float:
        span, history = f"-L{mention.line},{mention.line}", self._seen.load(GitHistory)
        blame = history.ask("blame", "--porcelain", span, "--", mention.path)
        found = re.search(r"^committer-time (\d+)", blame, re.MULTILINE)
        return int(found[1]) if found else (self._seen.root / mention.path).stat().st_mtime

    @cached_property
    def prose(self) -> list[str]:
        """The context files' paragraphs and list items, in lower case and without code blocks."""
        documents = (file.document for file in self._files)
        return [block.text.lower() for document in documents for block in document.blocks]


def _at(path: str, text: str, position: int) -> Mention:
    start, end = text.rfind("\n", 0, position) + 1, text.find("\n", position)
    return Mention(path, text.count("\n", 0, start) + 1, text[start : end if end >= 0 else None])
