"""A Markdown file opened for editing. What is not edited is written back as it was."""

import json
import os
import re
from dataclasses import replace
from pathlib import Path

from byway.actions.textfile import TextFile
from byway.core.errors import Refused
from byway.documents import frontmatter
from byway.documents.outline import Outline, Row, Table, row_of, table_head
from byway.project.files import names_in, read_text, write_atomic


def on_disk(root: Path, path: str) -> Path:
    """The file at a relative path, whatever the case of its name."""
    file = root / path
    if not os.path.lexists(file):
        for name in names_in(file.parent):
            if name.casefold() == file.name.casefold():
                return file.with_name(name)
    return file


def confined(root: Path, path: str) -> Path:
    """Where a path may be written. A cloned repository can hold links that point anywhere."""
    file = on_disk(root, path)
    real, top = Path(os.path.realpath(file)), root.resolve()
    inside = real.is_relative_to(top) and not real.is_symlink()  # a loop stays a link
    if not inside or ".git" in map(str.casefold, real.relative_to(top).parts):
        raise Refused(
            f"{path} leads out of the project's files.", "Replace the link with a real file."
        )
    return file


def write_file(root: Path, path: str, content: str | bytes) -> None:
    try:
        write_atomic(confined(root, path), content)
    except OSError as error:
        raise Refused(
            f"Cannot write {path}: {error.strerror}.", "Put that right and run the command again."
        ) from None


def encoded_like(saved: bytes, text: str) -> bytes:
    """With the saved file's line endings and encoding."""
    original = TextFile.decode(saved) or TextFile([""], ["\n"])
    lines = text.split("\n")
    return replace(original, lines=lines, endings=original.endings[:1] * len(lines)).encode()


def _with_field(header: str, key: str, value: object) -> str:
    line = f"{key}: {json.dumps(value, ensure_ascii=False)}\n"
    # A value runs on over indented lines and list items, which need no indent.
    old = re.search(rf"(?im)^{key}\s*:.*\n(?:(?:[ \t]*\n)*(?:[ \t]+\S|- ).*\n)*", header)
    return header[: old.start()] + line + header[old.end() :] if old else header + line


class Page:
    """Starts from `default` where the file is absent or empty."""

    def __init__(self, root: Path, path: str, default: str = "") -> None:
        self.root, self.path = root, path
        file = confined(root, path)
        self._saved = read_text(file) if file.exists() else ""
        self._bytes = file.read_bytes() if file.exists() else b""
        self.outline = Outline(self._saved if self._saved.strip() else default)

    @property
    def text(self) -> str:
        return "\n".join(self.outline.lines)

    def splice(self, start: int, end: int, lines: list[str]) -> None:
        """Replace lines. Tables and sections found earlier are out of date afterwards."""
        old = self.outline.lines
        self.outline = Outline("\n".join([*old[:start], *lines, *old[end:]]))

    def append(self, text: str) -> None:
        before = self.text.rstrip("\n")
        self.outline = Outline((f"{before}\n\n" if before else "") + text.strip("\n") + "\n")

    def remove(self, rows: list[Row]) -> None:
        gone = {row.line for row in rows}
        kept = (line for number, line in enumerate(self.outline.lines) if number not in gone)
        self.outline = Outline("\n".join(kept))

    def add_table(self, title: str, header: list[str], before: str = "") -> Table:
        """Add an empty table to the section of that title, which is made if need be."""
        section = self.outline.find(title.split(" (")[0])
        following = self.outline.find(before) if before else None
        lead = [""] if section else [f"## {title}", ""]
        position = section.end if section else following.start if following else None
        if position is None or position == len(self.outline.lines):
            self.append("\n".join([*lead, *table_head(header)]))
            line = len(self.outline.lines) - 3
        else:
            self.splice(position, position, [*lead, *table_head(header), ""])
            line = position + len(lead)
        for table in self.outline.tables:
            if table.line == line:
                return table
        raise Refused(f"{self.path} ends inside a comment or a code block.", "Close it first.")

    def put_row(self, table: Table, row: Row | None, values: dict[str, str]) -> None:
        """Set a row's cells by column name, or add a last row. Unknown names are passed over."""
        if row is None:
            self.splice(table.end, table.end, [table.compose(values)])
            return
        names = [*table.columns, *[""] * len(row.cells)]
        cells = [values.get(name, cell) for name, cell in zip(names, row.cells, strict=False)]
        if cells != row.cells:
            self.splice(row.line, row.line + 1, [row_of(cells)])

    def set_fields(self, **fields: object) -> None:
        """Set frontmatter values, leaving its other lines, comments included, alone."""
        raw, body, _ = frontmatter.split(self.text)
        header = raw or ""
        if header.lstrip().startswith("{"):
            old = frontmatter.read(self.text)
            if old.error:
                raise Refused(f"{self.path}'s frontmatter is invalid: {old.error}.", "Correct it.")
            header = json.dumps({**old.data, **fields}, default=str) + "\n"
        else:
            for key, value in fields.items():
                header = _with_field(header, key, value)
        self.outline = Outline(f"---\n{header}---\n{body}")

    def save(self, path: str = "") -> None:
        """Write it if it changed, or write a copy to `path`."""
        if path or self.text != self._saved:
            write_file(self.root, path or self.path, encoded_like(self._bytes, self.text))
        if not path:
            self._saved = self.text
