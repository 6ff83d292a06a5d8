"""The first stage: a model reads the replies, and points at the work that they leave undone."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Annotated, Any

from msgspec import Struct

from byway.llm import replies as model_replies
from byway.llm.model import BadReply, Prompt, clean
from byway.shortlist.atoms.atom_files import digest
from byway.shortlist.citations import SHORTEST_QUOTE
from byway.shortlist.envelope import Source, wrap
from byway.shortlist.loose_ends import prompts
from byway.shortlist.panel import entries, text_of
from byway.transcripts.replies import Reply

LONGEST_QUOTE, LONGEST_DESCRIPTION = 400, 500
SHORTEST_TITLE = 5
_LAYOUT = "*`"


class Entry(Struct):
    quote: Annotated[str, text_of(LONGEST_QUOTE)]
    title: Annotated[str, text_of(100)]
    description: Annotated[str, text_of(LONGEST_DESCRIPTION)] = ""


class Entries(Struct):
    loose_ends: list[Entry]


@dataclass
class Aside:
    """`quote` is cut from the reply itself, and never taken from the model."""

    title: str
    description: str
    quote: str
    reply: Reply

    @property
    def key(self) -> str:
        return f"loose-end-{digest(self.quote)}"


@dataclass
class Batch:
    """As many replies as one prompt holds."""

    replies: list[Reply]
    text: str = ""

    def prompt(self) -> Prompt[list[Any]]:
        return Prompt(
            f"sessions-read-{digest(self.text)}",
            prompts.READER,
            prompts.READ.format(sessions=self.text),
            model_replies.schema_of(Entries),
            partial(entries, key="loose_ends"),
        )

    def aside(self, value: Any) -> Aside:
        """Raises `BadReply` unless one of these replies holds the entry's quote."""
        entry = model_replies.convert(value, Entry)
        if len(title := clean(entry.title, 100)) < SHORTEST_TITLE:
            raise BadReply("It has no title.")
        for reply in reversed(self.replies):
            if quote := passage(reply.text, entry.quote):
                return Aside(title, clean(entry.description, LONGEST_DESCRIPTION), quote, reply)
        raise BadReply("No reply holds its quote.")


def batches(replies: list[Reply], room: int) -> list[Batch]:
    """A session stays whole if it can, since its later turns show what was taken up."""
    made = [Batch([])]
    for _, session in groupby(replies, lambda reply: reply.session):
        parts = [(reply, part) for reply in session for part in _envelopes(reply, room)]
        if len(made[-1].text) + sum(len(part) for _, part in parts) > room:
            made.append(Batch([]))
        for reply, part in parts:
            if len(made[-1].text) + len(part) > room:
                made.append(Batch([]))
            made[-1].replies.append(reply)
            made[-1].text += part
    return [batch for batch in made if batch.text]


def _envelopes(reply: Reply, room: int) -> Iterator[str]:
    """A long reply is divided rather than cut, since asides tend to come last."""
    name = f"session {digest(reply.session)}"
    asked = wrap(Source("person", name, reply.asked)) if reply.asked else ""
    for start in range(0, len(reply.text), step := room // 2):
        yield asked + wrap(Source("agent", name, reply.text[start : start + step]))
        asked = ""


def passage(text: str, quote: str) -> str:
    """The part of `text` that `quote` repeats, or "". Models drop Markdown and line breaks."""
    wanted, _ = _bare(quote)
    bare, places = _bare(text)
    if len(wanted) < SHORTEST_QUOTE or (start := bare.find(wanted)) < 0:
        return ""
    first, end = places[start], places[start + len(wanted) - 1] + 1
    first, end = len(text[:first].rstrip(_LAYOUT)), len(text) - len(text[end:].lstrip(_LAYOUT))
    return text[first:end][:LONGEST_QUOTE]


def _bare(text: str) -> tuple[str, list[int]]:
    """Without layout, and where each character was. An envelope shows `<` as `&lt;`."""
    text = text.replace("&lt;", "<   ")
    places = [n for n, char in enumerate(text) if not (char.isspace() or char in _LAYOUT)]
    return "".join(text[n] for n in places), places
