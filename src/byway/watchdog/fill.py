"""How full a session's context is, from the end of its log. The hook loads this on every call."""

import os

from byway.hosts import quick_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_FIRST_READ = 64 * 1024
_FURTHEST_BACK = 16 * 1024 * 1024  # single lines reach a megabyte
_MARKERS = (b'"assistant"', b'"compact_boundary"', b'"token_count"', b'"compacted"')
_CLAUDE_COUNTS = (
    "input_tokens",
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
    "output_tokens",
)


def last_fill(path: str, after: int = 0) -> tuple[int, int]:
    """The tokens in use and the window's size, each 0 if unknown. Only Codex logs its window.

    Rows before the offset `after` are ignored: a compaction is logged later than it is announced.
    """
    try:
        for line in _lines_backwards(path, after):
            if any(marker in line for marker in _MARKERS) and (fill := _fill_in(line)):
                return fill
    except (OSError, ValueError):
        pass
    return 0, 0


def _lines_backwards(path: str, after: int) -> "Iterator[bytes]":
    if not os.path.isfile(path):
        return
    with open(path, "rb") as file:
        end = file.seek(0, os.SEEK_END)
        floor = max(after if after <= end else 0, end - _FURTHEST_BACK, 0)
        length, unfinished = _FIRST_READ, b""
        while end > floor:
            start = file.seek(max(end - length, floor))
            unfinished, *lines = (file.read(end - start) + unfinished).split(b"\n")
            yield from reversed(lines)
            end, length = start, length * 2
        yield unfinished


def _fill_in(line: bytes) -> tuple[int, int] | None:
    try:
        row = quick_json.loads(line)
        return _codex_fill(row) if "payload" in row else _claude_fill(row)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        return None


def _claude_fill(row: "dict[str, Any]") -> tuple[int, int] | None:
    if row.get("isSidechain"):
        return None
    if row.get("subtype") == "compact_boundary":
        return int((row.get("compactMetadata") or {}).get("postTokens") or 0), 0
    if row["type"] != "assistant" or row["message"].get("model") == "<synthetic>":
        return None
    tokens = sum(int(row["message"]["usage"].get(name) or 0) for name in _CLAUDE_COUNTS)
    return (tokens, 0) if tokens else None


def _codex_fill(row: "dict[str, Any]") -> tuple[int, int] | None:
    if row["type"] == "compacted":
        return 0, 0
    info = row["payload"]["info"]
    return int(info["last_token_usage"]["total_tokens"]), int(info.get("model_context_window") or 0)
