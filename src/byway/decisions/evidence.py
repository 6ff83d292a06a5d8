"""Checks that a score's evidence is a place that exists, and not another decision's score."""

import posixpath
import re
from collections import Counter
from urllib.parse import unquote

from byway.core.text import did_you_mean
from byway.decisions.answers import GENERAL_KNOWLEDGE, Score
from byway.documents.decision_files import FOLDER
from byway.documents.outline import Outline, anchor_of
from byway.documents.tree import FileTree, join

_LINES = re.compile(r"[Ll](\d{1,9})(?:-[Ll]?(\d{1,9}))?")
_EARLIER_SCORE = re.compile(
    r"(?i)\bscored?\b[^.]{0,20}\b[1-5]\b[^.]{0,40}\b(?:previous|prior|earlier|last|other)\b"
    r"[^.]{0,20}\b(?:adr|decision|evaluation)"
)
_NOT_EVIDENCE = "an earlier decision's scores came from other constraints and are never evidence"


def project_path(tree: FileTree, text: str) -> str:
    """A path as typed, made relative to the root. Raises ValueError if it is outside."""
    path = text.strip("`<> ").replace("\\", "/").removeprefix("../../")
    path = path.removeprefix(tree.root.as_posix() + "/")
    inside = None if "\0" in path else join("", path)
    if not inside or tree.real_path(inside) is None:
        raise ValueError(f"{text} is not inside the project")
    return inside


def anchors(text: str) -> list[str]:
    """The fragments of a page's headings. A repeated heading is numbered, as on GitHub."""
    seen: Counter[str] = Counter()
    found = []
    for section in Outline(text).sections:
        anchor = anchor_of(section.title)
        found.append(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
        seen[anchor] += 1
    return found


def verified(tree: FileTree, score: Score, source: str, *, allow_general: bool) -> str:
    """The evidence as `path#anchor`. `#anchor` alone means the candidate's own entry.

    Raises ValueError with the reason if it will not do.
    """
    if _EARLIER_SCORE.search(score.note):
        raise ValueError(_NOT_EVIDENCE)
    if score.evidence.casefold().replace("-", " ") == GENERAL_KNOWLEDGE:
        if source and not allow_general:
            raise ValueError(f"this candidate has an entry, so cite a heading of {source}")
        return GENERAL_KNOWLEDGE
    name, _, fragment = unquote(score.evidence).partition("#")
    if not fragment or not (name or source):
        raise ValueError(f"must be file#heading, file#L12 or '{GENERAL_KNOWLEDGE}'")
    path = project_path(tree, name or source)
    real = (tree.real_path(path) or path).casefold()
    if real.startswith(f"{FOLDER}/") and not posixpath.basename(real).startswith("adr"):
        raise ValueError(_NOT_EVIDENCE)
    text = tree.read(path)
    if text is None:
        raise ValueError(f"there is no readable file {path}")
    return f"{path}#{_anchor(path, text, fragment)}"


def _anchor(path: str, text: str, fragment: str) -> str:
    known = anchors(text) if path.casefold().endswith((".md", ".mdx")) else []
    if (anchor := anchor_of(fragment.strip("# "))) in known:
        return anchor
    if lines := _LINES.fullmatch(fragment):
        length = len(text.splitlines())
        if not 1 <= int(lines[1]) <= int(lines[2] or lines[1]) <= length:
            raise ValueError(f"{path} has {length} lines")
        return fragment.upper()
    raise ValueError(f"{path} has no heading #{fragment}.{did_you_mean(anchor, known)}")
