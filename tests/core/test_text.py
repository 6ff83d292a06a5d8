import pytest

from byway.core.errors import InvalidInput
from byway.core.text import decode, decode_exactly

TEXT = "A “CAFÉ” costs 5 €.\nDéjà vu\n"


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_every_usual_way_of_saving_reads_the_same(encoding, ending):
    assert decode_exactly(TEXT.replace("\n", ending).encode(encoding), "a.md") == TEXT


def test_what_is_not_unicode_is_named_with_its_line_and_the_remedy():
    with pytest.raises(
        InvalidInput, match=r"a.md is not Unicode text \(line 2\).\nSave it as UTF-8"
    ):
        decode_exactly("plain\ncafé\n".encode("cp1252"), "a.md")


def test_one_cut_character_leaves_the_other_accents_alone():
    assert decode(TEXT.encode() + "é".encode()[:1]) == TEXT + "\ufffd"
