"""The folders that a path or a command in a context file may be meant from."""

import posixpath
import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import product

from byway.documents.context_files import ContextFile
from byway.documents.markdown import Block, Fence
from byway.documents.tree import FileTree, ancestors, join

_NAME = re.compile(r"[\w.@-]+(?:/[\w.@-]+)*")


def home_bases(file: ContextFile) -> list[str]:
    """The folder that a file describes and those above it, then its own and its links'."""
    own = [file.folder, *ancestors(file.folder), *map(posixpath.dirname, file.aliases)]
    return unique([file.scope, *ancestors(file.scope), *own])


def named_bases(file: ContextFile, place: Block | Fence, tree: FileTree) -> list[str]:
    """The folders that the surrounding text names, the nearest mention first."""
    texts = [place.text if isinstance(place, Block) else "", place.lead]
    texts += [heading.text for heading in reversed(place.headings)]
    homes = tuple(home_bases(file))
    return unique(base for text in texts for base in _folders_named(text, homes, tree))


def after_cd(folders: Iterable[str], starts: list[str], tree: FileTree) -> list[str] | None:
    """Where a series of `cd`s may end, the likeliest first; None if that is no known folder.

    A fence often lists alternatives, so each `cd` may start afresh or go on from the last.
    """
    here: list[str] = []
    for folder in folders:
        reached = (join(start, folder) for start in [*here, *starts])
        here = unique(path for path in reached if path == "" or path in tree.folders)
        here = here or [
            path for path in tree.ending_with(folder.strip("./")) if path in tree.folders
        ]
        if not here:
            return None
    return here


def unique(paths: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(path for path in paths if path is not None))


@lru_cache(maxsize=16)  # every reference in a paragraph asks about the same text
def _folders_named(text: str, homes: tuple[str, ...], tree: FileTree) -> list[str]:
    folders = []
    for name in _NAME.findall(text):
        for home, spelling in product(homes, (name.rstrip("."), name.lower())):
            path = posixpath.join(home, spelling)
            if path in tree.folders:
                folders.append(path)
            elif "/" in name and path in tree.files:
                folders.append(posixpath.dirname(path))
    return unique(folders)
