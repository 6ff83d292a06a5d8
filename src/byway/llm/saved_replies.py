"""A run's finished replies on disk, so that none is paid for twice."""

import json
import shutil
import time
from pathlib import Path
from typing import Any, TypeVar

from byway.llm import replies
from byway.llm.model import BadReply, Prompt
from byway.project.files import write_atomic

T = TypeVar("T")

KEEP_SECONDS = 24 * 3600


class SavedReplies:
    """One file for each finished call, by the call's name. A day later the run starts afresh."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        if folder.is_dir() and time.time() - folder.stat().st_mtime > KEEP_SECONDS:
            self.clear()

    def recall(self, prompt: Prompt[T]) -> T | None:
        try:
            return prompt.check(replies.decode(self._path(prompt).read_text(encoding="utf-8")))
        except (OSError, ValueError, BadReply):
            return None

    def keep(self, prompt: Prompt[Any], value: Any) -> None:
        write_atomic(self._path(prompt), json.dumps(value))

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _path(self, prompt: Prompt[Any]) -> Path:
        return self._folder / f"{prompt.name}.json"
