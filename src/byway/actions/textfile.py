"""A file as lines, remembering what it takes to write the same bytes back."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from byway.actions.diffing import opcodes

BOM = "\ufeff"


@dataclass(frozen=True)
class TextFile:
    """`lines` is the text split at line breaks, so a final newline leaves an empty last line.

    `endings` has one entry a line. The last is never written; it serves lines added after it.
    A file that is not Unicode is read as UTF-8 in which the other bytes stand for themselves.
    """

    lines: list[str]
    endings: list[str]
    encoding: str = "utf-8"
    bom: bool = False
    is_unicode: bool = True

    @classmethod
    def decode(cls, data: bytes) -> "TextFile | None":
        """Return None for binary data."""
        encoding = json.detect_encoding(data).removesuffix("-sig")
        if encoding in ("utf-16", "utf-32"):  # name the byte order, to write the same one back
            encoding += "-le" if data.startswith(b"\xff") else "-be"
        try:
            text = data.decode(encoding, _errors(encoding))
        except UnicodeDecodeError:
            return None
        if "\0" in text:
            return None
        pieces = re.split(r"(\r?\n)" if "\n" in text else r"(\r)", text.removeprefix(BOM))
        endings = pieces[1::2]
        endings += endings[-1:] or ["\n"]
        is_unicode = not re.search("[\udc80-\udcff]", text)
        return cls(pieces[::2], endings, encoding, text.startswith(BOM), is_unicode)

    def encode(self) -> bytes:
        """Raises `UnicodeEncodeError` if the file's encoding lacks a character."""
        pairs = zip(self.lines[:-1], self.endings, strict=False)
        text = "".join(line + ending for line, ending in pairs) + self.lines[-1]
        if self.bom and not text.startswith(BOM):
            text = BOM + text
        return text.encode(self.encoding, _errors(self.encoding))

    def with_lines(self, lines: Sequence[tuple[str, str]]) -> "TextFile":
        """The same kind of file, holding these (line, ending) pairs."""
        return replace(self, lines=[pair[0] for pair in lines], endings=[pair[1] for pair in lines])

    def pairs(self) -> list[tuple[str, str]]:
        return list(zip(self.lines, self.endings, strict=True))

    def spliced(self, start: int, old: Sequence[str], new: Sequence[str]) -> "TextFile":
        """Replace the lines that `old` stands for. Those that `new` repeats keep their bytes."""
        lines, endings = self.lines[:start], self.endings[:start]
        for tag, old_from, old_to, new_from, new_to in opcodes(old, new):
            first, end = start + old_from, start + old_to
            if tag == "equal":
                lines += self.lines[first:end]
                endings += self.endings[first:end]
            else:
                lines += new[new_from:new_to]
                last = max(end - 1, 0)
                endings += [self.endings[min(first + n, last)] for n in range(new_to - new_from)]
        lines += self.lines[start + len(old) :]
        endings += self.endings[start + len(old) :]
        return replace(self, lines=lines, endings=endings)


def _errors(encoding: str) -> str:
    return "surrogateescape" if encoding == "utf-8" else "strict"
