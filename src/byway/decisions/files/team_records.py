"""Writes a decision as a team's next record, and marks the one that it supersedes."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from urllib.parse import quote

from byway.core.text import one_line
from byway.decisions.files.team_style import folder_of, main_folder, status_place, style_of
from byway.decisions.files.templating import Markdown, link, render
from byway.decisions.slugs import slugify
from byway.documents.decision_files import TeamFolder
from byway.documents.decision_records import Decision, read_decisions
from byway.documents.decision_status import current_line, stated
from byway.documents.page import Page, confined, write_file

_NAME_WORDS = 10


@dataclass(frozen=True, kw_only=True)
class Content:
    """What a record says, in whichever layout. Without `papers` it was not evaluated.

    `options` holds each candidate with the argument about it, and `papers` each path's label.
    """

    title: str
    problem: str
    chosen: str
    why: str
    signature: str
    rejected: bool = False
    summary: str = ""
    override: str = ""
    drivers: Sequence[str] = ()
    options: Mapping[str, str] = field(default_factory=dict)
    consequences: Mapping[str, Sequence[str]] = field(default_factory=dict)
    files: Sequence[str] = ()
    papers: Mapping[str, str] = field(default_factory=dict)


def destination(root: Path, old: Decision | None) -> TeamFolder | None:
    """A revision goes where the confirmed record is. None stands for `.decisions/`."""
    if old and old.in_team_folder:
        return folder_of(root, old.path)
    if old and (old.standing == "confirmed" or not old.in_own_folder):
        return None
    return main_folder(root)


def write(
    root: Path, folder: TeamFolder, content: Content, today: str, old: Decision | None
) -> Decision:
    """Add the record. Follow it with `supersede`, if there is an `old` one."""
    if old:
        Page(root, old.path)  # if it could not be marked, refuse before there are two
    style = style_of(root, folder, today)
    stem = style.start + slugify(content.title, _NAME_WORDS)
    paths = (f"{stem}-{n}.md" if n > 1 else f"{stem}.md" for n in count(1))
    path = next(each for each in paths if not confined(root, each).exists())
    here = posixpath.dirname(path)
    text = render(
        "team-record",
        it=content,
        style=style,
        date=today,
        status="rejected" if content.rejected else "accepted",
        supersedes=old and _link_to(old, here, style.status_place == "list"),
        papers=[link(paper, label, here) for paper, label in content.papers.items()],
    )
    write_file(root, path, re.sub(r"\n{3,}", "\n\n", text).strip() + "\n")
    return next(each for each in read_decisions(root) if each.path == path)


def supersede(root: Path, old: Decision, new: Decision) -> None:
    """Change the old record's status, where it stands, and nothing else."""
    if old.standing == "superseded" and old.superseded_by:
        return
    page, here = Page(root, old.path), posixpath.dirname(old.path)
    outline = page.outline
    place = status_place(folder_of(root, old.path), outline)
    lines = stated(outline, "status")
    said = f"superseded by {_link_to(new, here, place == 'list')}"
    if old.in_own_folder:
        page.set_fields(status="superseded", superseded_by=_relative(new.path, here))
    elif place == "frontmatter":
        page.set_fields(status=f"superseded by {posixpath.basename(new.path)[:-3]}")
    elif (number := current_line(lines)) is not None:
        before, value, after = outline.lines[number].rpartition(lines[number])
        is_word = re.fullmatch(r"(?i)[\W_]*(?:on )?[^\W\d_]+[\W_]*", value)
        said = said if value[:1].islower() else f"S{said[1:]}"
        if is_word or re.search("(?i)status|[|]", before):
            # log4brains takes all that follows "superseded by" for a name.
            kept = "" if is_word or place == "list" else f" (was: {value})"
            page.splice(number, number + 1, [before + said + kept + after])
        else:  # a sentence or a history, which stays
            page.splice(min(lines), min(lines), [f"S{said[1:]}", ""])
    else:
        _add_status(page, said, as_list=place == "list")
    page.save()


def _add_status(page: Page, said: str, *, as_list: bool) -> None:
    outline = page.outline
    title = next((each.start + 1 for each in outline.sections if each.level == 1), None)
    below = outline.body_start if title is None else title
    first = next((each.start for each in outline.sections if each.level > 1), len(outline.lines))
    bullets = [n for n in range(below, first) if re.match(r"[-*+] ", outline.lines[n])]
    if not as_list:
        page.splice(first, first, ["## Status", "", f"S{said[1:]}", ""])
    elif bullets:  # log4brains reads only the first list
        page.splice(bullets[0], bullets[0], [f"{outline.lines[bullets[0]][0]} Status: {said}"])
    else:
        page.splice(first, first, [f"- Status: {said}", ""])


def _link_to(decision: Decision, start: str, by_name: bool) -> Markdown:
    """log4brains takes a link's text for the record's name; adr-tools shows its heading."""
    heading = decision.outline.title
    name = decision.slug if decision.in_own_folder else posixpath.basename(decision.path)[:-3]
    text = name if by_name or not heading or re.search(r"[][|]", heading) else heading
    return Markdown(f"[{one_line(text)}]({quote(_relative(decision.path, start))})")


def _relative(path: str, start: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{start}")
