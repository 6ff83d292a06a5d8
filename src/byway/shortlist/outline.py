"""The most telling lines of a file that is too long to send whole, in any language."""

import re

TOP, NESTED, SUMMARY, SIGNATURE, BODY, PREAMBLE = range(6)
LONGEST_LINE = 300
LONGEST_SIGNATURE = 25
PROSE = (".md", ".mdx", ".markdown", ".rst", ".adoc", ".txt")

_MODIFIERS = (
    r"(?:(?:export|default|pub(?:\([\w ]+\))?|public|private|protected|internal|static|async"
    r"|abstract|final|sealed|open|override|data|unsafe|local|typedef) )*"
)
_DECLARED = re.compile(
    rf"\s*{_MODIFIERS}(?:defp?|defmodule|class|func(?: \([^)]*\))?|fn|fun|function\*?|interface"
    r"|type|struct|enum|trait|impl(?:<[^>]*>)?|module|object|record|protocol|extension) "
    r"(?P<name>[\w$]+)(?=[.?!\w]*\s*(?:[(<\[{:=;]|$)| (?:struct|interface|extends|implements|for)\b"
    r"| do$| \w+$)"
)
_EXPORTED = re.compile(r"(?:export (?:const|let)|const(?=.*=>)) (?P<name>[\w$]+)")
# A method or function in a language that has no word for one: C, Java, C#, TypeScript.
_CALLABLE = re.compile(
    r"\s{0,8}(?!\s|(?:if|for|while|switch|catch|else|return|await|new|throw|with|elif|go|defer)\b)"
    r"(?:[\w:<>\[\],*&?]+ [*&]?){0,6}(?P<name>[\w:~]+)(?:<[^(]*>)?\((?:[^;\"'=]*\)[^;=()]*\{)$"
    r"|\s{0,8}(?:public|private|protected|async|static) [^=;(]*?(?P<member>\w+)\("
)
_HEADING = re.compile(r"#{1,4} \S")
_UNDERLINE = re.compile(r"([=~^-])\1{3,}\s*$")
_COMMENT = re.compile(r"\s*(?://+|#|/?\*+|--) +\w")
_UNFINISHED = re.compile(r"(?://|#|\*|--) *(?:TODO|FIXME|HACK|XXX)\b")
_PREAMBLE = re.compile(
    r"\s*(?:import|from \S+ import|use|using|require|package|#include)\b|\s*[\])},;]+$"
    r'|\s*(?:\w+ )?"[\w./-]+"$|\s*</?(?:p|a|img|div|br)\b|\s*\[?!\['
)


def defined_names(text: str) -> set[str]:
    """What the file declares at its top level."""
    found = (_definition(line) for line in text.split("\n") if line[:1].strip())
    return {name for name in found if name}


def skeleton_size(path: str, text: str) -> int:
    """The room that its definitions alone would take."""
    if path.lower().endswith(PROSE):
        return 0
    lines = text.split("\n")
    ranked = zip(lines, _ranks(path, lines), strict=True)
    return sum(_cost(line) for line, rank in ranked if rank <= NESTED)


def outline(path: str, text: str, room: int) -> str:
    """Numbered lines: definitions first, then what describes them, then as much else as fits."""
    lines = text.split("\n")
    ranks = _ranks(path, lines)
    chosen = []
    for index in sorted(range(len(lines)), key=ranks.__getitem__):
        if lines[index].strip():
            room -= _cost(lines[index])
            if room < 0:
                break
            chosen.append(index)
    return "\n".join(f"{index + 1}| {lines[index][:LONGEST_LINE]}" for index in sorted(chosen))


def _cost(line: str) -> int:
    shown = line[:LONGEST_LINE]
    return len(shown) + 3 * shown.count("<") + 7


def _definition(line: str) -> str:
    line = line[:LONGEST_LINE].rstrip()
    match = _DECLARED.match(line) or _EXPORTED.match(line) or _CALLABLE.match(line)
    return (match["name"] or match["member"]) if match else ""


def _ranks(path: str, lines: list[str]) -> list[int]:
    ranks = [PREAMBLE if _PREAMBLE.match(line) else BODY for line in lines]
    is_prose = path.lower().endswith(PROSE)
    for index, line in enumerate(lines):
        if is_prose:
            if _HEADING.match(line):
                ranks[index] = TOP
            elif index and _UNDERLINE.match(line):
                ranks[index - 1] = TOP
        elif _definition(line):
            ranks[index] = NESTED if line[0].isspace() else TOP
            for near, rank in _describing(lines, index):
                ranks[near] = min(ranks[near], rank)
        elif _UNFINISHED.search(line):
            ranks[index] = NESTED
    return ranks


def _describing(lines: list[str], index: int) -> list[tuple[int, int]]:
    """The rest of a definition's signature, and the first line of its comment or docstring."""
    first = last = index
    while first and (_COMMENT.match(lines[first - 1]) or lines[first - 1].strip() in ("*", "*/")):
        first -= 1
    depth = lines[index].count("(") - lines[index].count(")")
    while depth > 0 and last + 1 < min(len(lines), index + LONGEST_SIGNATURE):
        last += 1
        depth += lines[last].count("(") - lines[last].count(")")
    found = [(first, SUMMARY), *((number, SIGNATURE) for number in range(index, last + 1))]
    if last + 1 < len(lines) and lines[last + 1].lstrip().startswith(('"""', "'''", 'r"""')):
        found.append((last + 1, SUMMARY))
    return found
