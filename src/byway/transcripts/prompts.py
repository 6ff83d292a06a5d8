"""Read a session's prompts from its log again. The index keeps none of their words."""

import contextlib

from byway.hosts.transcript import Listener, Place
from byway.transcripts.log_index import LogIndex
from byway.transcripts.sources import reader_of


class _Prompts(list[str], Listener):
    def prompt(self, prompt_id: str, text: str) -> None:
        self.append(text)


def prompts_of(index: LogIndex, session: str) -> list[str]:
    """Empty if the host has deleted the log. Nothing here is redacted yet."""
    prompts = _Prompts()
    for path, host in index.logs_of(session):
        reader = reader_of(host)(Place(), prompts)
        with contextlib.suppress(OSError):
            for line, _ in reader.rows(path):
                with contextlib.suppress(ValueError):
                    reader.feed(line)
    return prompts
