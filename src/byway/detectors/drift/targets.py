"""Where a missing path is now, when there is only one place that it can be."""

import re

from byway.detectors.drift import spelling
from byway.detectors.drift.lookup import Lookup
from byway.documents.tree import ancestors

_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "requirements.txt")
# Many unrelated files go by these names, so that only one is left says nothing.
_COMMON_NAME = re.compile(
    r"(?:index|main|mod|lib|app|page|layout|route|types?|utils?|helpers?|config|constants|setup"
    r"|models?|base|__\w+__|conftest|package|readme|claude|agents|skill)\.\w+",
    re.I,
)
# A namesake in a folder of one of these kinds is another thing: a test of it, a sample, a copy.
_ROLES = [
    re.compile(rf"(?:^|/)[._]*(?:{names})_*(?:/|$)")
    for names in ("tests?|specs?|e2e", "examples?|samples?|templates?|fixtures|mocks", "docs?")
]
_SET_ASIDE = re.compile(r"(?:^|/)[._]*(?:archived?|backups?|old|legacy|vendor|node_modules|dist)/")


def sure_target(lookup: Lookup, place: str) -> str | None:
    """What the text should name instead of `place`."""
    if lookup.is_glob:
        return None
    target = (
        lookup.history.moved_to(place)
        or (lookup.twin[1] if lookup.twin and lookup.twin[0] == place else None)
        or in_renamed_folder(lookup, place)
        or _as_a_folder(lookup, place)
        or _with_same_ending(lookup, place)
    )
    if target and _SET_ASIDE.search(target) and not _SET_ASIDE.search(place):
        # The text may as well mean a namesake that took its place.
        return target if len(lookup.tree.named(target.rpartition("/")[2])) == 1 else None
    return target


def in_renamed_folder(lookup: Lookup, place: str) -> str | None:
    """Git need never have had the path itself: the file may be younger than the renaming."""
    for folder in filter(None, ancestors(place)):
        moved = lookup.history.moved_to(folder)
        if moved and (path := moved + place[len(folder) :]) in lookup.tree.paths:
            return path
    return None


def _as_a_folder(lookup: Lookup, place: str) -> str | None:
    """A module that has grown into a folder of the same name."""
    stem, dot, ending = place.rpartition(".")
    entries = (f"{stem}/{name}{dot}{ending}" for name in ("index", "__init__", "mod"))
    return next((path for path in entries if path in lookup.tree.files), None)


def _with_same_ending(lookup: Lookup, place: str) -> str | None:
    """The one path that shares the most trailing parts with it."""
    tree, parts = lookup.tree, place.split("/")
    for start in range(len(parts)):
        ending = "/".join(parts[start:])
        twins = spelling.with_twin_extensions(ending) if "/" in ending else []
        found = tree.ending_with(ending) or [it for twin in twins for it in tree.ending_with(twin)]
        if found := [path for path in found if not _SET_ASIDE.search(path)]:
            break
    # A folder may have been put in between, and then namesakes further off do not matter.
    home = next((it for it in ancestors(place) if it in tree.folders), "")
    found = [
        it for it in found if it.startswith(f"{home}/") and it.endswith(place[len(home) :])
    ] or found
    if len(found) != 1 or (found[0] in tree.files) != bool(spelling.extension(place)):
        return None
    target, by_name_alone = found[0], start == len(parts) - 1
    if by_name_alone and _COMMON_NAME.fullmatch(parts[-1]):
        return None
    is_document = spelling.extension(place) in spelling.DOCUMENT_EXTENSIONS
    if ended := lookup.history.gone.get(place):
        # What stood beside it is not what became of it, unless its manual was copied there whole.
        is_copy = is_document and start == 0 and not by_name_alone
        if not is_copy and lookup.history.had(ended.parent, target):
            return None
    elif not target.startswith(_package_of(lookup, place)):
        return None
    elif target.startswith(".") and not place.startswith("."):
        return None  # a tool's own folder
    roles = _ROLES[:-1] if is_document else _ROLES
    differs = any(bool(role.search(place)) != bool(role.search(target)) for role in roles)
    return None if differs else target


def _package_of(lookup: Lookup, place: str) -> str:
    for folder in filter(None, ancestors(place)):
        if any(f"{folder}/{name}" in lookup.tree.files for name in _MANIFESTS):
            return f"{folder}/"
    return ""
