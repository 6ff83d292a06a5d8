"""Decides whether a reference that does not resolve is a fault. Most are not."""

import re

from byway.detectors.drift import cues, shapes
from byway.detectors.drift.doubts import is_doubtful
from byway.detectors.drift.likelihood import judge_unknown
from byway.detectors.drift.lookup import Lookup, Verdict
from byway.detectors.drift.provenance import Age, age_of_mention


def judge(lookup: Lookup) -> Verdict | None:
    if not lookup.places or not lookup.tail.strip(".") or lookup.is_there:
        return None
    reference = lookup.reference
    if lookup.elsewhere and reference.is_bare and reference.origin in ("code", "prose", "fence"):
        return None
    former = lookup.former
    if former is None and _may_be_from_a_package(lookup):
        former = lookup.former_elsewhere
    if (
        reference.origin == "code"
        and reference.path[0] == "/"
        and not shapes.extension(lookup.tail)
    ):
        former = None  # a route or a slash command
    verdict = _judge_deleted(lookup, former) if former else judge_unknown(lookup)
    if verdict is None:
        return None
    places = [verdict.place, *([] if former else lookup.places + lookup.named_places)]
    if any(map(lookup.is_untracked_by_design, places)):
        return None
    return verdict._replace(severity="info") if is_doubtful(lookup, verdict) else verdict


def _may_be_from_a_package(lookup: Lookup) -> bool:
    """Whether a deleted path that merely ends the same way can be what is meant."""
    reference, kind = lookup.reference, shapes.extension(lookup.tail)
    if lookup.elsewhere or lookup.is_glob or reference.is_literal:
        return False
    if reference.is_bare and not reference.path.endswith("/"):
        return kind in shapes.AUTHORED_EXTENSIONS and reference.origin != "prose"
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
    is_output = shapes.is_made_by_tools(lookup.tail) and not shapes.extension(lookup.tail)
    return is_output and not wording.is_plain_claim


def _was_wrong_when_written(lookup: Lookup, former: str) -> bool:
    """The path went before the text came, so the match may be chance."""
    reference = lookup.reference
    if shapes.is_placeholder(lookup.tail):
        return False
    kind = shapes.extension(former)
    if not reference.is_bare:
        return bool(kind or lookup.former or lookup.inner_anchor)
    if reference.origin == "prose" or lookup.is_module:
        return False
    return kind in shapes.SOURCE_EXTENSIONS or (former in lookup.places and kind == "md")
