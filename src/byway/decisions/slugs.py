"""Folder names for problems, and finding a decision by any name that a person might use."""

import re

from byway.core.blobs import short_hash
from byway.core.errors import InvalidInput, NotFound
from byway.core.keywords import fold, keywords
from byway.core.text import did_you_mean, one_line
from byway.documents.decision_records import Decision
from byway.documents.outline import as_block, plain

SLUG_LIMIT = 60
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


def slugify(text: str, most_words: int | None = None) -> str:
    spelled = re.sub(r"(?<=\b[a-z])#", "sharp", fold(text).replace("++", "pp"))
    words = re.findall(r"[^\W_]+", re.sub("['’]", "", spelled))
    if not words:
        raise InvalidInput("The problem has no words in it.", "Say what has to be decided.")
    if most_words and len(words) > most_words:
        words = words[:most_words]
        while len(words) > 1 and not keywords(words[-1]):  # "…-after-a" reads as cut off
            words.pop()
    slug = "-".join(words)
    if len(slug) > SLUG_LIMIT:
        # Long problems often start alike, and must not share a folder.
        start = slug[: SLUG_LIMIT - 7].rpartition("-")[0] or slug[: SLUG_LIMIT - 7]
        slug = f"{start}-{short_hash(slug, 6)}"
    return f"{slug}-decision" if _WINDOWS_DEVICE.fullmatch(slug) else slug


def titled(problem: str, choice: str) -> str:
    """A team's records are named for what was decided, and not only for the question."""
    problem = one_line(problem).rstrip(".:")
    return f"{problem}{'' if problem.endswith('?') else ':'} {one_line(choice).rstrip('.')}"


def same_problem(decisions: list[Decision], text: str) -> Decision | None:
    """The decision that has this slug, title or statement."""
    slug, wording = slugify(text), fold(plain(as_block(text)))
    by_slug = (each for each in decisions if fold(each.slug) in (fold(text), slug))
    by_papers = (each for each in decisions if each.papers in (text, slug))
    by_wording = (each for each in decisions if wording in (fold(each.title), fold(each.problem)))
    return next(by_slug, None) or next(by_papers, None) or next(by_wording, None)


def find(decisions: list[Decision], name: str) -> Decision:
    """By slug, statement, number, the start of a slug, or words that only one title has."""
    if exact := same_problem(decisions, name):
        return exact
    words = keywords(name).keys()
    number = re.fullmatch(r"(?i)(?:adr[- ]?)?0*(\d+)", name)
    matches = (
        [e for e in decisions if number and re.match(rf"(?i)(?:adr\W?)?0*{number[1]}\b", e.slug)]
        or [each for each in decisions if fold(each.slug).startswith(slugify(name))]
        or [e for e in decisions if words and words <= keywords(f"{e.slug} {e.title}").keys()]
    )
    if len(matches) == 1:
        return matches[0]
    if matches:
        slugs = ", ".join(each.slug for each in matches[:8])
        raise InvalidInput(f"{len(matches)} decisions match {name!r}: {slugs}.", "Give one slug.")
    hint = did_you_mean(slugify(name), [each.slug for each in decisions])
    raise NotFound(
        f"There is no decision {name!r}.{hint}", "`byway decisions list` shows them all."
    )
