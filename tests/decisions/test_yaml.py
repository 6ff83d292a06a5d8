"""The reader of all YAML."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from byway.documents import yamltext

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "problem", "line"),
    [
        (BOMB, "over 100,000 values", 15),
        ("a: &a [*a]", "over 100,000 values", 1),
        ("a: 1\nb: " + "[" * 51 + "]" * 51, "nested too deeply", 2),
        ("- " * 2000, "nested too deeply", 1),
        ("a: 1\nb: c: d", "not allowed here", 2),
        ("a: 1\n---\nb: 2", "several documents", 1),
        ("a: !!bool maybe", "cannot be read", 1),
        ('a: "\\U99999999"', "cannot be read", 1),
    ],
    ids=["aliases", "cycle", "brackets", "blocks", "syntax", "two", "tag", "escape"],
)
def test_what_cannot_be_loaded_is_named_with_its_line(text, problem, line):
    with pytest.raises(yamltext.InvalidYaml, match=problem) as caught:
        yamltext.load(text)
    assert caught.value.line == line


def test_literal_values_stay_as_typed_and_small_aliases_work():
    text = "a: &x 1.10\nb: *x\nc: &x no\n---\n"
    assert yamltext.load(text, literal=True) == {"a": "1.10", "b": "1.10", "c": "no"}
    assert yamltext.load(text) == {"a": 1.1, "b": 1.1, "c": "no"}


PIECES = [*"[]{}:,?|>'\"#\n \t", "- ", "a: ", "&a ", "*a", "!!int ", "<<: ", "---\n", "2026-13-01"]


@given(st.lists(st.sampled_from(PIECES), max_size=12), st.booleans())
def test_any_text_loads_or_is_refused(pieces, literal):
    with contextlib.suppress(yamltext.InvalidYaml):
        assert isinstance(yamltext.load_all("".join(pieces), literal=literal), list)
