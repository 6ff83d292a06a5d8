"""Splits a shell line into commands and words. A full parser would take too long to load."""

import shlex

_OPERATORS = "();|&`\n"


def simple_commands(line: str) -> list[list[str]]:
    lexer = shlex.shlex(line.replace("\\\n", " "), posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        words = list(lexer)
    except ValueError:  # An apostrophe in a comment or a here-document.
        return simple_commands(line.translate(str.maketrans("", "", "'\"\\")))
    commands: list[list[str]] = [[]]
    for word in words:
        if word.strip(_OPERATORS):
            commands[-1].append(word)
        elif word:
            commands.append([])
    return [command for command in commands if command]
