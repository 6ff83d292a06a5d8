"""Decides whether a reference that does not resolve is a fault. Most are not."""

import posixpath
import re

from byway.detectors.drift import cues, spelling
from byway.detectors.drift.likelihood import judge_unknown
from byway.detectors.drift.lookup import Lookup, Verdict
from byway.detectors.drift.mention_age import Age, age_of_mention
from byway.detectors.drift.wording import Wording
from byway.documents.markdown import Block

_NARRATIVE = 600
_AGAIN_AND_AGAIN = 3  # a cherry-pick or one revert makes two deletions
_PATH_JOINT = r"""(?:/|["']\s*[,/]\s*["'])"""  # "a/b", ("a", "b") or "a" / "b"
_COMMENT = re.compile(r"\s*(?:#|//|/?\*|--)")
_USUAL_FOLDER = re.compile(
    f"{spelling.CODE_FOLDER.pattern}|app|docs?|tests?|tools|config|server|utils"
)
_FILLED_BY_A_RUN = re.compile(
    r"(?:(?:tests?|public|static|storage|data)/)?(?:uploads|downloads|screenshots|backups?|data"
    r"|results|artifacts|exports|reports|outputs|media|checkpoints|[\w-]+-(?:results|reports?))"
    r"|(?:results|artifacts|outputs|checkpoints)/[\w-]+"
)
_TOOL_FOLDER = re.compile(r"\.(?!github/)[\w-]+/[\w-]+")
_QUEUE = re.compile(
    r"(?:^|/)(?:\.change(?:set)?s?|changelog\.d|newsfragments|unreleased|inbox|pending|drafts)/[^/]*$"
)


def judge(lookup: Lookup) -> Verdict | None:
    if not lookup.places or not lookup.tail.strip(".") or lookup.is_there:
        return None
    reference = lookup.reference
    is_a_name = reference.is_bare and reference.origin in ("code", "prose", "fence")
    # A name alone is right from any folder, though a folder's may stand in the wrong list.
    if lookup.elsewhere and is_a_name and (lookup.former or not reference.path.endswith("/")):
        return None
    former = lookup.former
    if former is None and _may_be_from_a_package(lookup):
        former = lookup.former_elsewhere
    if (
        reference.origin == "code"
        and reference.path[0] == "/"
        and not spelling.extension(lookup.tail)
    ):
        former = None  # a route or a slash command
    verdict = _judge_deleted(lookup, former) if former else judge_unknown(lookup)
    if verdict is None:
        return None
    places = [verdict.place, *([] if former else lookup.places + lookup.named_places)]
    if any(map(lookup.is_untracked_by_design, places)):
        return None
    return verdict._replace(severity="info") if _is_doubtful(lookup, verdict) else verdict


def _may_be_from_a_package(lookup: Lookup) -> bool:
    """Whether a deleted path that merely ends the same way can be what is meant."""
    reference, kind = lookup.reference, spelling.extension(lookup.tail)
    if lookup.elsewhere or lookup.is_glob or reference.is_literal:
        return False
    if reference.is_bare and not reference.path.endswith("/"):
        return kind in spelling.AUTHORED_EXTENSIONS and reference.origin != "prose"
    return bool(kind) or not lookup.is_package_export


def _judge_deleted(lookup: Lookup, former: str) -> Verdict | None:
    """Git knew the path. What matters is whether the text was written before it went."""
    reference, ended = lookup.reference, lookup.history.gone[former]
    wording = reference.wording
    age = age_of_mention(lookup.history, reference.file, reference.line, reference.written, ended)
    if reference.is_literal:
        holds = age is Age.SAME_LINE or not wording.says_absent
    elif wording.announces_removal or _is_about_a_kind(lookup):
        holds = False
    elif age is Age.SAME_LINE:
        holds = True
    elif lookup.elsewhere or not wording.is_plain_claim or reference.origin == "fence":
        holds = False
    else:
        holds = age is Age.SAME_NAME or _was_wrong_when_written(lookup, former)
    return Verdict("error", former, ended) if holds else None


def _is_about_a_kind(lookup: Lookup) -> bool:
    """Whether the line holds whether or not one such file is there, as a prohibition does."""
    reference = lookup.reference
    wording = reference.wording
    if (wording.forbids and wording.gives_example) or wording.is_near(cues.OPTIONAL):
        return True
    if reference.is_bare and not reference.path.endswith("/"):
        loosely_meant = not lookup.former and not wording.is_plain_claim
        return wording.gives_example or wording.follows(cues.ANY_SUCH_FILE) or loosely_meant
    if re.match(r"\.(?!github/)[\w-]+/(?:[\w-]+/)?$", reference.path):
        return True  # where some tool keeps things, once there are any
    is_output = spelling.is_made_by_tools(lookup.tail) and not spelling.extension(lookup.tail)
    return is_output and not wording.is_plain_claim


