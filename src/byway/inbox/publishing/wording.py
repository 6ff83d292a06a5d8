"""Commit messages, branch names, and the text of pull requests and issues, made from items."""

import re
import unicodedata
from collections.abc import Sequence

from byway.core import items
from byway.core.record import Suggestion
from byway.core.text import one_line, plural, printable, shorten

PRIVATE = "is private: it may hold a secret, or text from your logs or shell history."
_LONGEST_SLUG = 40
_LONGEST_BODY = 60_000  # GitHub takes 65,536 characters
TRAILER = "Byway-Item"
_CODE_OR_ACTIVE = re.compile(
    r"(?ms)^(?P<fence>`{3,})[^`\n]*\n.*?^(?P=fence)`*$"
    r"|(?<![`\\])(?P<ticks>`+)(?!`)[^\n]*?(?<!`)(?P=ticks)(?!`)"
    r"|(?<![\w/])(?P<mention>@[A-Za-z0-9][\w/-]*)"
    r"|(?P<markup>[<`\\]|(?<=!)\[)"
)


def signature(record: Suggestion) -> str:
    """The last line of all that is written, by which a retry finds it again."""
    return f"{TRAILER}: {record['suggestion_id']}"


def message(record: Suggestion, *, with_reasons: bool = True) -> str:
    reasons = _reasons(record) if with_reasons else []
    return _signed(_paragraphs(one_line(record["title"]), *reasons), [record])


def branch_name(record: Suggestion) -> str:
    letters = unicodedata.normalize("NFKD", record["title"]).encode("ascii", "ignore").decode()
    slug = "-".join(re.findall(r"[a-z0-9]+", letters.lower()))
    if len(slug) > _LONGEST_SLUG:
        slug = slug[: _LONGEST_SLUG + 1].rpartition("-")[0]
    short_id = record["suggestion_id"].removeprefix(items.ID_PREFIX)[-6:]
    return "byway/" + "-".join(filter(None, (slug, short_id)))


def title(records: Sequence[Suggestion]) -> str:
    more = f", and {plural(len(records) - 1, 'more change')}" if records[1:] else ""
    return one_line(records[0]["title"]) + more


def pull_request(records: Sequence[Suggestion]) -> str:
    parts = []
    for record in records:
        heading = f"### {one_line(record['title'])}" if records[1:] else ""
        parts += [heading, *_reasons(record)]
    return _for_github(parts, records)


def issue(record: Suggestion, change: str) -> str:
    """`change` is the proposed diff or command, if there is one."""
    action = record["action"]
    question = action.get("question", "")
    parts = [
        *_reasons(record),
        "" if question in record["description"] else question,
        _listed("Options", action.get("options", [])),
        f"Assumed meanwhile: {action['assumption']}" if "assumption" in action else "",
        _listed("Evidence", items.further_evidence(record)),
        _listed("Files", [_code(path, " ") for path in items.files(record)]),
        "Proposed:\n\n" + _code(change.rstrip("\n"), "\n", 3) if change else "",
    ]
    return _for_github(parts, [record])


def _reasons(record: Suggestion) -> list[str]:
    said = [record["title"], record["description"], record.get("rationale", {}).get("why", "")]
    return list(dict.fromkeys(said))[1:]


def _listed(heading: str, lines: Sequence[str]) -> str:
    return "\n".join([f"{heading}:", *(f"- {one_line(line)}" for line in lines)]) if lines else ""


def _code(text: str, padding: str, least: int = 1) -> str:
    """Fenced with more backticks than the text has in a row, so that it cannot end the fence."""
    fence = "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
    padding = padding if least > 1 or "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def _for_github(parts: Sequence[str], records: Sequence[Suggestion]) -> str:
    """Outside code, @property would notify an account, <T> would vanish and an image would load."""

    def inert(match: re.Match[str]) -> str:
        if match["mention"]:
            return f"`{match[0]}`"
        return "\\" + match[0] if match["markup"] else match[0]

    text = shorten(_paragraphs(*parts), _LONGEST_BODY)
    return _signed(_CODE_OR_ACTIVE.sub(inert, text), records)


def _signed(text: str, records: Sequence[Suggestion]) -> str:
    """No item can sign for another."""
    text = text.replace(f"{TRAILER}:", "Byway item:")
    return _paragraphs(text, "\n".join(map(signature, records)))


def _paragraphs(*parts: str) -> str:
    lines = (part.replace("\r\n", "\n").strip() for part in parts)
    return "\n\n".join(printable(part) for part in lines if part) + "\n"
