"""Judges a path that git never knew. Only a plain claim about a likely place counts."""

import posixpath
import re

from byway.detectors.drift import cues, spelling
from byway.detectors.drift.lookup import Lookup, Verdict
from byway.detectors.drift.targets import in_renamed_folder, sure_target
from byway.documents.markdown import Block, Span
from byway.documents.tree import join

_TERSE = 60
_ENTRY = re.compile(r"\**`?([^`*\s:]+)")
_LIBRARY = re.compile(
    r".*\.(?:js|sql)|(?:coverage|discord|web3)\.py|(?:llama|whisper)\.cpp|docs\.rs"
)
# Names that mean the project's own file, unless it is a tool that looks for them in others.
_PROJECT_FILE = re.compile(
    r"(?:README|CHANGELOG|CONTRIBUTING|SECURITY)\.md|tsconfig\.json|Taskfile\.ya?ml"
    r"|biome\.jsonc?|\w+\.config\.[cm]?[jt]s|\.env\.(?:example|sample|template)"
)
_COMMAND_INPUT = re.compile(r"[\w-]*requirements[\w-]*\.txt|(?:docker-)?compose[\w.-]*\.ya?ml")


def judge_unknown(lookup: Lookup) -> Verdict | None:
    reference = lookup.reference
    if spelling.is_boilerplate(reference.file.path):
        return None
    is_placeholder = spelling.is_placeholder(lookup.tail.removesuffix(".example"))
    if is_placeholder or _is_made_by_tools(lookup):
        return None
    if reference.origin in ("link", "import"):
        return _judge_followed(lookup)
    # From inside a package it is right, unless the list around it is written from the root.
    may_be_short = lookup.elsewhere and reference.origin != "listing"
    if may_be_short and not _is_in_an_inventory(lookup):
        return None
    if reference.path.startswith("../") or lookup.is_module or not _is_claimed(lookup):
        return None
    if _is_misplaced(lookup):
        return Verdict("error", lookup.anchor or lookup.places[0], is_near_miss=True)
    if may_be_short or reference.origin == "fence":
        return None
    if lookup.twin and not (reference.origin == "prose" and reference.is_bare):
        return Verdict("error", lookup.twin[0], is_near_miss=True)
    if reference.origin == "listing":
        return Verdict("error", lookup.places[0])
    return _judge_anchored(lookup, lookup.anchor) if lookup.anchor else _judge_adrift(lookup)


def _is_misplaced(lookup: Lookup) -> bool:
    """What it names is plainly in another folder."""
    reference, place = lookup.reference, lookup.anchor or lookup.places[0]
    if reference.path.startswith("/") or reference.wording.is_history:
        return False
    if reference.is_bare and not (reference.path.endswith("/") and _is_in_an_inventory(lookup)):
        return False
    if not (_is_spelled_as_path(lookup) or reference.origin == "code"):
        return False
    if in_renamed_folder(lookup, place):
        return True
    is_listed = reference.wording.starts_its_item and reference.origin != "argument"
    target = sure_target(lookup, place) if is_listed else None
    # What stands before a path that is right as it is may be the name of the checkout.
    return target is not None and bool(lookup.anchor or not lookup.tail.endswith(f"/{target}"))


def _is_in_a_worked_example(lookup: Lookup) -> bool:
    """A paragraph that only says "Example:" covers the rest of its section."""
    place = lookup.reference.place
    return place is not None and any(
        re.search(cues.EXAMPLE_LABEL, block.text, re.I)
        for block in lookup.reference.file.document.blocks
        if block.headings is place.headings and block.line <= place.line and not block.lead
    )


def _is_made_by_tools(lookup: Lookup) -> bool:
    """In some projects `bin/` or `build/` holds scripts that people wrote."""
    folder = posixpath.dirname(lookup.anchor or "")
    written_there = (
        folder in lookup.tree.folders
        and spelling.extension(lookup.tail) in spelling.AUTHORED_EXTENSIONS
    )
    return spelling.is_made_by_tools(lookup.tail) and not written_there


def _is_claimed(lookup: Lookup) -> bool:
    reference = lookup.reference
    wording = reference.wording
    names_a_test = reference.origin == "argument" and "test" in lookup.tail
    if (names_a_test or not lookup.anchor) and wording.is_near(cues.ONE_OF_MANY):
        return False
    return wording.is_plain_claim and not _is_in_a_worked_example(lookup)


