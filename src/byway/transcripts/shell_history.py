"""Read the history files of bash, zsh, fish and PowerShell. Pick this project's commands."""

import glob
import os
import re
from collections import deque
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from byway.hosts.jsonl import read_lines
from byway.project.user_folders import user_home
from byway.transcripts.checkouts import absolute
from byway.transcripts.condense import Progress
from byway.transcripts.events import Step
from byway.transcripts.shell import LONGEST_COMMAND, only_looks, split, unquote

_MOST_LINES = 200  # of one command; a quote that stays open for longer was a slip
# SQLite, JSON, UTF-16 or UTF-32, and lines that end in a carriage return alone.
_OTHER_FORM = re.compile(
    rb'SQLite format|[\[\s]*\{\s*"|\xff\xfe|\xfe\xff|[^\0]\0[^\0]\0|[^\n]*\r[^\n]+\Z'
)
_ZSH_ENTRY = re.compile(r": *(\d{1,11}):\d+;")
_ZSH_META = re.compile(rb"\x83(.)", re.DOTALL)
_BASH_TIME = re.compile(r"#(\d{9,11})$")
_FISH_ENTRY, _FISH_TIME = "- cmd: ", re.compile(r"  when: (\d{1,11})")
_FISH_DETAILS = ("  when:", "  paths:", "    - ", "  added_when:")
_FISH_ESCAPE = re.compile(r"\\([\\n])")
_LISTED = re.compile(r"^ *\d+\*?  +(?:[\d./-]{8,10} [\d:]{5,8} +)?")  # as `history` prints it
_WINDOWS_FOLDER = re.compile(r"(?:\\[^\s\\]+| [A-Za-z]:| \.\.?)\\$")
_LEFT_OPEN = re.compile(
    r"""\\.|(?<!\S)#[^\n]*|'[^']*'|"(?:\\.|[^"\\])*+"|<<<"""
    r"""|<<-? ?["'\\]?(?P<heredoc>[A-Za-z_]\w*)["']?|(?P<quote>["'])""",
    re.DOTALL,
)
_MANIFESTS = {
    "npm npx pnpm yarn bun": "package.json",
    "make": "Makefile makefile GNUmakefile",
    "just": "justfile Justfile .justfile",
    "task": "Taskfile.yml Taskfile.yaml",
    "mise": "mise.toml .mise.toml",
    "cargo": "Cargo.toml",
    "go gofmt golangci-lint": "go.mod",
    "uv poetry pdm hatch tox pytest ruff mypy black": "pyproject.toml setup.py requirements.txt",
    "bundle rake rails rspec": "Gemfile",
    "composer": "composer.json",
    "mvn": "pom.xml",
    "gradle": "build.gradle build.gradle.kts",
    "mix": "mix.exs",
    "cmake ctest": "CMakeLists.txt",
    "docker docker-compose": "Dockerfile compose.yaml compose.yml docker-compose.yml",
    "git gh": ".git",
}
_NEEDS = {tool: files.split() for tools, files in _MANIFESTS.items() for tool in tools.split()}


class Entry(NamedTuple):
    """One command. `end` is where reading may go on; it is `start` if more may yet be written."""

    command: str
    time: int
    start: int
    end: int


class _Line(NamedTuple):
    text: str
    end: int
    is_whole: bool


def usual_files(environ: Mapping[str, str]) -> list[str]:
    home = user_home(environ)
    data = environ.get("XDG_DATA_HOME") or os.path.join(home, ".local", "share")
    zsh = environ.get("ZDOTDIR") or home
    places = [
        environ.get("HISTFILE", ""),
        os.path.join(home, ".bash_history"),
        os.path.join(zsh, ".zsh_history"),
        os.path.join(zsh, ".histfile"),
        os.path.join(zsh, ".zhistory"),
        os.path.join(data, "fish", "fish_history"),
    ]
    windows = os.path.join(environ.get("APPDATA", home), "Microsoft", "Windows", "PowerShell")
    for folder in (os.path.join(data, "powershell"), windows):  # a file for each terminal program
        places += glob.glob(os.path.join(glob.escape(folder), "PSReadLine", "*_history.txt"))
    return list(dict.fromkeys(os.path.realpath(path) for path in places if os.path.isfile(path)))


def is_shell_history(path: str) -> bool:
    """False for JSON, a database or an archive, and for text in a form that no shell writes."""
    head = b"".join(line[:200] for line, _ in islice(read_lines(path), 20))
    controls = len(re.findall(rb"[\x01-\x07\x0e-\x1a]", head))
    return controls * 50 <= len(head) and not _OTHER_FORM.match(head)


