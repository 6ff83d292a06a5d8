"""The words by which a topic or an idea is looked for in code."""

import re

STEM = 6

_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])|[^\W\d_a-zA-Z]{2,}")
_NAME = re.compile(r"\w*[a-z](?:_[a-zA-Z]|[A-Z])\w*|\w+(?=\()|(?<=`)\w+(?=`)|(?<=--)\w[\w-]+")
_PLURAL = re.compile(r"(?:(?<=x)|(?<=ch|sh|ss))es$|(?<=\w{3}[^s])s$")
_COMMON = frozenset(
    "add all and any are can for from has have how into its let make new not one only our should "
    "that the their them then there this use what when where which with would".split()
)


def stems(text: str) -> set[str]:
    """Cut short, so that "completions" finds `complete`."""
    words = {word.lower() for word in _WORD.findall(text)} - _COMMON
    return {_PLURAL.sub("", word)[:STEM] for word in words}


def names(text: str) -> set[str]:
    """What is written like a name from code, such as `term_len`, `TextWrapper` or `--atomic`."""
    return {name.lower() for name in _NAME.findall(text) if len(name) > 3}
