"""The entries of a JSON document of any size, read one at a time."""

import codecs
import io
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from byway.core import jsontext
from byway.core.errors import InvalidInput
from byway.core.text import not_unicode

_CHUNK = 256 * 1024
_AHEAD = 1024  # characters kept in hand, so that no number or keyword is cut in two
_GAP = re.compile(r"[\s\ufeff]*")
_GAP_OR_FENCE = re.compile(r"(?:[\s\ufeff]|```\w*)*")  # as a model sends it
_DECODER = json.JSONDecoder(strict=False)


def entries(read: Callable[[int], bytes], source: str) -> Iterator[Any]:
    """Each value of the document, and in place of an array each of its elements."""
    window = _Window(read, source)
    while sign := window.peek(_GAP_OR_FENCE):
        if sign != "[":
            yield window.value()
            continue
        window.take("[")
        if not window.take("]"):
            yield window.value()
            while window.take(","):
                yield window.value()
            if not window.take("]"):
                raise window.fault("Expecting ',' delimiter")


class _Window:
    """The part of the text that has been read but not yet taken."""

    def __init__(self, read: Callable[[int], bytes], source: str) -> None:
        self._read, self._source = read, source
        self._text, self._at, self._ended = "", 0, False
        self._lines = self._column = 0  # of what has been dropped
        start = read(4)
        decoder = codecs.getincrementaldecoder(json.detect_encoding(start))()
        self._decoder = io.IncrementalNewlineDecoder(decoder, translate=True)
        self._append(start)

    def peek(self, gap: re.Pattern[str] = _GAP) -> str:
        """The next character that counts. Empty at the end."""
        while True:
            if len(self._text) - self._at < _AHEAD and self._read_more():
                continue
            blank = gap.match(self._text, self._at)
            if not (blank and blank[0]):
                return self._text[self._at : self._at + 1]
            self._at = blank.end()

    def take(self, sign: str) -> bool:
        is_next = self.peek() == sign
        self._at += is_next
        return is_next

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, self._at = _DECODER.raw_decode(self._text, self._at)
                return value
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or error.pos > len(error.doc) - _AHEAD
                if not (is_cut and self._read_more()):
                    self._at = error.pos
                    raise self.fault(error.msg) from None
            except RecursionError:
                raise jsontext.nested_too_deeply(self._source) from None
            except ValueError:
                raise jsontext.number_too_long(self._source) from None

    def fault(self, message: str) -> InvalidInput:
        self._drop_taken()
        return jsontext.invalid(self._source, self._lines + 1, self._column + 1, message)

    def _read_more(self) -> bool:
        if self._ended:
            return False
        self._drop_taken()
        self._append(self._read(max(_CHUNK, len(self._text))))
        return True

    def _drop_taken(self) -> None:
        lines = self._text.count("\n", 0, self._at)
        line_start = self._text.rfind("\n", 0, self._at) + 1 if lines else -self._column
        self._lines, self._column = self._lines + lines, self._at - line_start
        self._text, self._at = self._text[self._at :], 0

    def _append(self, data: bytes) -> None:
        self._ended = not data
        try:
            self._text += self._decoder.decode(data, final=self._ended)
        except UnicodeDecodeError as error:
            line = self._lines + self._text.count("\n") + error.object.count(b"\n", 0, error.start)
            raise not_unicode(self._source, line + 1) from None