def read_entries(path: str, offset: int = 0) -> Iterator[Entry]:
    lines = (_Line(_text(raw), end, raw.endswith(b"\n")) for raw, end in read_lines(path, offset))
    ahead = deque(islice(lines, _MOST_LINES))
    start, time = offset, 0
    while ahead:
        first = ahead[0].text
        command, count, is_open = None, 1, False
        if first.startswith(_FISH_ENTRY):
            when = _FISH_TIME.match(ahead[1].text) if len(ahead) > 1 else None
            command, is_open = _unescape_fish(first[len(_FISH_ENTRY) :]), len(ahead) == 1
            time, count = (int(when[1]), 2) if when else (0, 1)
        elif stamp := _BASH_TIME.match(first):
            time = int(stamp[1])
        elif entry := _ZSH_ENTRY.match(first):
            time = int(entry[1])
            command, count, is_open = _command(first[entry.end() :], ahead)
        elif not first.startswith(_FISH_DETAILS):
            command, count, is_open = _command(_LISTED.sub("", first), ahead)
        last = [ahead.popleft() for _ in range(count)][-1]
        ahead.extend(islice(lines, count))
        if command is not None:
            is_whole = last.is_whole and not is_open
            yield Entry(command.strip(), time, start, last.end if is_whole else start)
            start = last.end


def _command(first: str, ahead: deque[_Line]) -> tuple[str, int, bool]:
    """The command that starts in the first line, its number of lines, and whether more is due."""
    following = (line.text for line in islice(ahead, 1, None))
    command, count = first, 1
    while joined := _continued(command):
        line = next(following, None)
        if line is None or _starts_an_entry(line):
            return joined, count, line is None
        command, count = (joined + line)[-LONGEST_COMMAND:], count + 1
    # bash marks no further lines: only an open quote or heredoc shows that they belong.
    if count == 1 and (closer := _awaited(command)):
        lines = [first]
        for line in following:
            lines.append(line)
            if line.strip() == closer or (closer in "'\"" and closer in line):
                command = "\n".join(lines)
                if len(command) > LONGEST_COMMAND or any(map(_starts_an_entry, lines[1:])):
                    break
                if not (closer := _awaited(command)):
                    return command, len(lines), False
        return first, 1, False
    return command, count, False


def _starts_an_entry(line: str) -> bool:
    return bool(_BASH_TIME.match(line) or _ZSH_ENTRY.match(line))


def _continued(command: str) -> str:
    """The command so far, if zsh's backslash or PowerShell's backtick says that it goes on."""
    if command.endswith(("\\\\", "``")):
        return command[:-2] + " "
    backslash = command.endswith("\\") and not _WINDOWS_FOLDER.search(command[-100:])
    if backslash or (command.endswith("`") and command.rpartition("\n")[2].count("`") % 2):
        return command[:-1] + (" " if command[-2:-1] == " " else "\n")
    return ""


def _awaited(command: str) -> str:
    """The quote or the heredoc's word that has yet to come, if any."""
    for found in _LEFT_OPEN.finditer(command):
        if word := found["heredoc"]:
            return "" if word in map(str.strip, command[found.end() :].split("\n")[1:]) else word
        if found["quote"]:
            return found["quote"]
    return ""


def _text(raw: bytes) -> str:
    raw = raw[: 4 * LONGEST_COMMAND].replace(b"\0", b"")  # a crash leaves runs of these
    try:
        text = raw.decode()
    except UnicodeDecodeError:  # zsh escapes some bytes of other scripts
        text = _ZSH_META.sub(lambda it: bytes([it[1][0] ^ 0x20]), raw).decode(errors="replace")
    return text.rstrip("\r\n")


def _unescape_fish(command: str) -> str:
    command = _FISH_ESCAPE.sub(lambda escape: "\n" if escape[1] == "n" else "\\", command)
    return re.sub(r"[;\n] *and ", " && ", command)


def own_steps(command: str, progress: Progress) -> tuple[Step, ...]:
    """All commands of a named history. One that was found mixes all projects, so this guesses."""
    checkouts, place = progress.checkouts, progress.place
    steps, folder = [], ""
    for step in split(command):
        if step.words[0] == "cd":
            target = unquote(step.words[-1]) if step.words[1:] else "~"
            if os.path.isdir(inside := absolute(target, checkouts.project)):
                folder = checkouts.relative(inside, "") or ""
            place.cwd = absolute(os.path.expanduser(target), place.cwd or checkouts.project)
            if not os.path.isdir(place.cwd):
                place.cwd = ""  # lost track, as happens with several terminals
        elif not only_looks(step.words):
            elsewhere = place.cwd and checkouts.root_of(place.cwd) is None
            if checkouts.foreign or (not elsewhere and _could_run_in(checkouts.project, step)):
                steps.append(Step(step.words, step.variables, folder))
    return tuple(steps)


def _could_run_in(root: str, step: Step) -> bool:
    """Whether the project has the tool's manifest, or a file that the command names."""
    named = [word for word in step.words if "/" in word[1:] or "." in word[1:]]
    needed = _NEEDS.get(step.words[0]) or [word for word in named if word[0] not in "/~"]
    return any(os.path.exists(os.path.join(root, path)) for path in needed if ".." not in path)
