"""Which changes are worth interrupting a person for, and the words that tell them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from byway.core import items
from byway.core.text import one_line, plural

if TYPE_CHECKING:
    from byway.core.record import Suggestion

# Most pressing first.
HEADINGS = {
    "blocking": "Blocking",
    "question": "Question",
    "build_failed": "Build failed",
    "built": "Build finished",
    "revised": "Revision",
}
_MOST_LINES = 10


class News(NamedTuple):
    kind: str
    project: str
    record: Suggestion


def message(found: Sequence[News]) -> tuple[str, str] | None:
    """One title and body for all that still waits for the person. None if nothing does."""
    waiting: dict[str, News] = {}
    for news in sorted(found, key=lambda news: list(HEADINGS).index(news.kind)):
        undone = ("pending", "accepted", "failed") if news.kind == "build_failed" else ("pending",)
        if news.record["status"] in undone and not _is_with_author(news):
            waiting.setdefault(news.record["suggestion_id"], news)
    if not waiting:
        return None
    told = [news for news in waiting.values() if not news.record["metadata"].get("private")]
    projects = list(dict.fromkeys(one_line(news.project) for news in told))
    lines = [_line(news, with_project=len(projects) > 1) for news in told[:_MOST_LINES]]
    if told[_MOST_LINES:]:
        lines.append(f"{len(told) - _MOST_LINES:,} more")
    if private := len(waiting) - len(told):
        lines.append(plural(private, "private item"))
    title = f"{plural(len(waiting), 'item needs', 'items need')} you"
    return f"{', '.join(projects) or 'Byway'}: {title}", "\n".join(lines)


def _is_with_author(news: News) -> bool:
    return items.awaits_revision(news.record) and news.kind != "build_failed"


def _line(news: News, *, with_project: bool) -> str:
    where = f" in {news.project}" if with_project else ""
    title, identifier = news.record["title"], news.record["suggestion_id"]
    return one_line(f"{HEADINGS[news.kind]}{where}: {title} ({identifier})")
