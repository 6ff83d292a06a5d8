"""Whatever the hook's readers and `init`'s editors are given, they hold to their contracts."""

import json
import shlex
import tomllib

import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st

from byway.hooks.guard import claims_person
from byway.hooks.shell import simple_commands
from byway.hosts import quick_json
from byway.hosts.codex import config

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=8,
)
SHELL = ["byway", "--as", "user", "sh", "$(", *" \\\n'\"`;&|()#$"]
TOML_TEXTS = ["x", "\n[mcp_servers.byway]\n", "# y", "a\n\n"]
names = st.sampled_from(["mcp_servers", "other", "byway-x", "tui"])
texts = st.sampled_from(TOML_TEXTS).map(lambda text: tomlkit.string(text, multiline="\n" in text))
tables = st.dictionaries(names, st.dictionaries(names, st.dictionaries(names, texts)))


@given(values, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.booleans())
def test_json_reads_as_the_standard_library_reads_it(value, encoding, escaped):
    data = f" {json.dumps(value, ensure_ascii=escaped)}\r\n".encode(encoding)
    assert quick_json.loads(data) == value


@pytest.mark.parametrize("data", [b"", b"{", b"{} {}", b'"\x01"', b"[1,]", b"[" * 100_000], ids=len)
def test_bad_json_is_a_value_error(data):
    with pytest.raises(ValueError, match=r"line 1|nested too deeply"):
        quick_json.loads(data)


@given(st.lists(st.text("ab '\"\\$é", min_size=1), min_size=1, max_size=4))
def test_quoted_words_come_back_whole(words):
    assert simple_commands(f"{shlex.join(words)} && b") == [words, ["b"]]


@given(st.lists(st.sampled_from(SHELL), max_size=30).map("".join))
def test_a_claim_at_the_start_of_a_line_is_seen_whatever_follows(rest):
    assert claims_person(f"byway --as user accept {rest}")


@given(tables)
def test_codexs_settings_keep_their_meaning_through_adding_and_removing(document):
    text = tomlkit.dumps(document)
    empty = {"mcp_servers": {}}

    added = config.add_server(text)

    assert tomllib.loads(added)["mcp_servers"]["byway"]["args"] == ["mcp"]
    assert config.add_server(added) == added
    assert empty | tomllib.loads(config.remove_server(added)) == empty | tomllib.loads(text)
