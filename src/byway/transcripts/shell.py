"""Split a command line into the redacted simple commands that it runs."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from byway.core.secrets import redact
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
