"""Filtering and searching decisions. It writes nothing."""

from datetime import date
from typing import Any

from byway.core.errors import InvalidInput
from byway.core.keywords import fold, keywords
from byway.documents.decision_records import Decision, unresolved
from byway.documents.decision_status import STANDINGS, standing_of


def with_status(decisions: list[Decision], statuses: str) -> list[Decision]:
    """`statuses` is a comma list. Synonyms, such as accepted and confirmed, select each other."""
    words = [word for part in statuses.split(",") if (word := part.strip().casefold())]
    if not words or "all" in words:
        return decisions
    in_use = {each.status for each in decisions}
    for word in words:
        if standing_of(word) == "draft" and word not in ("draft", *in_use):
            raise InvalidInput(
                f"There is no status {word!r}.", f"Use {', '.join(STANDINGS)} or all."
            )
    standings = {standing_of(word) for word in words}
    return [each for each in decisions if each.standing in standings]


def search(decisions: list[Decision], query: str) -> list[Decision]:
    """Records that have every keyword: in the title first, then the gist, then anywhere."""
    wanted = keywords(query) or {word: word for word in fold(query).split()}

    def has_all(text: str) -> bool:
        """Stemming is slow, so it is left for words that are not there as they were typed."""
        text = fold(text)
        absent = [root for root, word in wanted.items() if word not in text]
        return all(root in text for root in absent) and (
            not absent or keywords(text).keys() >= set(absent)
        )

    def depth(decision: Decision) -> int | None:
        title = f"{decision.slug} {decision.title}"
        gist = f"{title} {decision.problem} {decision.outcome}"
        texts = (title, gist, "\n".join([gist, *decision.outline.lines]))
        return next((number for number, text in enumerate(texts) if has_all(text)), None)

    found = [(level, each) for each in decisions if (level := depth(each)) is not None]
    return [each for _, each in sorted(found, key=lambda pair: pair[0])]


def backlog(decisions: list[Decision], now: float) -> list[dict[str, Any]]:
    """Deferred topics with their age and blockers. The unblocked come first, then the oldest."""
    rows: list[dict[str, Any]] = [
        {
            **each.brief(),
            "age_days": _age(each.date, now),
            "resume_when": each.outcome,
            "unresolved": unresolved(each, decisions),
        }
        for each in with_status(decisions, "deferred")
    ]
    return sorted(rows, key=lambda row: (bool(row["unresolved"]), row["date"]))


def _age(day: str, now: float) -> int | None:
    try:
        return (date.fromtimestamp(now) - date.fromisoformat(day)).days
    except ValueError:
        return None
