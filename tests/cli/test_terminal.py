"""The command line in a real terminal."""

import json
import os
import shutil
import subprocess
import sys

import pytest

pexpect = pytest.importorskip("pexpect")
pyte = pytest.importorskip("pyte")
pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")

EDIT = {"file_path": "README.md", "edits": [{"old": "Sample", "new": "Example"}]}
DISGUISE = "\x1b[2K\r\u202e[bold]"


def spawn(repo, *arguments, columns=80):
    environment = {**os.environ, "TERM": "xterm-256color"}
    options = {"env": environment, "encoding": "utf-8", "dimensions": (40, columns), "timeout": 60}
    return pexpect.spawn(sys.executable, ["-m", "byway", *arguments], cwd=repo.root, **options)


def screen_of(text, columns):
    screen = pyte.Screen(columns, 40)
    pyte.Stream(screen).feed(text)
    return screen


def press(terminal, key):
    terminal.expect("quit")
    terminal.waitnoecho()
    terminal.send(key)


@pytest.mark.parametrize("columns", [40, 80, 200])
def test_the_list_has_one_row_an_item_at_any_width(cli, repo, columns):
    for title in ("日本語のタイトル" * 12, "A long title " * 7, f"Hidden{DISGUISE}"):
        cli.add(title)
    rows = screen_of(spawn(repo, "list", columns=columns).read(), columns).display
    assert [row[:8] for row in rows[:4]] == ["P2  sug-"] * 3 + [" " * 8]


def test_review_one_key_a_decision_with_a_coloured_diff(cli, repo):
    edit = cli.add("Rename it", type="security", action=EDIT)["suggestion_id"]
    note = cli.add("Rewrite it all")["suggestion_id"]
    terminal = spawn(repo, "review")
    press(terminal, "a")
    screen = screen_of(terminal.before, 80)
    row = next(n for n, line in enumerate(screen.display) if line.startswith("+# Example"))
    assert screen.buffer[row][0].fg == "green"
    terminal.expect("Applied")
    assert repo.read("README.md") == "# Example\n"
    press(terminal, "u")
    press(terminal, "n")
    press(terminal, "r")
    terminal.expect("Reason")
    terminal.sendline("Too big")
    press(terminal, "q")
    terminal.expect("1 rejected, 1 still pending")
    assert (cli.show(edit)["status"], repo.read("README.md")) == ("pending", "# Sample\n")
    assert cli.show(note)["user_response"]["notes"] == "Too big"


@pytest.mark.parametrize(("reply", "status"), [("y", "completed"), ("", "pending")])
def test_a_command_asks_first(cli, repo, reply, status):
    name = cli.add(action={"command": "echo hello"})["suggestion_id"]
    terminal = spawn(repo, "accept", name)
    terminal.expect("echo hello.*Go ahead")
    terminal.sendline(reply)
    terminal.expect(pexpect.EOF)
    assert cli.show(name)["status"] == status


def test_escapes_and_direction_marks_are_spelled_out(cli, repo):
    command = cli.add(f"Title{DISGUISE}", action={"command": f"echo safe{DISGUISE}; rm x"})
    diff = cli.add("A new file", action={"file_path": "n.txt", "content": f"a{DISGUISE}b"})
    for arguments in (["list"], ["show", command["suggestion_id"], diff["suggestion_id"]]):
        for flags in ([], ["--json"]):
            output = spawn(repo, *arguments, *flags, columns=200).read()
            assert "\x1b[2K" not in output and "\u202e" not in output
            assert "\\u202e[bold]" in output


def test_review_takes_keys_from_a_pipe(cli):
    name = cli("--as", "dev", "ask", "Tabs or spaces?", "--json").json["suggestion_id"]
    assert "\x1b" not in cli("review", input="a\nSpaces\n").stdout
    assert cli.show(name)["user_response"]["answer"] == "Spaces"


def test_modify_in_an_editor_keeps_text_that_is_not_valid(cli, repo):
    name = cli.add("The old title")["suggestion_id"]
    script = "import sys, time; time.sleep(0.01); p = sys.argv[2]; t = open(p).read()\n"
    script += "open(p, 'w').write(t.replace('\"The old title\"', sys.argv[1]))"
    editor = f"{sys.executable} {repo.write('editor.py', script)}"
    refusal = cli("modify", name, env={"EDITOR": f"{editor} '\"x\"'"}, expect=2).stderr
    with open(refusal.split("Your text is in ")[1].split(". Correct")[0]) as kept:
        assert json.load(kept)["title"] == "x"
    cli("modify", name, env={"EDITOR": f"{editor} '\"The new title\"'"})
    assert cli.show(name)["title"] == "The new title"


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_bash_completes_commands_and_ids(cli, repo):
    name = cli.add()["suggestion_id"]
    script = """eval "$(byway completion bash)"
    for line in "byway acc" "byway accept sug-"; do
        COMP_WORDS=($line); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); COMPREPLY=()
        _byway_completion byway; echo "${COMPREPLY[@]}"
    done"""
    result = subprocess.run(["bash", "-c", script], cwd=repo.root, capture_output=True, text=True)
    assert result.stdout.split() == ["accept", name]


def test_review_offers_to_take_back_only_what_it_can(cli, repo):
    for title in ("First note", "Second note", "Third note"):
        cli.add(title)
    cards = cli("review", input="a\nr\n\nq\n").stdout.split("q quit")
    assert ["undo last" in card for card in cards[:3]] == [False, True, True]


@pytest.mark.parametrize("when", ["3d", "2999-01-20"])
def test_the_time_of_a_snooze_may_follow_the_ids(cli, when):
    one, two = (cli.add(title)["suggestion_id"] for title in ("First note", "Second note"))
    last = cli("snooze", one, when, "--json").json["user_response"]["defer_until"]
    flag = cli("snooze", two, "--until", when, "--json").json["user_response"]["defer_until"]
    assert last[:10] == flag[:10]


@pytest.mark.parametrize(("line", "status"), [("add - <&-", 2), ("list >&-", 0)])
def test_a_closed_stream_is_an_empty_one(cli, repo, line, status):
    cli.add()
    command = ["sh", "-c", f'"$0" -m byway {line}', sys.executable]
    assert subprocess.run(command, cwd=repo.root, capture_output=True).returncode == status


@pytest.mark.parametrize(
    ("more", "author"), [({}, "user"), ({"CLAUDE_CODE_ENTRYPOINT": "cli"}, "claude")]
)
def test_an_editors_terminal_is_the_persons(cli, repo, monkeypatch, more, author):
    for name, value in {"CLAUDECODE": "1", **more}.items():
        monkeypatch.setenv(name, value)
    spawn(repo, "ask", "Who is asking?").read()
    cli("ask", "And through a pipe?")
    authors = {item["title"]: item["metadata"]["agent"] for item in cli.everything()}
    assert authors == {"Who is asking?": author, "And through a pipe?": "claude"}
