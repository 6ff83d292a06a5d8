"""Reads a command line as its task runner would: which task, and defined where."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_PACKAGE_COMMANDS = (
    "add audit bin cache config create dedupe dlx exec explain help i import info init install "
    "licenses link list login logout ls outdated owner pack patch patch-commit prune publish "
    "rebuild remove rm uninstall unlink up update upgrade version view whoami why "
)
_BUILT_IN = {
    "pnpm": _PACKAGE_COMMANDS
    + "approve-builds cat-file cat-index ci clean deploy doctor env fetch find-hash ignored-builds "
    "install-test it la ll ln patch-remove rb root runtime self-update server setup store un",
    "yarn": _PACKAGE_COMMANDS
    + "autoclean check constraints generate-lock-entry global node npm plugin policies search set "
    "stage tag team unplug upgrade-interactive versions workspaces",
    "bun": _PACKAGE_COMMANDS + "a build c ci feedback pm repl test x",
}
# Options that take a value. Those that choose a folder or a workspace package are named apart.
_FOLDER_OPTIONS = {"--prefix", "--cwd", "--dir", "-C", "--directory", "--working-directory", "-d"}
_PACKAGE_OPTIONS = {"--filter", "-F", "--workspace"}
_FILE_OPTIONS = {"-f", "--file", "--makefile", "--justfile", "--taskfile", "-t", "-g", "--global"}
_EVERY_PACKAGE = {"-r", "--recursive", "--workspaces", "-ws", "--parallel"}
_NOT_A_RUN = {"--if-present", "--help", "-h", "--version", "-v", "--list", "-l", "--set"}
_RUN_WORD = {
    "mise": ("run", "r"),
    "deno": ("task",),
    "composer": ("run", "run-script"),
}
_NAME = re.compile(r"[A-Za-z_][\w:.-]*(?<![:.])")
_PROSE = {"sure", "a", "an", "the", "it", "to", "is", "and", "or", "for", "use", "changes", "your"}


class Invocation(NamedTuple):
    """`package` is a workspace filter (`*` for any). `or_program`: the name may be a program's."""

    runner: str
    name: str
    folder: str | None = None
    package: str | None = None
    or_program: bool = False


def read_invocations(words: Sequence[str]) -> Iterator[Invocation]:
    if words[0] in ("uv", "poetry") and words[1:2] == ("run",) and words[2:]:
        words = words[2:]
    program, rest = words[0], list(words[1:])
    if program not in ("npm", "make", "just", "task", "poe", *_BUILT_IN, *_RUN_WORD):
        return
    positional, options = _split_options(program, rest)
    if not positional or (_NOT_A_RUN | _FILE_OPTIONS) & options.keys():
        return
    folder = next((value for flag, value in options.items() if flag in _FOLDER_OPTIONS), None)
    if program == "npm" or program in _BUILT_IN:
        found = _package_script(program, positional, options)
    elif program in _RUN_WORD:
        found = [
            Invocation(program, n) for n in positional[1:2] if positional[0] in _RUN_WORD[program]
        ]
    elif not _PROSE.intersection(positional):
        found = [Invocation(program, name) for name in positional[: 4 if program == "make" else 1]]
    else:
        return
    yield from (one._replace(folder=folder) for one in found if _NAME.fullmatch(one.name))


def _split_options(program: str, rest: list[str]) -> tuple[list[str], dict[str, str]]:
    positional: list[str] = []
    options: dict[str, str] = {}
    words = iter(rest)
    for word in words:
        if word in ("--", "-", "→", "–", "—") or word.startswith("("):
            break
        flag, equals, value = word.partition("=")
        flag = "--workspace" if (program, flag) == ("npm", "-w") else flag
        started = len(positional) > (positional[:1] in (["run"], ["workspace"]))
        if not word.startswith("-"):
            positional += [] if equals else [word]
        elif program in ("npm", "make") or not started:  # other runners pass later flags on
            takes_value = flag in _FOLDER_OPTIONS | _PACKAGE_OPTIONS | _FILE_OPTIONS
            options[flag] = next(words, "") if takes_value and not equals else value
    return positional, options


def _package_script(program: str, words: list[str], options: dict[str, str]) -> list[Invocation]:
    package = next((value for flag, value in options.items() if flag in _PACKAGE_OPTIONS), None)
    if _EVERY_PACKAGE & options.keys():
        package = package or "*"
    if words[0] == "workspace" and program == "yarn" and words[2:]:
        package, words = words[1], words[2:]
    if words[0] in ("run", "run-script"):
        or_program = program in ("yarn", "bun")
        return [Invocation("npm", name, None, package, or_program) for name in words[1:2]]
    if words[0] in _BUILT_IN.get(program, "").split() or words[0] in _PROSE:
        return []
    if words[0] in ("test", "t", "start"):
        return [Invocation("npm", "test" if words[0] == "t" else words[0], None, package)]
    return [] if program == "npm" else [Invocation("npm", words[0], None, package, True)]
