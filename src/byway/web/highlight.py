"""Colours lines of code. The text that comes out is always the text that went in."""

import functools
import posixpath
import re
import time
from collections.abc import Sequence
from typing import Any

from markupsafe import Markup, escape
from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename

Span = tuple[int, int]
_Piece = tuple[str, str]  # a CSS class, which may be empty, and text
_CLASSES = (
    (token.Comment, "comment"),
    (token.Keyword, "keyword"),
    (token.Operator.Word, "keyword"),
    (token.Generic.Heading, "keyword"),
    (token.Generic.Subheading, "keyword"),
    (token.String, "string"),
    (token.Number, "constant"),
    (token.Name.Function, "name"),
    (token.Name.Class, "name"),
    (token.Name.Tag, "name"),
    (token.Name.Builtin, "name"),
)


def lexer_for(path: str) -> Lexer | None:
    found = find_lexer_class_for_filename(posixpath.basename(path))
    return found(stripnl=False, ensurenl=False) if found else None


def highlighted(
    lines: Sequence[str], lexer: Lexer | None, marks: Sequence[Span | None], deadline: float
) -> list[Markup]:
    """Each line as HTML, with its span in `marks` emphasised.

    Many lexers take quadratic time on odd input, so past a `thread_time` the lines stay plain.
    """
    rows = _pieces(lines, lexer, deadline) if lexer else []
    if ["".join(text for _, text in row) for row in rows] != list(lines):
        rows = [[("", line)] for line in lines]
    return [_html(row, mark) for row, mark in zip(rows, marks, strict=True)]


def changed_spans(old: str, new: str) -> tuple[Span, Span] | None:
    """The whole words between what two lines share at each end. None if they share little."""
    old_words, new_words = (re.findall(r"\w+|.", line) for line in (old, new))
    head = _shared_start(old_words, new_words)
    tail = _shared_start(old_words[len(head) :][::-1], new_words[len(head) :][::-1])
    start, shared_end = len("".join(head)), len("".join(tail))
    if len("".join([*head, *tail]).strip()) < max(len(old), len(new)) / 5:
        return None
    return (start, len(old) - shared_end), (start, len(new) - shared_end)


def _shared_start(one: list[str], other: list[str]) -> list[str]:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return one[: next(differing, len(other))]


def _pieces(lines: Sequence[str], lexer: Lexer, deadline: float) -> list[list[_Piece]]:
    rows: list[list[_Piece]] = [[]]
    for kind, text in lexer.get_tokens("".join(f"{line}\n" for line in lines)):
        if time.thread_time() > deadline:
            return []
        name = _class_of(kind)
        first, *rest = text.split("\n")
        rows[-1].append((name, first))
        rows += [[(name, part)] for part in rest]
    return rows[:-1]


@functools.cache
def _class_of(kind: Any) -> str:
    return next((name for family, name in _CLASSES if kind in family), "")


def _html(row: list[_Piece], mark: Span | None) -> Markup:
    if mark is None or mark[0] == mark[1]:
        return _slice(row, 0, None)
    parts = _slice(row, 0, mark[0]), _slice(row, *mark), _slice(row, mark[1], None)
    return Markup("{}<mark>{}</mark>{}").format(*parts)


def _slice(row: list[_Piece], start: int, end: int | None) -> Markup:
    parts, position = [], 0
    for name, text in row:
        part = text[max(start - position, 0) : None if end is None else max(end - position, 0)]
        position += len(text)
        if part:
            parts.append(f'<span class="{name}">{escape(part)}</span>' if name else escape(part))
    return Markup("".join(parts))
