"""Reads directory trees drawn in code fences."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from byway.detectors.drift import spelling
from byway.detectors.drift.base_folders import home_bases, named_bases
from byway.detectors.drift.references import Reference
from byway.detectors.drift.wording import Wording
from byway.documents.context_files import ContextFile
from byway.documents.markdown import Fence
from byway.documents.tree import FileTree

_LANGUAGES = {"", "text", "txt", "plain", "plaintext", "tree", "bash", "sh", "shell", "console"}
_ROW = re.compile(
    r"(?P<indent>[\s│┃|]*(?P<branch>[├└┣┗╰][─━-]*|[|`+\\]-{1,3})?\s*(?:[📁📂📄]\s*)?)"
    r"(?P<name>[\w.@*\[({<$/~%][^\s#←]*)(?P<remark>.*)"
)
_MOST_WRONG = 6
_REMARK = re.compile(r"$|\s*(?:#|//|←|<-|→|->|—|–|-+ |\(|:|,|[/&+] )|\s{2,}")


class Entry(NamedTuple):
    """One row. `parent` is the index of the row that it hangs from."""

    name: str
    line: int
    parent: int | None
    remark: str


def read_listing(fence: Fence) -> list[Entry]:
    """The rows of a tree, drawn with branches or by indentation. Empty for any other fence."""
    if fence.language not in _LANGUAGES:
        return []
    entries: list[Entry] = []
    open_rows: list[tuple[int, int]] = []
    rows = branches = 0
    for number, line in enumerate(fence.text.split("\n"), fence.line):
        row = _ROW.match(line[:300].expandtabs(4))
        if row is None:
            continue
        rows += 1
        depth = len(row["indent"])
        is_name = _REMARK.match(row["remark"]) or row["name"].endswith("/")
        if not row["branch"] and (not is_name or "│" in row["indent"]):
            continue
        while open_rows and open_rows[-1][0] >= depth:
            open_rows.pop()
        name = row["name"].rstrip(",:") if is_name or "." in row["name"] else "…"
        entries.append(Entry(name, number, open_rows[-1][1] if open_rows else None, row["remark"]))
        open_rows.append((depth, len(entries) - 1))
        branches += bool(row["branch"])
    folders = sum(entry.name.endswith("/") for entry in entries)
    files = sum(bool(spelling.extension(entry.name) and entry.name[0] != ".") for entry in entries)
    plain = (folders or files >= 3) and len(entries) >= max(2, 0.7 * rows)
    return entries if branches or plain else []


def in_listings(
    file: ContextFile, tree: FileTree, once_existed: Callable[[str], bool]
) -> Iterator[Reference]:
    """The topmost missing rows of each tree that plainly draws this project."""
    for fence in file.document.fences:
        entries = read_listing(fence)
        if not entries or entries[0].name.startswith(("~", "$", "%", "..")):
            continue
        near = [*named_bases(file, fence, tree), *home_bases(file)]
        paths = _placed(entries, near, tree)
        checked = {i: path for i, path in paths.items() if _is_literal(entries[i].name)}
        missing = {i: path for i, path in checked.items() if not tree.exists(path)}
        topmost = {
            index: path
            for index, path in missing.items()
            if (parent := entries[index].parent) is None or tree.exists(paths[parent] or ".")
        }
        invented = {index for index, path in missing.items() if not once_existed(path)}
        # A tree with many rows that never existed is a plan, or some other project's.
        is_sketch = len(invented) > len(checked) / 2 or len(invented & topmost.keys()) > _MOST_WRONG
        for index, path in topmost.items():
            name = entries[index].name
            above, top = entries[index].parent, entries[0].name.strip("/")
            is_under_top = above == 0 and not tree.named(posixpath.basename(top))
            if is_under_top and tree.exists(name):
                continue  # it is at the root, as drawn, wherever the other rows hang
            if index not in invented or (not is_sketch and re.search(r"[./]", name)):
                said = Wording.in_fence(fence, beside=entries[index].remark)
                path += "/" * name.endswith("/")
                yield Reference(file, entries[index].line, "listing", name, path, [""], fence, said)


def _placed(entries: list[Entry], near: list[str], tree: FileTree) -> dict[int, str]:
    """Each row's path from the root, with the tree hung wherever the most rows are found."""
    tops = [index for index, entry in enumerate(entries) if entry.parent is None]
    options = [_paths(entries, drop_top=False)]
    if len(tops) == 1 or all(entry.parent is not None for entry in entries[1:2]):
        options.append(_paths(entries, drop_top=True))  # the top row may be the project's name
    best: tuple[int, dict[int, str]] = (-1, {})
    for paths in options:
        votes = Counter(
            found[: -len(path)].rstrip("/")
            for path in filter(None, paths)
            for found in tree.ending_with(path)
        )
        far = [base for base, count in votes.most_common(1) if count > 2 or paths is options[0]]
        far = [base for base in far if votes[base] >= 0.7 * len(paths)]
        for base in [*near, *far]:
            # Without its top row a tree fits anywhere, so it has to fit better to win.
            score = 2 * votes[base] - (paths is not options[0])
            if score > best[0]:
                best = score, {i: posixpath.join(base, p).rstrip("/") for i, p in enumerate(paths)}
    return best[1]


def _paths(entries: list[Entry], drop_top: bool) -> list[str]:
    paths: list[str] = []
    for index, entry in enumerate(entries):
        name = "" if drop_top and index == 0 else entry.name.removeprefix("./").strip("/")
        above = "" if entry.parent is None else paths[entry.parent]
        paths.append(posixpath.join(above, "" if name == "." else name).rstrip("/"))
    return paths


def _is_literal(name: str) -> bool:
    return bool(re.fullmatch(r"[\w.@+/\[\]()-]*\w[\w.@+/\[\]()-]*", name)) and ".." not in name
