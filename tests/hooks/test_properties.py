"""Whatever the hook's readers and `init`'s editors are given, they hold to their contracts."""

import shlex
import tomllib

import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st

from byway.hooks.guard import claims_person
from byway.hooks.shell import simple_commands
from byway.hosts.codex import config
from byway.hosts.events import read_object

SHELL = ["byway", "--as", "user", "sh", "$(", *" \\\n'\"`;&|()#$"]
TOML_TEXTS = ["x", "\n[mcp_servers.byway]\n", "# y", "a\n\n"]
names = st.sampled_from(["mcp_servers", "other", "byway-x", "tui"])
texts = st.sampled_from(TOML_TEXTS).map(lambda text: tomlkit.string(text, multiline="\n" in text))
tables = st.dictionaries(names, st.dictionaries(names, st.dictionaries(names, texts)))


@pytest.mark.parametrize("data", [b"", b"{", b"[1]", b'{"a": "\x01"}', b"[" * 100_000], ids=len)
def test_what_is_no_json_object_reads_as_empty(data):
    assert read_object(data) == {}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_payload_may_be_in_any_unicode_encoding(encoding):
    assert read_object('{"a": ["é", 1.5, null]}\r\n'.encode(encoding)) == {"a": ["é", 1.5, None]}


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
