"""Tell commands that only look from those that act, and say what they looked at."""

import re
from itertools import pairwise

from byway.hosts.transcript import Call
from byway.transcripts.shell import OMITTED, unquote

_READERS = frozenset("cat head tail nl bat less more sed Get-Content gc".split())
_SEARCHERS = frozenset("grep egrep rg ag ack".split())
_LISTERS = frozenset("ls find fd tree dir Get-ChildItem".split())
_IDLE = frozenset(
    "echo printf pwd wc awk jq yq which type whoami date stat file du df diff cmp sort uniq "
    "cut tr od xxd hexdump strings sleep true false test [ [[ : exit set unset printenv ps "
    "top htop man clear cls history ll la l z j vi vim nvim nano emacs code open basename "
    "dirname realpath readlink read popd fg bg jobs claude codex byway".split()
)
_GIT_LOOKS = frozenset(
    "status diff log show blame branch remote rev-parse rev-list ls-files ls-tree ls-remote "
    "cat-file reflog describe shortlog merge-base for-each-ref show-ref check-ignore "
    "diff-tree grep".split()
)
_TAKES_A_VALUE = frozenset(
    "-A -B -C -m -g -t -T -f --glob --type --include --exclude --exclude-dir --max-count".split()
)
_LINE_RANGE = re.compile(r"(\d{1,9}),(\d{1,9})p")
_NOT_A_PATH = re.compile(r"[*?$`{]|^[-+]|^\d+$")


def only_looks(words: tuple[str, ...]) -> bool:
    program = words[0]
    if program == "git":
        rest = words[3:] if words[1:2] == ("-C",) else words[1:]
        return next((word for word in rest if not word.startswith("-")), "status") in _GIT_LOOKS
    if program == "sed":
        return not any(word.startswith(("-i", "--in-place")) for word in words)
    return program in _READERS or program in _SEARCHERS or program in _LISTERS or program in _IDLE


def as_call(words: tuple[str, ...]) -> Call | None:
    """The read, search or listing that a command amounts to."""
    program = words[0]
    if program in _IDLE or (program == "git" and words[1:2] != ("grep",)):
        return None
    arguments = [unquote(word) for word in words[1:] if word != OMITTED]
    if program == "git":
        return _search(arguments[1:])
    if program in _SEARCHERS and OMITTED not in words:
        return _search(arguments)
    paths = [word for word in arguments if not _NOT_A_PATH.search(word)]
    if program in _LISTERS:
        return _listing(program, arguments, paths)
    if program == "sed":
        span = _LINE_RANGE.fullmatch(paths[0]) if paths else None
        return Call("read", paths[1:], lines=(int(span[1]), int(span[2]))) if span else None
    return Call("read", paths) if program in _READERS else None


def _search(arguments: list[str]) -> Call | None:
    operands = [
        word
        for before, word in zip(["", *arguments], arguments, strict=False)
        if not word.startswith("-") and before not in _TAKES_A_VALUE
    ]
    if not operands:
        return None
    if "--files" in arguments:
        return Call("list", ["*"], operands[0])
    scope = operands[1] if len(operands) == 2 and not _NOT_A_PATH.search(operands[1]) else ""
    return Call("search", operands[:1], scope)


def _listing(program: str, arguments: list[str], paths: list[str]) -> Call:
    if program == "fd":
        return Call("list", paths[:1] or ["*"], "".join(paths[1:2]))
    named = [after for flag, after in pairwise(arguments) if "name" in flag]
    return Call("list", named[:1] if program == "find" and named else ["*"], "".join(paths[:1]))
