"""Markdown as sections and tables over its own lines: quick to read, and editable in place.

`markdown` reads prose as a renderer does. This skips the prose, and keeps rows as they were typed.
"""

import re
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from byway.core.text import one_line, printable
from byway.documents import frontmatter

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_DELIMITER = re.compile(r"[\s|:]*-[\s|:-]*")
_PIPE = re.compile(r"(?<!\\)\|")
_BLOCK_START = re.compile(r"^([ \t]*)([#>|=~]|-{2,}|-$)", re.M)
# A code span, which is left alone, or a character that could start markup.
_MARKUP = re.compile(r"((?<!`)`[^`\n]+`(?!`))|[\\`*<\[]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")


class Section(NamedTuple):
    """A heading. `start` is its line and `end` the line after its last, counted from 0."""

    level: int
    title: str
    start: int
    end: int


class Row(NamedTuple):
    """A table row, with its cells as written."""

    line: int
    cells: list[str]


@dataclass
class Table:
    """A table. `title` is the nearest heading above it; `line` is its header's, from 0."""

    title: str
    line: int
    header: list[str]
    rows: list[Row] = field(default_factory=list)

    @cached_property
    def columns(self) -> list[str]:
        """The header in lower case, without emphasis."""
        return [bare(name).casefold() for name in self.header]

    @property
    def end(self) -> int:
        """The line after the last row."""
        return self.rows[-1].line + 1 if self.rows else self.line + 2

    def cell(self, row: Row, *names: str) -> str:
        """The row's cell under the first of these columns that the table has."""
        for name in names:
            if name in self.columns:
                position = self.columns.index(name)
                return row.cells[position] if position < len(row.cells) else ""
        return ""

    def compose(self, values: dict[str, str]) -> str:
        """A new row, from cells by lower-case column name."""
        return row_of([values.get(name, "") for name in self.columns])


class Outline:
    """Headings inside code, comments or frontmatter are not sections."""

    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        _, body, body_line = frontmatter.split(text)
        self.body_start = body_line - 1
        self._hidden = set(range(self.body_start))
        headings: list[tuple[int, str, int]] = []
        tokens = _parser().parse("\n" * self.body_start + body.replace("\xa0", " "))
        for token, following in zip(tokens, [*tokens[1:], None], strict=False):
            start, end = token.map or (0, 0)
            if token.type == "fence" or token.content.lstrip().startswith("<!--"):
                self._hidden.update(range(start, end))
            elif (
                token.type == "heading_open" and following and self.lines[end - 1].strip() != "---"
            ):
                # People mean `---` under a line as a separator, whatever CommonMark says.
                headings.append((int(token.tag[1]), following.content, start))
        self.sections = _nest(headings, len(self.lines))

    @property
    def title(self) -> str:
        """The first top-level heading, if any."""
        return next((section.title for section in self.sections if section.level == 1), "")

    def find(self, *titles: str) -> Section | None:
        """The first section with one of these titles, else one that starts so."""
        names = [(_label(section.title), section) for section in self.sections]
        titles = tuple(map(_label, titles))
        for title in titles:
            for name, section in names:
                if name == title:
                    return section
        starts = tuple(f"{title} " for title in titles)
        return next((s for name, s in names if s.level > 1 and name.startswith(starts)), None)

    def text(self, *titles: str) -> str:
        """A section's prose, without headings, code and comments."""
        section = self.find(*titles)
        return self.prose(section.start + 1, section.end) if section else ""

    def prose(self, start: int, end: int) -> str:
        skipped = self._hidden | {section.start for section in self.sections}
        lines = ("" if n in skipped else self.lines[n] for n in range(start, end))
        return "\n".join(line for line in lines if not _DELIMITER.fullmatch(line)).strip()

    @cached_property
    def tables(self) -> list[Table]:
        """Blank lines and comments between rows do not end a table, as they do for a renderer."""
        tables: list[Table] = []
        titles = {section.start: section.title for section in self.sections}
        title, current = "", None
        for number, line in enumerate(self.lines):
            title = titles.get(number, title)
            if number in self._hidden or not line.strip():
                continue
            below = self.lines[number + 1] if number + 1 < len(self.lines) else ""
            if "|" not in line or number in titles:
                current = None
            elif "|" in below and _DELIMITER.fullmatch(below):
                current = Table(title, number, cells_of(line))
                tables.append(current)
            elif current and not _DELIMITER.fullmatch(line):
                current.rows.append(Row(number, cells_of(line)))
        return tables


def cells_of(line: str) -> list[str]:
    cells = [cell.strip() for cell in _PIPE.split(line.strip().removeprefix("|"))]
    return cells[:-1] if len(cells) > 1 and not cells[-1] else cells


def row_of(cells: list[str]) -> str:
    return "| " + " | ".join(cells) + " |"


def table_head(header: list[str]) -> list[str]:
    return [row_of(header), "|" + "|".join("-" * (len(name) + 2) for name in header) + "|"]


def as_line(text: object) -> str:
    """Anyone's text, made safe for one line of a table, list or heading."""
    return _literal(one_line(str(text))).replace("|", "\\|")


def as_block(text: object) -> str:
    """Anyone's text, made safe as paragraphs: it cannot open a section, a table or a fence."""
    return _BLOCK_START.sub(r"\1\\\2", _literal(printable(str(text).strip())))


def _literal(text: str) -> str:
    return _MARKUP.sub(lambda found: found[1] or "\\" + found[0], text)


def bare(text: str) -> str:
    """A short label without the emphasis around it."""
    return text.replace("**", "").replace("`", "").strip(" *_")


def plain(text: str) -> str:
    """Inline Markdown as the one line that a reader would see."""
    if re.search(r"[*_`\[\\&]", text):
        tokens = _inline_parser().parseInline(text)[0].children or []
        text = "".join(" " if token.type.endswith("break") else token.content for token in tokens)
    return " ".join(text.split())


def first_paragraph(text: str) -> str:
    return plain(re.split(r"\n\s*\n", text.strip(), maxsplit=1)[0][:2000])


def items(text: str) -> list[str]:
    """The entries of a list; the whole text if it has none."""
    parts = re.split(r"(?m)^(?:[-*+]|\d+[.)])\s+", text)
    return [entry for part in parts[1:] or parts if (entry := first_paragraph(part))]


def anchor_of(title: str) -> str:
    """The fragment that GitHub gives a heading."""
    return re.sub(r"[^\w\- ]", "", plain(title).casefold()).replace(" ", "-")


def _label(title: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", title.partition("<!--")[0].casefold()))


def _nest(headings: list[tuple[int, str, int]], length: int) -> list[Section]:
    sections = []
    next_start = [length] * 7
    for level, title, start in reversed(headings):
        sections.append(Section(level, title, start, min(next_start[: level + 1])))
        next_start[level] = start
    return sections[::-1]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Leaving lists, quotes and the inside of paragraphs unparsed is five times faster.
    return MarkdownIt("commonmark").disable(["inline", "reference", "list", "blockquote"])


@cache
def _inline_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False})
