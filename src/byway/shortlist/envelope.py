"""Wraps project text as untrusted data, within a size budget."""

import html
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from byway.core.secrets import REDACTED, redact, redact_known
from byway.core.text import one_line, printable
from byway.shortlist import outline

TAG = "untrusted-data"
SMALLEST_USEFUL = 1500
MAX_LINE = 1000

_OPENS_A_TAG = re.compile("[<＜﹤]")
_CUT = "\n[cut to fit]"


class Source(NamedTuple):
    """One piece of grounding. A file's lines are `numbered`, so that they can be cited.

    One that is too long loses its end or, if it is `outlined`, its least telling lines.
    """

    kind: str
    name: str
    text: str
    numbered: bool = False
    outlined: bool = False


@dataclass
class Packed:
    """Envelopes that fit a budget, with the names of what was sent, shortened and left out."""

    text: str = ""
    sent: list[str] = field(default_factory=list)
    shortened: list[str] = field(default_factory=list)
    omitted: list[str] = field(default_factory=list)


def wrap(source: Source) -> str:
    """No angle bracket survives inside, so the text can neither close this nor open another."""
    name = html.escape(one_line(redact(source.name)))
    text = number_lines(source.text) if source.numbered else source.text
    inert = _OPENS_A_TAG.sub("&lt;", printable(redact(text)))
    return (
        f'<{TAG} kind="{source.kind}" name="{_OPENS_A_TAG.sub("&lt;", name)}">\n{inert}\n</{TAG}>\n'
    )


def number_lines(text: str) -> str:
    lines = enumerate(text.split("\n"), start=1)
    return "\n".join(f"{number}| {line}" for number, line in lines if line.strip())


def redact_lines(text: str) -> str:
    """Redacted with every line still at its number, so that any part of it is safe to show."""
    if "PRIVATE KEY" in text:
        found: list[str] = []
        redact_known(text, found)
        for secret in (secret for secret in found if "\n" in secret):
            text = text.replace(secret, REDACTED + "\n" * secret.count("\n"))
    return redact(text)


def fit(source: Source, limit: int) -> tuple[str, bool]:
    """The envelope in at most `limit` characters ("" if none fits), and whether it is whole."""
    # Cut late, after redaction: half a secret would no longer be recognised.
    whole = wrap(source._replace(text=source.text[: limit + MAX_LINE]))
    if len(whole) <= limit and len(source.text) <= limit + MAX_LINE:
        return whole, True
    if source.outlined:
        named = Source(f"{source.kind} outline", source.name, "")
        lines = outline.outline(source.name, redact_lines(source.text), limit - len(wrap(named)))
        return (fit(named._replace(text=lines), limit)[0] if lines else ""), False
    ending = f"{_CUT}\n</{TAG}>\n"
    start, end = whole.index("\n") + 1, min(limit, len(whole)) - len(ending)
    if end <= start:
        return "", False
    line_end = whole.rfind("\n", max(start, end - MAX_LINE), end)
    return whole[: line_end if line_end > 0 else end] + ending, False


def pack(sources: Sequence[Source], weights: Mapping[str, float], budget: int) -> Packed:
    """Each kind gets its share, and what it does not need goes to the others."""
    by_kind = {kind: [source for source in sources if source.kind == kind] for kind in weights}
    needs = {kind: sum(map(_size, group)) for kind, group in by_kind.items()}
    shares = _divide(budget, list(needs.values()), list(weights.values()))
    packed = Packed()
    allowed = 0
    for group, share in zip(by_kind.values(), shares, strict=True):
        allowed += share
        _pack_kind(group, allowed, packed)
    return packed


def _pack_kind(group: list[Source], allowed: int, packed: Packed) -> None:
    """Sources come best first. A few read in part are worth more than scraps of all."""
    room = allowed - len(packed.text)
    least: list[int] = []
    for source in group:
        skeleton = outline.skeleton_size(source.name, source.text) if source.outlined else 0
        need = min(_size(source), max(SMALLEST_USEFUL, min(2 * skeleton, room // 4)))
        if least and sum(least) + need > room:
            break
        least.append(need)
    count = len(least)
    packed.omitted += [source.name for source in group[count:]]
    wanted = [_size(source) - need for source, need in zip(group, least, strict=False)]
    claims = [need / place for place, need in enumerate(least, start=1)]
    extras = _divide(max(room - sum(least), 0), wanted, claims)
    limits = [min(need + extra, room) for need, extra in zip(least, extras, strict=True)]
    spare = room - sum(limits)
    for source, limit in zip(group, limits, strict=False):
        text, is_whole = fit(source, limit + spare)
        spare += limit - len(text)
        packed.text += text
        (packed.sent if text else packed.omitted).append(source.name)
        if text and not is_whole:
            packed.shortened.append(source.name)


def _size(source: Source) -> int:
    """A little more than its envelope will take."""
    text = source.text
    numbers = 7 * (text.count("\n") + 1) if source.numbered else 0
    return int(len(text) * 1.05) + numbers + 3 * text.count("<") + len(source.name) + 100


def _divide(total: int, needs: Sequence[int], weights: Sequence[float]) -> list[int]:
    """Weighted shares of `total`, none larger than its need."""
    shares = [0] * len(needs)
    waiting = sorted(range(len(needs)), key=lambda index: needs[index] / weights[index])
    weight_left = float(sum(weights))
    for index in waiting:
        shares[index] = min(needs[index], total, int(total * weights[index] / weight_left))
        total -= shares[index]
        weight_left -= weights[index]
    return shares
