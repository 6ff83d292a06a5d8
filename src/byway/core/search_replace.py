"""Reads SEARCH/REPLACE blocks, as Aider, Cline and Roo Code write them, into edits."""

import re

_OPEN = r"(?:<{5,9}|-{5,9}) ?SEARCH>?[ \t]*$"
_DIVIDER = r"(?m)^={5,9}[ \t]*\n"
_CLOSE = r"(?:>{5,9}|\+{5,9}) ?REPLACE[ \t]*$"
_BLOCK = rf"(?ms)^{_OPEN}\n(.*?)^{_CLOSE}"
_LINE_NUMBERS = r"\A(?::(?:start|end)_line: ?\d+\n)+(?:-{5,9}\n)?"
_FILE_NAME = r"[\w@./\\-]*(?:\w\.[A-Za-z]\w*|\w/[\w.-]*\w)"


def has_blocks(text: str) -> bool:
    """A diff may remove a line that looks like a marker, but it has a header above that."""
    first = re.search(rf"(?m)^(?:({_OPEN})|@@|\+\+\+ \S|\*\*\* )", text.replace("\r\n", "\n"))
    return bool(first and first[1])


def read_blocks(text: str, default_path: object) -> list[dict[str, str]]:
    """A file's name on the line above a block holds until the next. Raises ValueError."""
    text = text.replace("\r\n", "\n")
    opened, closed = (len(re.findall(f"(?m)^{mark}", text)) for mark in (_OPEN, _CLOSE))
    pieces = re.split(_BLOCK, text) if opened == closed else []
    if len(pieces) != 2 * opened + 1:
        raise ValueError("has a SEARCH without its REPLACE, or a REPLACE without its SEARCH")
    edits, path = [], ""
    for above, block in zip(pieces[::2], pieces[1::2], strict=False):
        sides = re.split(_DIVIDER, block)
        if len(sides) != 2:
            raise ValueError("needs exactly one ======= line in each SEARCH/REPLACE block")
        path = _named(above, path or str(default_path)) or path
        edit = {"old": re.sub(_LINE_NUMBERS, "", sides[0]), "new": sides[1]}
        edits.append({"file_path": path, **edit} if path else edit)
    return edits


def _named(above: str, current: str) -> str:
    lines = [line.strip() for line in above.split("\n")]
    lines = [line for line in lines if line and not line.startswith(("```", "~~~"))]
    name = lines[-1].strip("`*#: ") if lines else ""
    is_prose = " " in name or (bool(lines) and lines[-1].endswith(":") and name.isalpha())
    if name and not is_prose:
        return name
    words = (word.strip("`*'\"(),:;").rstrip(".") for line in lines for word in line.split())
    for word in words:
        if word != current and len(word) < 256 and re.fullmatch(_FILE_NAME, word):
            raise ValueError(
                f"mentions {word} above a block; put a file's name alone on the line above it"
            )
    return ""
