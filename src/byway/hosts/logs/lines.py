"""Stream the lines of a file that another program is still appending to."""

import codecs
import io
import json
from collections.abc import Iterator
from functools import partial
from typing import TypeVar

import msgspec

LONGEST_LINE = 32 * 1024 * 1024  # a longer one is read in pieces, which then fail to parse
_BUFFER = 256 * 1024
_WIDE = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}

T = TypeVar("T")


def read_lines(path: str, offset: int = 0) -> Iterator[tuple[bytes, int]]:
    """Each line from `offset` on, with the offset after it. UTF-16 comes out as UTF-8."""
    with open(path, "rb", buffering=_BUFFER) as file:
        head = file.read(3)
        if codec := _WIDE.get(head[:2]):
            offset = file.seek(max(offset - offset % 2, 2))
            wide = io.TextIOWrapper(file, codec, errors="replace", newline="\n")
            for text in iter(partial(wide.readline, LONGEST_LINE), ""):
                offset += len(text.encode(codec))
                yield text.encode(), offset
            return
        offset = file.seek(max(offset, 3 if head == codecs.BOM_UTF8 else 0))
        for line in iter(partial(file.readline, LONGEST_LINE), b""):
            offset += len(line)
            yield line, offset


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
        value = json.loads(bytes(data).decode(errors="replace"))
        return decoder.decode(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except msgspec.ValidationError:
        return None
    except (msgspec.DecodeError, RecursionError):
        raise ValueError("not JSON") from None
