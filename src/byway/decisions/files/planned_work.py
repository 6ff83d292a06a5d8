"""Reads what surrounds a decision: specs, work definitions and paused features."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from byway.documents import frontmatter
from byway.documents.decision_records import texts_in
from byway.documents.tree import FileTree

_SPECS, _WORK, _FEATURES = ".spec/domains/**/*.md", ".work/*/WD-*.md", ".feature/*/status.md"
_REQUIREMENT = re.compile(r"(?m)^[ \t*-]*(R\d+[a-z]?)\**\.\**[ \t]+(.+)")
_PAUSED = re.compile(r"(?i)substage[*_ ]*:[*_ \"'`]*paused-for-(?:research|architect)")


@dataclass(frozen=True)
class Work:
    """A work definition. `needs` and `produces` are slugs of decisions."""

    name: str
    title: str
    domains: tuple[str, ...]
    needs: tuple[str, ...]
    produces: tuple[str, ...]


def requirements(tree: FileTree) -> Iterator[tuple[str, str]]:
    """The path and text of every numbered requirement in `.spec/domains/`."""
    for path, text in _pages(tree, _SPECS):
        for found in _REQUIREMENT.finditer(text):
            yield path, f"{found[1]}. {found[2].strip()}"


def open_work(tree: FileTree) -> Iterator[Work]:
    for path, text in _pages(tree, _WORK):
        data = frontmatter.read(text).data
        if str(data.get("status", "")).upper() == "COMPLETE":
            continue
        yield Work(
            name=path.removeprefix(".work/").removesuffix(".md"),
            title=str(data.get("title", "")),
            domains=texts_in(data.get("domains")),
            needs=_decisions_in(data.get("artifact_deps")),
            produces=_decisions_in(data.get("produces")),
        )


def paused_features(tree: FileTree) -> list[str]:
    """Features that are waiting for research or a decision."""
    pages = _pages(tree, _FEATURES)
    return [path.split("/")[1] for path, text in pages if _PAUSED.search(text)]


def unread(tree: FileTree) -> list[str]:
    paths = (path for pattern in (_SPECS, _WORK, _FEATURES) for path in _paths(tree, pattern))
    return [path for path in paths if tree.read(path) is None]


def _paths(tree: FileTree, pattern: str) -> list[str]:
    paths = (file.relative_to(tree.root).as_posix() for file in sorted(tree.root.glob(pattern)))
    return [path for path in paths if "/_archive/" not in path]


def _pages(tree: FileTree, pattern: str) -> Iterator[tuple[str, str]]:
    return ((path, text) for path in _paths(tree, pattern) if (text := tree.read(path)))


def _decisions_in(artifacts: Any) -> tuple[str, ...]:
    listed = artifacts if isinstance(artifacts, list) else []
    adrs = (each for each in listed if isinstance(each, dict) and each.get("type") == "adr")
    return tuple(str(each.get("slug") or each.get("ref")) for each in adrs)
