"""Stream the lines of a file that another program may still be appending to."""

import codecs
import io
import json
import os
import re
from collections.abc import Iterator
from functools import partial
from typing import TypeVar

import msgspec

from byway.core.text import decode

LONGEST_LINE = 32 * 1024 * 1024  # a longer one is read in pieces, which then fail to parse
LARGEST_DOCUMENT = 64 * 1024 * 1024
LINE_ENDS = (b"\n", b"\r")
_BUFFER = 120 * 1024
# The UTF-32 mark begins with the UTF-16 one, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "",
}
_REFORMATTED = re.compile(r'\s*(?:\[\s*\{|\{[ \t]*\n\s*")')
_BETWEEN_ROWS = re.compile(r"[\s,\[\]]*")

T = TypeVar("T")


class Unreadable(OSError):
    """Says why a file cannot be read on, and what to do about it."""


def read_lines(path: str, offset: int = 0) -> Iterator[tuple[bytes, int]]:
    """Each line from `offset` on, with the offset after it. UTF-16 and 32 come out as UTF-8."""
    with open(path, "rb", buffering=_BUFFER) as file:
        head = file.read(_BUFFER // 2)
        wide, start = _wide_encoding(head)
        offset = file.seek(max(offset, start))
        if not wide and (b"\r" not in head or head.count(b"\r") == head.count(b"\r\n")):
            for line in iter(partial(file.readline, LONGEST_LINE), b""):
                offset += len(line)
                yield line, offset
            return
        codec = wide or "latin-1"  # which keeps every byte as it is
        with io.TextIOWrapper(file, codec, errors="replace", newline="") as lines:
            for text in iter(partial(lines.readline, LONGEST_LINE), ""):
                line = text.encode(codec)
                offset += len(line)
                yield text.encode() if wide else line, offset


def _wide_encoding(head: bytes) -> tuple[str, int]:
    """The encoding, if it has several bytes to a letter, and where the text starts."""
    for mark, codec in _MARKS.items():
        if head.startswith(mark):
            return codec, len(mark)
    zeros = [byte == 0 for byte in head[:4]]
    if zeros in ([True, False] * 2, [False, True] * 2):
        return "utf-16-be" if zeros[0] else "utf-16-le", 0
    return "", 0


def read_rows(path: str, offset: int = 0) -> Iterator[tuple[bytes, int]]:
    """A log's rows, one a line. One saved as an array or indented is read whole, at offset 0."""
    with open(path, "rb", buffering=0) as file:
        head = file.read(256)
    return _rows_of_document(path) if _REFORMATTED.match(decode(head)) else read_lines(path, offset)


def _rows_of_document(path: str) -> Iterator[tuple[bytes, int]]:
    if os.path.getsize(path) > LARGEST_DOCUMENT:
        limit = f"{LARGEST_DOCUMENT >> 20} MB"
        raise Unreadable(f"as an array or indented it may have {limit}. Save it with a row a line")
    with open(path, "rb") as file:
        text = decode(file.read())
    decoder, end = json.JSONDecoder(), 0
    while (gap := _BETWEEN_ROWS.match(text, end)) and (start := gap.end()) < len(text):
        try:
            end = decoder.raw_decode(text, start)[1]
        except (ValueError, RecursionError):
            line = text.count("\n", 0, start) + 1
            raise Unreadable(f"the row at line {line} is not valid JSON. Repair it") from None
        yield text[start:end].encode() + b"\n", 0


def decode_row(decoder: "msgspec.json.Decoder[T]", data: bytes | msgspec.Raw) -> T | None:
    """The decoded value, or None for JSON of another shape. Raises `ValueError` if not JSON."""
    try:
        return decoder.decode(data)
    except msgspec.ValidationError:
        return None
    except (msgspec.DecodeError, UnicodeDecodeError):
        pass
    except RecursionError:
        raise ValueError("nested too deeply") from None
    # Hosts cut output in the middle of a character, which only the lenient parser accepts.
    try:
        value = json.loads(decode(bytes(data)))
        return decoder.decode(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except msgspec.ValidationError:
        return None
    except (msgspec.DecodeError, RecursionError):
        raise ValueError("not JSON") from None
