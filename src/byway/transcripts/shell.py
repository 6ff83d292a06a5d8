"""Split a command line into its redacted simple commands, and tell which only look."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from byway.core.secrets import redact
from byway.hosts.transcript import Call
from byway.transcripts.events import Step

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

OMITTED = '"…"'  # stands for a commit message, an inline script or other prose
LONGEST_COMMAND = 20_000
_LONGEST_WORD = 160
_MOST_WORDS = 40
_MOST_STEPS = 30
_MOST_SPACES = 2  # a quoted word with more is prose
_CONTAINERS = frozenset(
    "program list subshell compound_statement do_group for_statement while_statement "
    "if_statement else_clause elif_clause negated_command ERROR".split()
)
_RTK_WRAPPERS = ("proxy", "err", "summary", "test", "lint")
_QUOTED = re.compile(r""""(?:[^"\\]++|\\.)*+"?|'[^']*'?|\\\n""", re.DOTALL)
_WRAPPERS = frozenset({"time", "rtk", "command", "nohup", "exec"})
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


def split(command: str) -> tuple[Step, ...]:
    """The commands in order. Heredocs, redirects and all but a pipe's first command are dropped."""
    return _split(command[:LONGEST_COMMAND])


@lru_cache(maxsize=2048)
def _split(command: str) -> tuple[Step, ...]:
    steps = _parse(command)
    # Most of a long command is prose that is dropped anyway, so only the rest is searched first.
    if any(map(_holds_a_secret, steps)):
        steps = _parse(redact(command))
    return steps


@lru_cache(maxsize=4096)
def _holds_a_secret(step: Step) -> bool:
    text = " ".join((*step.variables, *step.words))
    return redact(text) != text


def _parse(text: str) -> tuple[Step, ...]:
    steps, exported = [], list[str]()
    for node in _commands(_parser().parse(text.encode(errors="replace")).root_node):
        if node.type == "command":
            steps.append(_read(node, exported))
        elif node.children[0].type == "export":
            exported += _read(node, []).variables
    return tuple([step for step in steps[:_MOST_STEPS] if step.words])


def hides_exit_code(command: str) -> bool:
    """After a pipe or in a list, the exit code is the last command's alone."""
    bare = _QUOTED.sub("", command[:LONGEST_COMMAND].strip())
    return "|" in bare or ";" in bare or "\n" in bare


def unquote(word: str) -> str:
    return word[1:-1] if len(word) > 1 and word[0] == word[-1] and word[0] in "'\"" else word


@cache
def _parser() -> "Parser":
    # Imported late: a rescan that finds nothing new parses nothing.
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))


def _commands(root: "Node") -> Iterator["Node"]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        kind = node.type
        if kind in ("command", "declaration_command"):
            yield node
        elif kind in _CONTAINERS:
            waiting.extend(reversed(node.named_children))
        elif kind in ("pipeline", "redirected_statement"):
            waiting.extend(node.named_children[:1])


def _read(command: "Node", exported: list[str]) -> Step:
    words: list[str] = []
    variables = list(exported)
    for child in command.named_children:
        kind, text = child.type, (child.text or b"").decode(errors="replace")
        if kind == "variable_assignment":
            variables.append(_shorten(text))
        elif text and not kind.endswith(("redirect", "comment")):
            words.append(_shorten(text))
    return _step(words, variables)


def _step(words: list[str], variables: list[str]) -> Step:
    if len(words) > 2 and words[0] == "rtk" and words[1] in _RTK_WRAPPERS:
        words = words[2:]
    while len(words) > 1 and words[0] in _WRAPPERS and not words[1].startswith("-"):
        words = words[1:]
    if len(words) > 2 and words[0] == "timeout" and words[1][0].isdigit():
        words = words[2:]
    kept = [word if len(word) <= _LONGEST_WORD else OMITTED for word in words[:_MOST_WORDS]]
    return Step(tuple(kept), tuple(variables))


def _shorten(word: str) -> str:
    if len(word) <= _LONGEST_WORD and "\n" not in word and word.count(" ") <= _MOST_SPACES:
        return word
    name, equals, _ = word.partition("=")
    return f"{name}={OMITTED}" if equals and re.fullmatch(r"[\w-]{1,40}", name) else OMITTED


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
