"""Read the history files of bash, zsh, fish and PowerShell. The format is told from the lines."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from byway.core.text import decode
from byway.hosts.folders import user_home
from byway.hosts.logs.lines import read_lines

_ZSH_ENTRY = re.compile(r": *(\d{1,11}):\d+;(.*)", re.DOTALL)
_BASH_TIME = re.compile(r"#(\d{9,11})")
_FISH_ENTRY, _FISH_TIME = "- cmd: ", re.compile(r"  when: (\d{1,11})")
_FISH_ESCAPE = re.compile(r"\\([\\n])")
_ZSH_META = re.compile(rb"\x83(.)", re.DOTALL)
_LONGEST_ENTRY = 20_000


class Entry(NamedTuple):
    """One command. `end` is where reading may go on; it is `start` if more may yet be written."""

    command: str
    time: int
    start: int
    end: int


def usual_files(environ: Mapping[str, str]) -> list[str]:
    home = user_home(environ)
    data = environ.get("XDG_DATA_HOME") or os.path.join(home, ".local", "share")
    zsh = environ.get("ZDOTDIR") or home
    powershell = os.path.join("PSReadLine", "ConsoleHost_history.txt")
    places = [
        environ.get("HISTFILE", ""),
        os.path.join(home, ".bash_history"),
        os.path.join(zsh, ".zsh_history"),
        os.path.join(zsh, ".histfile"),
        os.path.join(data, "fish", "fish_history"),
        os.path.join(data, "powershell", powershell),
        os.path.join(environ.get("APPDATA", home), "Microsoft/Windows/PowerShell", powershell),
    ]
    return list(dict.fromkeys(os.path.realpath(path) for path in places if os.path.isfile(path)))


def read_entries(path: str, offset: int = 0) -> Iterator[Entry]:
    start, time, command, in_fish = offset, 0, "", False
    for raw, end in read_lines(path, offset):
        line = _text(raw).rstrip("\n").replace("\0", "")  # a crash leaves runs of these
        resume = end if raw.endswith(b"\n") else start
        if in_fish:
            in_fish = False
            when = _FISH_TIME.match(line)
            yield Entry(command, int(when[1]) if when else 0, start, resume if when else start)
            start, command = (end if when else end - len(raw)), ""
            if when:
                continue
        if command:
            command = (command + line)[-_LONGEST_ENTRY:]
        elif line.startswith(_FISH_ENTRY):
            command, in_fish = _unescape_fish(line[len(_FISH_ENTRY) :]), True
            continue
        elif stamp := _BASH_TIME.fullmatch(line):
            time = int(stamp[1])
            continue
        elif entry := _ZSH_ENTRY.match(line):
            time, command = int(entry[1]), entry[2]
        elif not line.startswith(("  paths:", "    - ", "  added_when:")):
            command = line
        if joined := _continued(command):
            command = joined
            continue
        yield Entry(command.strip(), time, start, resume)
        start, command = end, ""
    if in_fish:
        yield Entry(command, 0, start, start)


def _continued(command: str) -> str:
    """The command so far, if it goes on in the next line."""
    if command.endswith(("\\\\", "``")):
        return command[:-2] + " "
    if command.endswith("\\") or (command.endswith("`") and command.count("`") % 2):
        return command[:-1] + (" " if command[-2:-1] == " " else "\n")
    return ""


def _text(raw: bytes) -> str:
    """zsh escapes some bytes of other scripts, which leaves the line invalid as UTF-8."""
    try:
        return raw.decode().replace("\r\n", "\n")
    except UnicodeDecodeError:
        return decode(_ZSH_META.sub(lambda escaped: bytes([escaped[1][0] ^ 0x20]), raw))


def _unescape_fish(command: str) -> str:
    command = _FISH_ESCAPE.sub(lambda escape: "\n" if escape[1] == "n" else "\\", command)
    return re.sub(r"; *and ", " && ", command)
