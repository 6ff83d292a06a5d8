"""Looks for a reference in the working tree and in git's history, in every way it may be meant."""

import posixpath
import re
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from byway.detectors.drift import spelling
from byway.detectors.drift.base_folders import named_bases, unique
from byway.detectors.drift.references import Reference
from byway.detectors.finding import Severity
from byway.detectors.git_history import Commit, GitHistory
from byway.documents.tree import FileTree, ancestors, join
from byway.project.files import names_in

_TEMPLATE_ENDINGS = (".example", ".sample", ".template", ".dist", ".in", ".tmpl", ".j2")
_SAMPLE_FOLDER = re.compile(r"/(?:examples?|samples?|templates?|_*fixtures_*|testdata)/")


class Verdict(NamedTuple):
    """`place` is where the path should be, and `ended` the commit that took it away."""

    severity: Severity
    place: str
    ended: Commit | None = None
    is_near_miss: bool = False


class Lookup:
    """The facts about one reference. Each is worked out only if it is asked for."""

    def __init__(self, reference: Reference, tree: FileTree, history: GitHistory) -> None:
        self.reference = reference
        self.tree = tree
        self.history = history
        self.path = reference.path.strip("/")
        # What is left without leading `./` and `../`, for matching the ends of other paths.
        self.tail = re.sub(r"^(?:\.\.?/)+", "", self.path)
        self.is_glob = spelling.is_glob(self.path) and reference.origin != "link"

    @cached_property
    def places(self) -> list[str]:
        """Where it would be, from the root, the likeliest first."""
        return unique(join(base, self.path) for base in self.reference.bases)

    @cached_property
    def named_places(self) -> list[str]:
        """Where it would be from the folders that the text around it names."""
        reference = self.reference
        if reference.place is None or reference.is_literal:
            return []
        bases = named_bases(reference.file, reference.place, self.tree)
        return unique(join(base, self.path) for base in bases)

    @property
    def is_there(self) -> bool:
        if self.is_glob:
            return bool(self._first_match(self.tree.paths))
        return any(map(self.tree.exists, self.places)) or any(
            map(self.tree.exists, self.named_places)
        )

    @cached_property
    def elsewhere(self) -> list[str]:
        """Present paths that end the same way, as one meant from inside a package would."""
        return self.tree.ending_with(self.tail)

    @cached_property
    def former(self) -> str | None:
        """The deleted path that it names exactly."""
        gone = self.history.gone
        if self.is_glob:
            return self._first_match(gone) if self.fixed_part else None
        return next((path for path in self.places + self.named_places if path in gone), None)

    @cached_property
    def former_elsewhere(self) -> str | None:
        """A deleted path that ends the same way, inside what the file describes."""
        scope = self.reference.file.scope
        for path in self.history.gone_by_name.get(posixpath.basename(self.tail), []):
            if path.endswith("/" + self.tail) and path.startswith(scope):
                return path
        return None

    @cached_property
    def anchor(self) -> str | None:
        """Its place under a folder that exists: its first part is real, the rest is not."""
        first, slash, _ = (self.fixed_part + "/" if self.is_glob else self.tail).partition("/")
        for place in self.places if slash and first else []:
            if place[: -len(self.tail)] + first in self.tree.folders:
                return place
        return None

    @cached_property
    def inner_anchor(self) -> str | None:
        """Its place, if its whole folder exists somewhere deeper in the tree."""
        parents = self.tree.ending_with(posixpath.dirname(self.tail))
        parents = [path for path in parents if path.startswith(self.reference.file.scope)]
        parents = [path for path in parents if not _SAMPLE_FOLDER.search(f"/{path}")]
        return f"{parents[0]}/{posixpath.basename(self.tail)}" if parents else None

    @property
    def is_module(self) -> bool:
        """Whether it is an import of a present file, or a name inside one."""
        stem = re.sub(r"\.[cm]?js$", "", self.tail)
        owner = (
            re.sub(r"\.[A-Za-z_]\w*$", "", self.tail) if not spelling.extension(self.tail) else ""
        )
        endings = ("ts", "tsx", "mts") if stem != self.tail else spelling.EXTENSIONS
        stems = {stem, owner} - {""}
        return bool(owner != self.tail and self.tree.ending_with(owner)) or any(
            self.tree.ending_with(f"{name}.{ending}") for name in stems for ending in endings
        )

    @property
    def is_package_export(self) -> bool:
        """Whether it starts with the name of one of the project's own packages."""
        first = self.tail.partition("/")[0]
        manifests = (self.tree.read(f"{folder}/package.json") for folder in self.tree.named(first))
        return any(f'"name": "{first}"' in text for text in manifests if text)

    def is_untracked_by_design(self, place: str) -> bool:
        """Ignored, copied from a template, or inside a submodule."""
        place = place.replace("**", "x").replace("*", "x")
        stem, dot, ending = place.rpartition(".")
        templates = [place + suffix for suffix in _TEMPLATE_ENDINGS]
        templates += [f"{stem}{suffix}{dot}{ending}" for suffix in _TEMPLATE_ENDINGS]
        copied_or_nested = not self.tree.files.isdisjoint([*templates, *ancestors(place)])
        return copied_or_nested or self.tree.is_ignored(place)

    @cached_property
    def twin(self) -> tuple[str, str] | None:
        """Its place and a file that differs only in case, a hyphen, or `.yml` for `.yaml`."""
        for place in self.places:
            for other in spelling.with_twin_extensions(place):
                if found := self.tree.ignoring_case(other):
                    return place, found
        for place in self.places if spelling.extension(self.path) else []:
            folder = posixpath.dirname(place)
            beside = [f"{folder}/{it}".lstrip("/") for it in names_in(self.tree.on_disk(folder))]
            if found := spelling.but_for_hyphens(place, self.tree.files.intersection(beside)):
                return place, found
        return None

    @cached_property
    def fixed_part(self) -> str:
        """The folders of a glob that come before its first wildcard."""
        return posixpath.dirname(re.split(r"[*?]", self.tail)[0])

    def _first_match(self, paths: Collection[str]) -> str | None:
        for glob in spelling.alternatives(re.sub(r"\[[^\]/]*-[^\]/]*\]", "?", self.tail)):
            longest = max(re.split(r"[*?]+/?", glob), key=len)
            matches = spelling.glob_pattern(glob).search
            if found := next((p for p in paths if longest in p and matches(p)), None):
                return found
        return None
