"""However output is cut into pieces, the same secrets are taken out of it."""

import pytest

from byway.inbox.running.safe_output import SafeStream

KEY = "-----BEGIN RSA PRIVATE KEY-----\n{0}\n{0}\nshort/end==\n-----END RSA PRIVATE KEY-----"
OUTPUT = (
    "10%\r20%\rPASSWORD='two words'\n"
    f"\x1b[1mghp_\x1b[0m{'a' * 20}\n{KEY.format('abc/' * 16)}\n"
    "postgres://ada:sw0rdfish@db"
)


def streamed(pieces):
    stream = SafeStream()
    return "".join(map(stream.take, pieces)) + stream.rest()


@pytest.mark.parametrize("size", [1, 2, 7, 50, len(OUTPUT)])
def test_the_size_of_the_pieces_makes_no_difference(size):
    pieces = [OUTPUT[start : start + size] for start in range(0, len(OUTPUT), size)]
    assert streamed(pieces) == (
        "10%\r20%\rPASSWORD=[redacted]\n[redacted]\n[redacted]\npostgres://[redacted]@db"
    )


def test_a_finished_line_does_not_wait():
    assert SafeStream().take("one\ntw") == "one\n"


def test_an_endless_line_is_left_out_whole():
    pieces = ["one\n", "." * 300_000 + "ghp_", "a" * 20, "\ntwo\n"]
    assert streamed(pieces) == "one\n[... a very long line left out ...]\ntwo\n"