def _judge_anchored(lookup: Lookup, place: str) -> Verdict | None:
    """It starts with a folder that exists."""
    reference = lookup.reference
    if reference.origin == "prose" or reference.path.startswith("/"):
        in_words = isinstance(reference.said, Span) and reference.said.kind == "text"
        is_folder = in_words and reference.path.endswith("/")
        likely = (is_folder or bool(spelling.extension(place))) and " " not in place
    elif lookup.is_glob:
        # In a folder that exists, a glob more often says what would match than what does.
        folder = posixpath.dirname(re.split(r"[*?]", place)[0])
        is_terse = len(reference.wording.before) + len(reference.wording.after) < _TERSE
        is_claim = is_terse and "{" not in reference.written and reference.origin != "rule"
        likely = folder not in lookup.tree.folders or is_claim
    elif _is_spelled_as_path(lookup) or _is_in_an_inventory(lookup):
        likely = True
    else:
        # `src/legacy` is a folder, but `tools/list` may be a method and `docs/fix-typo` a branch.
        parts = lookup.tail.split("/")
        usual = (
            len(parts) > 2
            or spelling.CODE_FOLDER.fullmatch(parts[0])
            or reference.origin == "argument"
        )
        likely = (
            bool(usual) and "." not in parts[-1] and posixpath.dirname(place) in lookup.tree.folders
        )
    return Verdict("error", place) if likely else None


def _judge_adrift(lookup: Lookup) -> Verdict | None:
    """Not even its first part exists, so it may belong to some other project."""
    reference, place = lookup.reference, lookup.places[0]
    kind = spelling.extension(lookup.tail)
    if reference.origin == "prose" or reference.path.startswith("/") or lookup.is_glob:
        return None
    if lookup.inner_anchor and _is_spelled_as_path(lookup):
        return Verdict("warning", lookup.inner_anchor)
    if f'"{reference.path}":' in (lookup.tree.read("package.json") or ""):
        return None  # one of the package's exports
    if reference.origin == "argument":
        is_run = kind in ("sh", "py") or (
            reference.path.startswith("./") and kind in spelling.AUTHORED_EXTENSIONS
        )
        if is_run or _COMMAND_INPUT.fullmatch(lookup.tail):
            return Verdict("error", place)
    if kind == "js" and "/" not in lookup.tail:
        return None  # `./internals.js` is as often a package's export
    likely = _names_one_file(lookup) if reference.is_bare else kind in spelling.AUTHORED_EXTENSIONS
    likely = likely or (_is_spelled_as_path(lookup) and _is_in_an_inventory(lookup))
    return Verdict("warning", place) if likely else None


def _is_spelled_as_path(lookup: Lookup) -> bool:
    return (
        bool(spelling.extension(lookup.tail))
        or lookup.reference.path.endswith("/")
        or lookup.is_glob
    )


def _is_in_an_inventory(lookup: Lookup) -> bool:
    """It heads an entry of a list whose other entries are mostly paths of this project."""
    reference, place = lookup.reference, lookup.reference.place
    if not isinstance(place, Block) or not reference.wording.heads_an_entry:
        return False
    heads = [
        head[1].strip("/")
        for block in reference.file.document.blocks
        if block.headings is place.headings and block.lead == place.lead
        if (head := _ENTRY.match(block.text))
    ]
    found = sum(any(join(b, head) in lookup.tree.paths for b in reference.bases) for head in heads)
    return found >= max(2, len(heads) / 2)


def _names_one_file(lookup: Lookup) -> bool:
    """`sync_users.py` does, while `sql.js` is a library and `.spec.ts` a suffix."""
    name, wording = lookup.tail, lookup.reference.wording
    kind = spelling.extension(name)
    if _PROJECT_FILE.fullmatch(name):
        return not wording.is_near(cues.LOOKED_FOR)
    if kind == "md":
        return wording.follows(cues.POINTS_AT_A_DOCUMENT)
    return (
        kind in spelling.SOURCE_EXTENSIONS
        and re.fullmatch(r"[A-Za-z][\w-]+\.\w+", name) is not None
        and not _LIBRARY.fullmatch(name)
        and wording.follows(cues.POINTS_AT_CODE)
        and not wording.after.lstrip().startswith(("→", "->"))
        and any(path.endswith(f".{kind}") for path in lookup.tree.files)
    )


def _judge_followed(lookup: Lookup) -> Verdict | None:
    """A link or an import is a claim in itself, unless it is not meant as a file at all."""
    reference = lookup.reference
    meant = (
        _is_meant_as_import(lookup) if reference.origin == "import" else _is_link_to_file(lookup)
    )
    if not meant or reference.wording.follows(cues.SAMPLE_FOLLOWS):
        return None
    if join(reference.file.folder, lookup.path) is None:
        return None
    return Verdict("error", lookup.places[0], is_near_miss=lookup.twin is not None)


def _is_meant_as_import(lookup: Lookup) -> bool:
    """`@types/node` is a package, and `@components/Button.tsx` an alias."""
    reference, kind = lookup.reference, spelling.extension(lookup.tail)
    if reference.wording.says_absent:
        return False
    placed = lookup.anchor or reference.path.startswith(".")
    return kind in spelling.DOCUMENT_EXTENSIONS or bool(kind and placed and not lookup.elsewhere)


def _is_link_to_file(lookup: Lookup) -> bool:
    """The alternative is a page of a website."""
    path, kind = lookup.reference.path, spelling.extension(lookup.tail)
    if path.startswith("/"):
        return bool(kind and lookup.anchor)
    return bool(kind) or (not lookup.is_module and bool(lookup.anchor or path.endswith("/")))
