"""Decides whether a reference that does not resolve is a fault. Most are not."""

import posixpath
import re
from typing import NamedTuple

from byway.detectors.drift import shapes
from byway.detectors.drift.lookup import Lookup
from byway.detectors.drift.provenance import Age, age_of_mention
from byway.detectors.finding import Severity
from byway.detectors.history import Commit
from byway.documents.tree import join

# These are followed literally, so a file of the same name in another folder is no excuse.
_LITERAL = ("link", "import", "listing")
_LIBRARY_NAMES = {
    "coverage.py",
    "discord.py",
    "web3.py",
    "llama.cpp",
    "whisper.cpp",
    "docs.rs",
    "bun.sh",
}


class Verdict(NamedTuple):
    """`place` is where the path should be, and `ended` the commit that took it away."""

    severity: Severity
    place: str
    ended: Commit | None = None
    twin: str | None = None


def judge(lookup: Lookup) -> Verdict | None:
    if not lookup.places or not lookup.tail.strip(".") or lookup.is_there:
        return None
    reference = lookup.reference
    literal = reference.origin in _LITERAL
    if lookup.elsewhere and not literal and reference.is_bare and reference.origin != "argument":
        return None
    former = lookup.former
    if former is None and not lookup.elsewhere and not lookup.is_glob and not literal:
        former = lookup.former_elsewhere
    verdict = _judge_deleted(lookup, former) if former else _judge_unknown(lookup)
    if verdict is None or lookup.is_untracked_by_design(verdict.place):
        return None
    if not former and any(map(lookup.is_untracked_by_design, lookup.places + lookup.named_places)):
        return None
    return verdict


def _judge_deleted(lookup: Lookup, former: str) -> Verdict | None:
    """Git knew the path. What matters is whether the text was written before it went."""
    reference, ended = lookup.reference, lookup.history.gone[former]
    wording = reference.wording
    if (
        reference.path.startswith("/")
        and not shapes.extension(former)
        and reference.origin == "code"
    ):
        return _judge_unknown(lookup)
    age = age_of_mention(lookup.history, reference.file, reference.line, reference.written, ended)
    literal = reference.origin in _LITERAL
    if lookup.elsewhere and not literal and age is not Age.SAME_LINE:
        return None
    if not literal and (wording.announces_removal or _is_about_a_kind(lookup)):
        return None
    if age is Age.SAME_LINE or (age is Age.SAME_NAME and not wording.says_absent):
        return Verdict("error", former, ended)
    if not wording.is_plain_claim and not (literal and not wording.says_absent):
        return None
    if shapes.is_placeholder(lookup.tail) and age is Age.LATER and not literal:
        return None
    if reference.is_bare and not literal and not _is_own_name(lookup, former):
        return None
    return Verdict("error", former, ended)


def _is_about_a_kind(lookup: Lookup) -> bool:
    """Whether the line holds whether or not one such file is there, as a prohibition does."""
    wording = lookup.reference.wording
    if wording.forbids and wording.gives_example:
        return True
    generic = lookup.reference.is_bare and not lookup.reference.path.endswith("/")
    return wording.is_hedged and (generic or shapes.is_made_by_tools(lookup.tail))


def _is_own_name(lookup: Lookup, former: str) -> bool:
    """Whether a name with no folder can only mean the file that was deleted."""
    kind = shapes.extension(former)
    if lookup.reference.origin == "prose" or lookup.is_module:
        return False
    return kind in shapes.SOURCE_EXTENSIONS or (former in lookup.places and kind == "md")


def _judge_unknown(lookup: Lookup) -> Verdict | None:
    """Git never knew the path, so only a plain claim about a likely place counts."""
    reference = lookup.reference
    if shapes.is_placeholder(lookup.tail) or shapes.is_made_by_tools(lookup.tail):
        return None
    if shapes.is_boilerplate(reference.file.path):
        return None
    if reference.origin in ("link", "import"):
        return _judge_followed(lookup)
    if lookup.elsewhere and reference.origin != "listing":
        return None
    if reference.path.startswith("../") or not reference.wording.is_plain_claim:
        return None
    if reference.origin == "listing":
        return None if lookup.is_module else Verdict("error", lookup.places[0], twin=_twin(lookup))
    if (
        lookup.twin
        and not lookup.is_module
        and (reference.origin != "prose" or not reference.is_bare)
    ):
        return Verdict("error", lookup.twin[0], twin=lookup.twin[1])
    if lookup.is_module:
        return None
    return _judge_likelihood(lookup)


