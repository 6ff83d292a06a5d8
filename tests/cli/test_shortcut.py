import json

import click
import pytest
from hypothesis import given
from hypothesis import strategies as st

from byway.cli import shortcut
from byway.cli.commands.add import command

FLAGS = [flag for parameter in command.params for flag in parameter.opts if flag[0] == "-"]
WORDS = st.sampled_from([*FLAGS, "-", "--", "", "text", "-x", "--title=a", "--help", "add"])
PIECES = st.lists(WORDS, min_size=1, max_size=1) | st.tuples(st.sampled_from(FLAGS), WORDS)


@given(st.lists(PIECES, max_size=4))
def test_whatever_the_shortcut_takes_it_reads_as_click_does(pieces):
    words = [word for piece in pieces for word in piece]
    if found := shortcut.parse(["--as", "me", "add", *words]):
        assert (found.pop("actor"), found.pop("folder")) == ("me", ".")
        assert found == command.make_context("add", words).params


@pytest.mark.parametrize("flag", FLAGS)
def test_it_takes_every_flag(flag):
    assert shortcut.parse(["add", flag, "value"])


def test_it_leaves_other_commands_and_usage_errors_to_click():
    for words in (["pattern", "add", "x"], ["add", "a", "b"], ["add", "--title"], ["add", "-h"]):
        assert shortcut.parse(words) is None
    with pytest.raises(click.UsageError):
        command.make_context("add", ["a", "b"])


def test_a_real_process_replies_and_fails_as_click_does(cli):
    def real(*arguments):
        process = cli.start("--as", "dev", "add", *arguments)
        return (*process.communicate(), process.returncode)

    flags = ("--title", "Café is slow", "--description", "It is parsed each time.")
    assert json.loads(real(*flags, "--json")[0])["metadata"]["agent"] == "dev"
    for arguments in (flags, ("--title", "x")):
        usual = cli("--as", "dev", "add", *arguments, expect=None)
        assert real(*arguments) == (usual.stdout, usual.stderr, usual.exit_code)
