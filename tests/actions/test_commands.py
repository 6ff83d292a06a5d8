"""Running real commands, and telling which need a shell."""

import os
import select
import signal
import subprocess
import sys

import pytest

from byway.actions.commands import run, split
from tests.support.waiting import wait_until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses a POSIX shell")


@pytest.fixture
def sh(tmp_path):
    return lambda command, **options: run(
        command, tmp_path, **{"timeout": 30, "max_output": 1000, **options}
    )


def test_windows_refuses_a_command_of_which_it_would_run_only_the_first_line(sh, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    result = sh("echo first\necho second")
    assert result.exit_code == 126 and "several lines" in result.output


@pytest.fixture
def all_gone(tmp_path):
    """Waits until every process that holds the pipe `alive` has ended."""
    os.mkfifo(tmp_path / "alive")
    pipe = os.open(tmp_path / "alive", os.O_RDONLY | os.O_NONBLOCK)
    yield lambda: bool(select.select([pipe], [], [], 10)[0]) and os.read(pipe, 1) == b""
    os.close(pipe)


def test_a_string_uses_the_shell(sh, tmp_path):
    result = sh("pwd -P; echo $WORD >&2; exit 3", env={"WORD": "é"})
    assert result == (3, f"{tmp_path.resolve()}\né\n", False)


def test_a_list_does_not(sh):
    assert sh(["echo", "$HOME; ls"]).output == "$HOME; ls\n"


def test_there_is_no_input(sh):
    assert sh("cat; read line || echo none") == (0, "none\n", False)


def test_a_missing_program_is_a_result(sh):
    result = sh(["no-such-program"])
    assert result.exit_code == 127
    assert "no-such-program" in result.output


def test_output_keeps_its_head_and_tail(sh):
    streamed = []
    result = sh("seq 200000", max_output=20, on_output=streamed.append)
    whole = "".join(f"{number}\n" for number in range(1, 200001))
    assert "".join(streamed) == whole
    gap = f"\n[... {len(whole) - 16:,} characters left out ...]\n"
    assert result == (0, whole[:9] + gap + whole[-7:], False)


def test_split_and_invalid_characters_decode(sh):
    assert sh(r"printf '\303'; sleep 0.1; printf '\251\377'").output == "é\ufffd"


def test_a_time_out_ends_even_children_that_ignore_it(sh, all_gone):
    result = sh("exec 3>alive; (trap '' TERM; echo up; sleep 60) & sleep 60", timeout=0.5)
    assert (result.timed_out, result.output) == (True, "up\n")
    assert all_gone()


@pytest.mark.parametrize(
    "command", ["yes", "exec >&- 2>&-; sleep 60", "trap 'exit 0' TERM; sleep 60"]
)
def test_a_time_out_is_never_success(sh, command):
    result = sh(command, timeout=0.2)
    assert result.timed_out
    assert result.exit_code != 0


@pytest.mark.parametrize("child", ["sleep 60", "yes"])
def test_a_background_child_holding_the_pipe_does_not_hang_it(sh, tmp_path, child):
    result = sh(f"{child} & echo $! >pid")
    os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
    assert (result.exit_code, result.timed_out) == (0, False)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_stopping_the_caller_ends_the_group(tmp_path, all_gone, name):
    caller = """
import signal
from byway.actions.commands import run
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
command = "exec 3>alive; (trap '' TERM; echo up; sleep 60) & wait"
run(command, ".", timeout=60, max_output=9, on_output=lambda text: print(text, end="", flush=True))
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", caller], cwd=tmp_path, **pipes) as process:
        assert process.stdout.readline() == b"up\n"
        process.send_signal(getattr(signal, name))
        assert process.wait(10) != 0
    assert all_gone()


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (" npm  test\n", ["npm", "test"]),
        ("pytest -k 'a or (b)' \"it's; here\"", ["pytest", "-k", "a or (b)", "it's; here"]),
        ("git diff HEAD~1 --format=a#b ''", ["git", "diff", "HEAD~1", "--format=a#b", ""]),
    ],
)
def test_split(command, words):
    assert split(command) == words


@pytest.mark.parametrize(
    "command",
    [
        *("a; b", "a && b", "a | b", "a &", "a\nb", "a > b", "a < b", "(a)", "a # b"),
        *("a $B", 'a "$B"', "a `b`", "a $(b)", "a *", "a b?", "a [b]", "a {b,c}", "a ~/b"),
        *("A=1 b", "cd a", "a 'b", 'a "b', "a \\b", "", "a\0"),
    ],
)
def test_commands_that_need_a_shell(command):
    assert split(command) is None


@pytest.mark.parametrize("prelude", ["", "exec >&- 2>&-;"])
def test_a_listener_can_stop_a_silent_command(sh, tmp_path, all_gone, prelude):
    def stop(_text):
        if (tmp_path / "up").exists():
            raise InterruptedError

    with pytest.raises(InterruptedError):
        sh(f"{prelude} exec 3>alive; touch up; sleep 60", on_output=stop)
    assert all_gone()


def test_what_a_finished_command_leaves_running_is_left_alone(sh, tmp_path):
    sh("(until [ -e go ]; do sleep 0.02; done; touch lived) >/dev/null 2>&1 &")
    (tmp_path / "go").touch()
    wait_until((tmp_path / "lived").exists)
