"""Rewrites a change that was typed in ASCII with the characters that the file really has."""

import re
from collections.abc import Iterator, Sequence

from byway.actions.diffing import opcodes

_TOKEN = re.compile(r"\w+|\.\.\.|-{1,3}|(?<=\S) +(?=\S)|.", re.DOTALL)
_DASH = "\u2010-\u2015\u2212"
_STANDS_FOR = {
    '"': '["\u201c-\u201f\xab\xbb\u2033]',
    "'": "['\u2018-\u201b\u02bc\u2032]",
    "...": r"\.\.\.|\u2026",
    "-": f"[-{_DASH}]",
    "--": f"[-{_DASH}]{{2}}|[\u2013\u2014]",
    "---": f"[-{_DASH}]{{3}}|\u2014",
}
_SPACE = "[ \xa0\u2000-\u200a\u202f]"
_MARGIN = r"[^\S\n]*(?![^\S\n])"  # all of it, so that the search never backs up

Lines = list[str]


def respelled(
    lines: Sequence[str], old: Lines, new: Lines, *, whole_lines: bool = False
) -> list[tuple[Lines, Lines]]:
    """`old` and `new` in each other spelling that the file has for `old`.

    What `new` takes over from `old` keeps the file's characters. What it adds stays as typed.
    """
    text = "\n".join(lines)
    if (text.isascii() and "\t" not in text) or not any(line.strip() for line in old):
        return []
    if _letters("".join(old)) not in _letters(text):
        return []  # the pattern for a long quotation is slow to build
    pattern = rf"{_MARGIN}\n{_MARGIN}".join(_pattern(_TOKEN.findall(line.strip())) for line in old)
    if whole_lines:
        pattern = rf"(?m)^{_MARGIN}{pattern}{_MARGIN}$"
    before = _tokens(old)
    result = []
    for spelling in dict.fromkeys(match.groups() for match in re.finditer(pattern, text)):
        actual = iter(spelling)
        spelled = [token for line in old for token in (*_in_spelling(line, actual), "\n")][:-1]
        if spelled != before:
            result.append(("".join(spelled).split("\n"), _carried_over(before, spelled, new)))
    return result


def _letters(text: str) -> str:
    return re.sub("[^A-Za-z0-9]+", "", text)


def _tokens(lines: Lines) -> list[str]:
    return [token for line in lines for token in (*_TOKEN.findall(line), "\n")][:-1]


def _in_spelling(line: str, actual: Iterator[str]) -> list[str]:
    """The line's tokens, with the file's in place of those that can stand for others."""
    inner = _TOKEN.findall(line.strip())
    lead = line.removesuffix(line.lstrip())
    trail = line.lstrip().removeprefix(line.strip())
    return [*lead, *(next(actual) if _stands_for(token) else token for token in inner), *trail]


def _pattern(tokens: list[str]) -> str:
    return "".join(
        f"({others})" if (others := _stands_for(token)) else re.escape(token) for token in tokens
    )


def _stands_for(token: str) -> str | None:
    if token[0] == " ":
        return rf"{_SPACE}{{{len(token)}}}| *\t[ \t]*"
    return _STANDS_FOR.get(token)


def _carried_over(typed: list[str], spelled: list[str], new: Lines) -> Lines:
    tokens = _tokens(new)
    result = list(tokens)
    for tag, old_from, old_to, new_from, new_to in opcodes(typed, tokens):
        at_an_end = old_from == new_from == 0 or (old_to, new_to) == (len(typed), len(tokens))
        # A lone mark amid rewritten text is the same one only by chance.
        if tag == "equal" and (old_to - old_from > 1 or at_an_end):
            result[new_from:new_to] = spelled[old_from:old_to]
    quotes = [mark for token, mark in zip(typed, spelled, strict=True) if token == '"']
    places = [at for at, token in enumerate(tokens) if token == '"']
    if len(quotes) % 2 == len(places) % 2 == 0:
        # A quotation must not open with the file's mark and close with a typed one, or the reverse.
        closing = dict(zip(quotes[::2], quotes[1::2], strict=True)) | {'"': '"'}
        for opens, closes in zip(places[::2], places[1::2], strict=True):
            if '"' in (result[opens], result[closes]) and len(places) != len(quotes):
                result[closes] = closing.get(result[opens], result[closes])
    return "".join(result).split("\n")
