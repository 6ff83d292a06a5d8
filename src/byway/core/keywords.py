"""The words that say what a text is about, reduced so that their forms compare equal."""

import re
import unicodedata

_FILLER = frozenset(
    """a about above across add adding after again against all also an and another any are as at
    be because been before being best between both but by can choose choosing consider could decide
    did do does doing done during each either etc for from get had has have how if in instead into
    is it its just let make many may might more most much must need needed needs new no nor not now
    of off on once one only onto or other our out over own per pick same shall should since so some
    such than that the their them then there these they this those through to too two under until
    up upon us use used uses using versus very via vs want was way we were what when where whether
    which while who why will with within without would yet you your""".split()
)
_ENDING = re.compile(
    r"(?:i[sz](?:ation|ing|e[dr]?)|at(?:ion|ing|e[dr]?|or)|ing|ion|e?ly|e[dr]?|or)$"
)
_SHORTEST_STEM = 4


def fold(text: str) -> str:
    """Lower case, without accents."""
    if not text.isascii():
        parts = unicodedata.normalize("NFKD", text)
        text = "".join(part for part in parts if not "\u0300" <= part <= "\u036f")
        text = unicodedata.normalize("NFC", text)
    return text.casefold()


def stem(word: str) -> str:
    """`cache`, `caches` and `caching` share a stem. It need not be a word."""
    if word.endswith("ies") and len(word) > 4:
        word = word[:-3] + "y"
    elif word.endswith("s") and not word.endswith(("ss", "us", "is")) and len(word) > 3:
        word = word[:-1]
    if ending := _ENDING.search(word, _SHORTEST_STEM):
        return re.sub(r"([bdgmnprt])\1$", r"\1", word[: ending.start()])  # logging, log
    return word


def keywords(text: str) -> dict[str, str]:
    """Each stem with the word that first had it, in the text's order."""
    found: dict[str, str] = {}
    for word in re.findall(r"[^\W_]{2,}", fold(text)):
        if word not in _FILLER and not word.isdigit():
            found.setdefault(stem(word), word)
    return found


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


# Words that turn up in any engineering discussion, and so identify no topic.
GENERIC = _stems(
    """adopt allow api app application approach architecture automatic backend based build change
    code component configuration create data decision default design enable feature file format
    full handle handling implement implementation improve introduce large layer level library
    manage management migrate model module move non option pattern policy process project provide
    remove replace review rewrite run service set small solution store strategy structure support
    switch system test tool type update user version work"""
)


def topic_words(text: str, limit: int) -> list[str]:
    """The first few keywords. Generic ones count only where there are not three others."""
    found = keywords(text)
    specific = [word for root, word in found.items() if root not in GENERIC]
    generic = [word for root, word in found.items() if root in GENERIC]
    return [*specific, *generic[: max(3 - len(specific), 0)]][:limit]
