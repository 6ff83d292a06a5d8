"""What a checker's complaints have in common, without the details of any one of them."""

import re
from collections import Counter, defaultdict

_PLACE = re.compile(r"^(?:\d+:\d+ +(?:error +|warning +)?)?(?:Line \d+:? )?")
_PARTICULAR = re.compile(
    r"(`[^`]*`|\"[^\"]*\"|(?<!\w)'[^']*'|(?<![A-Z\d])\d+|\b[A-Za-z]+(?:[a-z][A-Z]|[._]\w)[\w.]*\w)"
)
_CODE = re.compile(r"[A-Z]+\d+: |\w[\w-]*: ")
_USUAL, _NEARLY_ALL = 0.25, 0.7
_MOST_VALUES, _LONGEST = 3, 120


def _parts(complaint: str) -> list[str]:
    """Its fixed words and its particulars, by turns."""
    text = _PLACE.sub("", complaint)
    lead = found[0] if (found := _CODE.match(text)) else ""
    first, *rest = _PARTICULAR.split(text.removeprefix(lead).partition(": ")[0])
    return [lead + first, *rest]


def shape(complaint: str) -> str:
    return "…".join(_parts(complaint)[::2])


def in_general(complaints: Counter[str]) -> list[str]:
    """The one or two usual ones. A particular stays if it recurs, for then it is the lesson."""
    alike: dict[str, list[list[str]]] = defaultdict(list)
    for complaint in complaints.elements():
        alike[shape(complaint)].append(_parts(complaint))
    least = max(_USUAL * complaints.total(), 2)
    usual = sorted((it for it in alike.values() if len(it) >= least), key=len, reverse=True)[:2]
    texts = ("".join(map(_recurring, zip(*parts, strict=False))) for parts in usual)
    kept: list[str] = []
    for text in (re.sub(r" ?\((?:line )?…\)", "", it)[:_LONGEST] for it in texts):
        words = set(text.split()) - {"…", "of"}
        if words and not any(words <= set(it.split()) or words >= set(it.split()) for it in kept):
            kept.append(text)
    return kept


def _recurring(values: tuple[str, ...]) -> str:
    most = 1 if values[0].isdigit() else _MOST_VALUES
    counts = {it: count for it, count in Counter(values).most_common(most) if count > 1}
    return " / ".join(counts) if sum(counts.values()) >= _NEARLY_ALL * len(values) else "…"
