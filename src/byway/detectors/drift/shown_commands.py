"""The shell commands that a context file shows, in fences and in code spans."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from byway.detectors.drift.wording import Wording
from byway.detectors.observations import Observations
from byway.documents.context_files import ContextFile
from byway.documents.markdown import Block, Fence, Heading
from byway.transcripts.shell import split, unquote

SHELLS = {"", "sh", "bash", "zsh", "fish", "shell", "console", "terminal", "shell-session", "text"}
SHELLS |= {"powershell", "pwsh", "ps1", "cmd", "bat", "shellscript"}
_PROGRAMS = """
    cd pushd npm pnpm yarn bun bunx npx deno node tsx ts-node make just task mise poe pdm composer
    python python3 pytest uv uvx poetry pip pip3 hatch ruff mypy black flake8 go cargo ruby bundle
    rspec php dotnet bash sh zsh source cat less head tail cp mv mkdir touch chmod docker
    docker-compose kubectl vitest jest eslint tsc git psql sudo env time streamlit pwsh"""
_PROGRAM = re.compile(
    r"[($\s]*(?:\w+=\S*\s+)*(?:\.{1,2}/\S|[\w.-]+/[\w./-]+(?:\.sh\b|\.py\b| &&| -)"
    rf"|(?:{'|'.join(_PROGRAMS.split())})\s)"
)
_PLACEHOLDER = re.compile(r"<[\w][^<>\n]*>|\[[\w ./|-]+\](?=\s|$)")
_HEREDOC = re.compile(r"<<-?\s*['\"]?(\w+)")
LONGEST_LINE = 2000
_MOST_FOLDERS = 20
_COMMENT = re.compile(r"(?:^|\s)#\s.*")
_Place = Block | Fence


class Command(NamedTuple):
    """One simple command. `folders` are the targets of the `cd`s before it, in order.

    `just_entered` says that the last of them is on the same line, so it surely applies.
    `is_cut` says that only the start of its line was read.
    """

    file: ContextFile
    line: int
    words: tuple[str, ...]
    folders: tuple[str, ...]
    wording: Wording
    place: _Place
    just_entered: bool
    is_cut: bool


def commands(seen: Observations) -> list[Command]:
    """Those of every context file. Share them with `seen.load(commands)`."""
    return [command for file in seen.checked_files for command in _in_file(file)]


def _in_file(file: ContextFile) -> Iterator[Command]:
    """A paragraph or fence that ends with a `cd` is a step, and those after it go on from there."""
    fences = [fence for fence in file.document.fences if fence.language in SHELLS]
    places: list[_Place] = [*file.document.blocks, *fences]
    entered: list[str] = []
    section: tuple[Heading, ...] = ()
    for place in sorted(places, key=lambda place: place.line):
        folders = entered[:] if place.headings == section else []
        found = list(
            _in_block(file, place, folders)
            if isinstance(place, Block)
            else _in_fence(file, place, folders)
        )
        if found and found[-1].words[0] == "cd":
            entered, section = folders, place.headings
        yield from found


def _in_block(file: ContextFile, block: Block, folders: list[str]) -> Iterator[Command]:
    for span in block.spans:
        if span.kind == "code" and _PROGRAM.match(span.text, 0, LONGEST_LINE):
            wording = Wording.in_block(block, span.offset, len(span.text))
            yield from _in_line(file, block, span.line, span.text, wording, folders)


def _in_fence(file: ContextFile, fence: Fence, folders: list[str]) -> Iterator[Command]:
    remark = ""
    for number, line in _logical_lines(fence):
        comment = _COMMENT.search(line)
        if not line.strip() or line.lstrip().startswith("#"):
            remark = f"{remark} {line}"[-LONGEST_LINE:] if line.strip() else ""
        elif _PROGRAM.match(line):
            wording = Wording.in_fence(fence, remark, comment[0] if comment else "")
            yield from _in_line(file, fence, number, line, wording, folders)


def _logical_lines(fence: Fence) -> Iterator[tuple[int, str]]:
    """Each line is parsed alone: one line of sample output must not spoil the rest."""
    lines = iter(enumerate(fence.text.split("\n"), fence.line))
    for number, line in lines:
        while line.endswith("\\"):
            line = line[:-1][: LONGEST_LINE + 1] + next(lines, (0, ""))[1]
        line = line[: LONGEST_LINE + 1]  # one more shows that it was too long
        yield number, line
        if heredoc := _HEREDOC.search(line):
            next((body for _, body in lines if body.strip() == heredoc[1]), None)


def _in_line(
    file: ContextFile, place: _Place, number: int, line: str, wording: Wording, folders: list[str]
) -> Iterator[Command]:
    """Each `cd` adds its target to `folders`."""
    known = len(folders)
    if is_cut := len(line) > LONGEST_LINE:
        line = line[:LONGEST_LINE].rpartition(" ")[0]  # half a path would look like a missing one
    text = _PLACEHOLDER.sub("${PLACEHOLDER}", _COMMENT.sub("", line).strip().removeprefix("$ "))
    for step in split(text):
        words = tuple(map(unquote, step.words))
        while len(words) > 1 and (words[0] in ("sudo", "env") or "=" in words[0]):
            words = words[1:]
        just_entered = len(folders) > known
        yield Command(file, number, words, tuple(folders), wording, place, just_entered, is_cut)
        if words[0] in ("cd", "pushd") and len(words) > 1:
            folders[:] = folders[-_MOST_FOLDERS:]
            folders.append(words[1])