def _was_wrong_when_written(lookup: Lookup, former: str) -> bool:
    """The path went before the text came, so the match may be chance."""
    reference = lookup.reference
    if spelling.is_placeholder(lookup.tail):
        return False
    kind = spelling.extension(former)
    if not reference.is_bare:
        return bool(kind or lookup.former or lookup.inner_anchor)
    if reference.origin == "prose" or lookup.is_module:
        return False
    if reference.path.endswith("/") and lookup.former and lookup.history.moved_to(former):
        return True
    return kind in spelling.SOURCE_EXTENSIONS or (former in lookup.places and kind == "md")


def _is_doubtful(lookup: Lookup, verdict: Verdict) -> bool:
    reference = lookup.reference
    if verdict.is_near_miss or reference.origin in ("link", "import"):
        return False  # a near miss is certain, and a link is followed whatever the text says
    if reference.wording.is_history or _comes_and_goes(lookup, verdict):
        return True
    if (lookup.is_glob and _QUEUE.search(lookup.tail)) or _is_in_a_dependency(lookup, verdict):
        return True
    if verdict.ended:
        return False
    if reference.origin == "listing" and reference.is_bare and lookup.elsewhere:
        return True  # a list of modules, drawn without the folder that holds them
    return (
        (isinstance(reference.place, Block) and len(reference.place.text) > _NARRATIVE)
        or reference.wording.is_near(cues.CREATION_IN_OTHER_LANGUAGES)
        or _may_be_outside(lookup)
        or _may_come_later(lookup, verdict)
    )


def _comes_and_goes(lookup: Lookup, verdict: Verdict) -> bool:
    """Whether it was deleted again and again, or any line has a tool or the reader make it."""
    wordings = [
        Wording.in_block(block, span.offset, len(span.text))
        for block in lookup.reference.file.document.blocks
        for span in block.spans
        if span.kind == "code" and span.text.removeprefix("./").strip("/") == lookup.tail
    ]
    may_be_output = spelling.extension(lookup.tail) not in spelling.SOURCE_EXTENSIONS
    is_made = any(
        it.asks_for_it or (may_be_output and it.follows(cues.WRITTEN_THERE)) for it in wordings
    )
    if not verdict.ended:
        return is_made
    recurs = lookup.history.times_deleted(verdict.place) >= _AGAIN_AND_AGAIN
    return (is_made or recurs) and not lookup.history.moved_to(verdict.place)


def _is_in_a_dependency(lookup: Lookup, verdict: Verdict) -> bool:
    """Whether it starts from no folder of the project, and code still loads it by that path."""
    if lookup.former or lookup.anchor or lookup.is_glob or lookup.reference.is_literal:
        return False
    if lookup.history.moved_to(verdict.place) if verdict.ended else lookup.reference.is_bare:
        return False
    parts = lookup.tail.split("/")
    quoted = re.compile(rf"""["'}}]/?{_PATH_JOINT.join(map(re.escape, parts))}/?["'`]""")
    lines = lookup.history.code_with(parts[-1]) if spelling.extension(lookup.tail) else []
    return any(quoted.search(line) and not _COMMENT.match(line) for line in lines)


def _may_be_outside(lookup: Lookup) -> bool:
    """In the home folder, or in another repository."""
    reference = lookup.reference
    at_home = rf"(?:~|\$HOME|\$\{{HOME\}}|%USERPROFILE%)/{re.escape(lookup.tail)}(?![\w-])"
    if f"/{lookup.tail}" in reference.file.text and re.search(at_home, reference.file.text):
        return True
    if lookup.anchor or lookup.inner_anchor or reference.is_literal:
        return False
    if isinstance(reference.place, Block):
        paragraph = f"{reference.place.lead} {reference.place.text}"
        if re.search(f"{cues.REPOSITORY_ADDRESS}|{cues.ELSEWHERE}", paragraph, re.I):
            return True
    first, slash, _ = lookup.tail.partition("/")
    return bool(slash) and not _USUAL_FOLDER.fullmatch(first)


def _may_come_later(lookup: Lookup, verdict: Verdict) -> bool:
    """Git keeps no empty folder, and data and pictures are often made by a run."""
    reference, kind = lookup.reference, spelling.extension(lookup.tail)
    if kind in spelling.AUTHORED_EXTENSIONS or lookup.is_glob:
        return False
    if not kind:
        if reference.wording.follows(cues.SUPPOSED) or reference.wording.is_near(cues.STILL_EMPTY):
            return True
        if lookup.tree.named(posixpath.basename(lookup.tail)):
            return False  # more likely the text has the wrong place for it
        return reference.wording.follows(cues.WHERE_TO_PUT) or bool(
            _FILLED_BY_A_RUN.fullmatch(lookup.tail) or _TOOL_FOLDER.fullmatch(lookup.tail)
        )
    folder = posixpath.dirname(verdict.place)
    has_no_home = bool(folder) and folder not in lookup.tree.folders
    name = posixpath.basename(lookup.tail)  # code names the files that it writes
    return has_no_home or (reference.origin != "argument" and lookup.history.is_named_in_code(name))
