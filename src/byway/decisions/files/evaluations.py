"""Reads `evaluation.md`: its candidates' earlier scores, and every sum in its tables."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from byway.decisions.answers import DIMENSIONS
from byway.documents import frontmatter
from byway.documents.outline import Outline, Table, bare, plain

_NUMBER = re.compile(r"(?:.*(?:→|->)\s*)?(\d{1,6}(?:[.,]\d+)?)(?!\w)")
_KB_PATH = re.compile(r"\.kb/[\w./-]{1,250}\.md")


@dataclass(frozen=True)
class Sum:
    """A figure as written, beside what it should be. `line` counts from 1."""

    line: int
    what: str
    written: float
    computed: float

    @property
    def is_right(self) -> bool:
        return abs(self.written - self.computed) < 0.051


class Evaluation:
    """Tables are recognised by their columns, whatever their headings and order."""

    def __init__(self, text: str) -> None:
        self.header = frontmatter.read(text).data
        self.outline = Outline(text)

    def sums(self) -> Iterator[Sum]:
        """Each product and total of the score tables, and each total of a comparison matrix."""
        for table in self.outline.tables:
            if _column(table, "score"):
                yield from _score_sums(table)
            elif table.columns[0] == "candidate" and "total" in table.columns[-1]:
                yield from self._matrix_sums(table)

    def scores_by_source(self) -> dict[str, dict[str, int]]:
        """The 1-5 scores of each knowledge-base entry that a candidate was drawn from."""
        found: dict[str, dict[str, int]] = {}
        headings, previous = [0, *(section.start for section in self.outline.sections)], 0
        for table in self.outline.tables:
            if not (column := _column(table, "score")):
                continue
            start = max(headings[bisect(headings, table.line) - 1], previous)
            introduction, previous = " ".join(self.outline.lines[start : table.line]), table.end
            source = _KB_PATH.search(introduction + self._declared(table))
            scores = {
                name: _number(table.cell(row, column))
                for row in table.rows
                if (name := _dimension(row.cells[0]))
            }
            marks = {name: int(score) for name, score in scores.items() if score}
            if source and marks and max(marks.values()) <= 5 and "component" not in table.columns:
                found.setdefault(source[0], marks)
        return found

    def sources(self) -> set[str]:
        """Every knowledge-base entry that it mentions."""
        return set(_KB_PATH.findall("\n".join(self.outline.lines)))

    def _declared(self, table: Table) -> str:
        """The path that the frontmatter gives the candidate named in a table's heading."""
        listed = self.header.get("candidates")
        for each in listed if isinstance(listed, list) else []:
            if isinstance(each, dict) and each.get("name") and str(each["name"]) in table.title:
                return f" {each.get('path')}"
        return ""

    def _matrix_sums(self, table: Table) -> Iterator[Sum]:
        columns = {name: column for column in table.columns if (name := _dimension(column))}
        in_header = {name: _number(re.sub(r"^\D*", "", text)) for name, text in columns.items()}
        weightings = _complete([in_header]) + self._weightings
        if len(columns) < len(DIMENSIONS):
            weightings = [w for w in weightings if {n for n in w if w[n]} == columns.keys()]
            if not weightings:
                return  # an excerpt, whose totals include columns that it leaves out
        for row in table.rows:
            # Authors leave out the source cell, never a score, so short rows align on the right.
            row = row._replace(
                cells=row.cells[:1] * (len(table.columns) - len(row.cells)) + row.cells
            )
            written = _number(table.cell(row, table.columns[-1]))
            cells = {name: _number(table.cell(row, column)) for name, column in columns.items()}
            values = {name: value for name, value in cells.items() if value is not None}
            if written is None or len(values) < len(cells):
                continue
            # Cells hold either scores or products, and weights may have changed along the way.
            totals = [
                sum(weights[name] * values[name] for name in values) for weights in weightings
            ]
            readings = [*(totals if max(values.values()) <= 5 else []), sum(values.values())]
            computed = written if written in readings else readings[0]
            yield Sum(row.line + 1, f"the total of {plain(row.cells[0])}", written, computed)

    @cached_property
    def _weightings(self) -> list[dict[str, float]]:
        """Every full set of weights that the tables and the frontmatter state."""
        stated = self.header.get("constraint_weights")
        found = [
            {_dimension(row.cells[0]): _number(table.cell(row, weight)) for row in table.rows}
            for table in self.outline.tables
            if (weight := _column(table, "weight"))
        ]
        if isinstance(stated, dict):
            found.append({str(name): _number(str(value)) for name, value in stated.items()})
        return _complete(found)


def _complete(weightings: list[dict[str, float | None]]) -> list[dict[str, float]]:
    """Those that weigh every dimension, each once. An irrelevant one weighs 0."""
    rows = dict.fromkeys(tuple(map(each.get, DIMENSIONS)) for each in weightings)
    return [
        {name: weight or 0 for name, weight in zip(DIMENSIONS, row, strict=True)}
        for row in rows
        if None not in row
    ]


def _score_sums(table: Table) -> Iterator[Sum]:
    running, title = 0.0, plain(table.title)
    columns = [_column(table, name) for name in ("weight", "score", "weighted")]
    for row in table.rows:
        label = plain(row.cells[0])
        weight, score, product = (_number(table.cell(row, column)) for column in columns)
        # "Total cost of ownership" is a constraint, as its weight and score show.
        is_scored = weight in (1, 2, 3) and score in (1, 2, 3, 4, 5)
        if "total" in label.casefold() and not is_scored:
            cells = [table.cell(row, columns[2]), *reversed(row.cells[1:])]
            written = next((each for each in map(_number, cells) if each is not None), None)
            if written is not None:
                yield Sum(row.line + 1, f"the total of {title}", written, running)
            continue
        if score is None:
            continue
        computed = score * (1 if weight is None else weight)
        running += computed
        if product is not None:
            yield Sum(row.line + 1, f"{label} in {title}", product, computed)


def _column(table: Table, word: str) -> str:
    """The column whose name starts with that whole word, as `score` does `score (1-5)`."""
    return next((name for name in table.columns if re.match(rf"{word}\b", name)), "")


def _dimension(label: str) -> str:
    return next((name for name in DIMENSIONS if bare(label).casefold().startswith(name)), "")


def _number(cell: str) -> float | None:
    """The figure in `**12**`, `52/60`, `38 (disqualified)` or `4 → 3`."""
    before, _, aside = re.sub("~~.*?~~", "", cell).partition("(")
    found = _NUMBER.match(bare(before + (aside.rpartition(")")[2] if ")" in aside else "")))
    return float(found[1].replace(",", ".")) if found else None