def _judge_likelihood(lookup: Lookup) -> Verdict | None:
    reference = lookup.reference
    kind = shapes.extension(lookup.tail)
    spelled_as_path = bool(kind) or reference.path.endswith("/") or lookup.is_glob
    if reference.origin == "prose" and not (kind and lookup.anchor and " " not in lookup.path):
        return None
    if reference.path.startswith("/") and not (kind and lookup.anchor):
        return None
    if lookup.anchor:
        parent = posixpath.dirname(lookup.anchor)
        if spelled_as_path or (parent in lookup.tree.folders and _is_plain_folder(lookup)):
            return Verdict("error", lookup.anchor)
        return None
    if lookup.is_glob or lookup.is_abbreviated:
        return None
    if lookup.inner_anchor and spelled_as_path:
        return Verdict("warning", lookup.inner_anchor)
    runs_it = reference.origin == "argument" and (
        reference.path.startswith("./") or kind in ("sh", "py")
    )
    if runs_it and kind in shapes.SOURCE_EXTENSIONS:
        return Verdict("error", lookup.places[0])
    if not reference.is_bare and (kind in shapes.SOURCE_EXTENSIONS or kind == "md"):
        return Verdict("warning", lookup.places[0])
    if reference.is_bare and _names_one_file(lookup):
        return Verdict("warning", lookup.places[0])
    return None


def _names_one_file(lookup: Lookup) -> bool:
    """`sync_users.py` does, while `sql.js` is a library and `.spec.ts` a suffix."""
    name, kind = lookup.tail, shapes.extension(lookup.tail)
    stem = name.removesuffix(f".{kind}")
    if kind == "md":
        return bool(
            re.search(r"\b(?:see|read|follow|consult)\W*$", lookup.reference.wording.before, re.I)
        )
    if kind not in shapes.SOURCE_EXTENSIONS or not re.fullmatch(r"[A-Za-z][\w-]+", stem):
        return False
    if kind in ("js", "sql") or name in _LIBRARY_NAMES:
        return False
    return any(path.endswith(f".{kind}") for path in lookup.tree.files)


def _is_plain_folder(lookup: Lookup) -> bool:
    """`src/legacy` is a folder, but `tools/list` may be a method and `docs/fix-typo` a branch."""
    parts = lookup.tail.split("/")
    conventional = parts[0] in (
        "src",
        "lib",
        "packages",
        "apps",
        "crates",
        "internal",
        "cmd",
        "pkg",
    )
    return "." not in parts[-1] and (
        len(parts) > 2 or conventional or lookup.reference.origin == "argument"
    )


def _judge_followed(lookup: Lookup) -> Verdict | None:
    """A link or an import is a claim in itself, unless it is not meant as a file at all."""
    reference = lookup.reference
    wording = reference.wording
    kind = shapes.extension(lookup.tail)
    if reference.origin == "import":
        is_file = kind in shapes.DOCUMENT_EXTENSIONS or (
            kind and (lookup.anchor or reference.path[0] == ".")
        )
        if not is_file or wording.says_absent or (lookup.elsewhere and kind != "md"):
            return None
    elif not kind and (lookup.is_module or not (lookup.anchor or reference.path.endswith("/"))):
        return None
    elif reference.path.startswith("/") and not (kind and lookup.anchor):
        return None  # a page of a website
    if join(reference.file.folder, lookup.path) is None or wording.introduces_sample:
        return None
    return Verdict("error", lookup.places[0], twin=_twin(lookup))


def _twin(lookup: Lookup) -> str | None:
    return lookup.twin[1] if lookup.twin else None
