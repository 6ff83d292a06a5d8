import json
import subprocess
import sys

import click
import pytest
from hypothesis import given
from hypothesis import strategies as st

from byway.cli import shortcut
from byway.cli.commands.add import command
from byway.cli.commands.list import command as list_command

FLAGS = [flag for parameter in command.params for flag in parameter.opts if flag[0] == "-"]
WORDS = st.sampled_from([*FLAGS, "-", "--", "", "text", "-x", "--title=a", "--help", "add"])
PIECES = st.lists(WORDS, min_size=1, max_size=1) | st.tuples(st.sampled_from(FLAGS), WORDS)


@given(st.lists(PIECES, max_size=4))
def test_whatever_the_shortcut_takes_it_reads_as_click_does(pieces):
    words = [word for piece in pieces for word in piece]
    if parsed := shortcut.parse(["--as", "me", "add", *words]):
        found = parsed[1]
        assert (found.pop("actor"), found.pop("folder")) == ("me", ".")
        assert found == command.make_context("add", words).params


@pytest.mark.parametrize("words", [[], ["--json"], ["--all", "--limit", "0"]])
def test_it_reads_a_plain_list_as_click_does(words):
    name, found = shortcut.parse(["list", *words])
    assert (name, found.pop("actor"), found.pop("folder")) == ("list", None, ".")
    assert found == list_command.make_context("list", list(words)).params
    assert shortcut.parse(["list", *words, "--type", "testing"]) is None


def test_neither_command_loads_click(repo):
    script = (
        "import sys; from byway.cli import shortcut; said = 'The token is set late'\n"
        "assert shortcut.run(['add', '--title', said, '--description', said]) == 0\n"
        "assert shortcut.run(['list']) == 0 and 'click' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=repo.root, check=True)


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
