"""A document read in pieces gives what it gives when read whole."""

import io
import json

import pytest

from byway.core import jsonstream, jsontext
from byway.core.errors import InvalidInput

VALUES = [{"n": n, "text": "é😀 " * (n % 7) ** 4, "all": [1.5e10, None, True]} for n in range(60)]
DOCUMENTS = {
    "lines": "\r\n".join(json.dumps(value, ensure_ascii=False) for value in VALUES),
    "array": json.dumps(VALUES),
    "indented": json.dumps(VALUES[:9], indent=2) + " " * 5000 + "[ ]" + json.dumps(VALUES[9:]),
    "fenced": f"```json\n{json.dumps(VALUES)}\n```\n",
}


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(jsonstream, "_CHUNK", 37)


def read(data):
    return list(jsonstream.entries(io.BytesIO(data).read, "The input"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", DOCUMENTS)
def test_every_form_gives_the_same_entries(form, encoding):
    assert read(DOCUMENTS[form].encode(encoding)) == VALUES


@pytest.mark.parametrize("form", ["lines", "array", "indented"])
@pytest.mark.parametrize("end", ["", "}"])
def test_a_fault_is_placed_as_in_the_whole_text(form, end):
    text = DOCUMENTS[form].replace("\r\n", "\n")
    text = text[: text.index('"n": 50')] + end + end
    with pytest.raises(InvalidInput) as whole:
        jsontext.load_all(text)
    with pytest.raises(InvalidInput) as in_pieces:
        read(text.encode())
    assert in_pieces.value.cause == whole.value.cause


def test_a_stray_byte_is_placed_by_its_line():
    with pytest.raises(InvalidInput, match=r"not Unicode text \(line 3001\)"):
        read(b"{}\n" * 3000 + b'"caf\xe9"')


def test_it_reads_little_ahead_of_what_it_gives():
    stream = io.BytesIO(json.dumps([{"n": n} for n in range(20_000)]).encode())
    assert next(jsonstream.entries(stream.read, "The input")) == {"n": 0}
    assert stream.tell() < 5000
