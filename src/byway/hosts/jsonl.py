"""Stream the lines of a file that another program may still be appending to."""

import codecs
import json
from collections.abc import Iterator
from functools import partial
from typing import TypeVar

import msgspec

LONGEST_LINE = 32 * 1024 * 1024  # a longer one is read in pieces, which then fail to parse
_BUFFER = 120 * 1024

T = TypeVar("T")


def read_lines(path: str, offset: int = 0) -> Iterator[tuple[bytes, int]]:
    """Each line from `offset` on, with the offset after it."""
    with open(path, "rb", buffering=_BUFFER) as file:
        start = len(codecs.BOM_UTF8) if file.read(3) == codecs.BOM_UTF8 else 0
        offset = file.seek(max(offset, start))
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
