"""Finds a project's live plans and reads them as sections with fields and a status."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from byway.documents import frontmatter, markdown

ENDINGS = (".md", ".markdown", ".mdx")
MAX_TITLE = 300  # the patterns above take quadratic time

_PLAN_NAME = re.compile(
    r"(?<![a-z])(?:plans?|planning|roadmaps?|backlog|milestones?|todos?|tasks|uat"
    r"|(?:phase|sprint)[-_ ]?\d+)(?![a-z])",
    re.I,
)
_ARCHIVE_FOLDER = re.compile(
    r"(?:^|/)[._]?(?:(?:[^/]*[._ -])?archive[ds]?(?:[._ -][^/]*)?|attic|closed|completed?"
    r"|deprecated|done|finished|history|obsolete|old|retired|shipped|superseded"
    r"|logs|postmortems|reports|retros|runs)/"  # These record work; they ask for none.
    r"|[._-]archived?\.\w+$|(?:^|/)archived?[._][^/]*$",
    re.I,
)
_NOT_THIS_PROJECT = re.compile(
    r"(?:^|/)_*(?:examples?|fixtures?|node_modules|skills|templates?|testdata|vendor|worktrees)_*/"
    r"|(?:^|/)\.(?:claude|codex|cursor|github)/(?!plans/)|(?:^|/)skill\.md$"
    r"|(?:^|[/._-])(?:conventions|example|format|template)\.\w+$",
    re.I,
)
_STEP_TYPE = re.compile(
    r"^[^\w\n]{0,12}\*\*(?:Type|Source step):?\*\*|^#+ +Manual (?:UAT|Steps)", re.I | re.M
)
_FIELD = re.compile(r"(?:\*\*|__)([A-Za-z][\w ()/-]{0,40}?)(?::(?:\*\*|__)|(?:\*\*|__):)")
_PLAIN_FIELD = re.compile(r"(type|status|source step|issue|done when):", re.I)
_STEP_ID = re.compile(
    r"(?:(?:step|manual|task) +)*([A-Za-z]{0,3}[.-]?\d[\w.-]*?)(?=[:.)]?(?: |$))", re.I
)
_ENDED = (
    r"done|completed?|finished|pass(?:ed)?|shipped|closed|resolved|verified|signed.off|superseded"
    r"|cancell?ed|skipped|dropped|cut|removed|obsolete|abandoned|waived|archived|won.?t"
)
_ENDED_STATUS = re.compile(
    rf"[\W_]*(?:\d{{4}}-\d\d-\d\d\W*)?(?:{_ENDED})\b|\W*[✅✔✓☑][\W\d]*$|\[x\]", re.I
)
_ENDED_TITLE = re.compile(
    rf"^~~|~~$|[✅✔✓☑]|\[[xX]\]|(?i:(?:^|[(\[]|[—–-] )(?:{_ENDED})(?: steps| work| items)?"
    rf"(?:[ (,]+\d{{4}}-.*|[)\]].*|$))"
)
_STATUS_HEADING = re.compile(r"[\d. ]*status", re.I)
_WITH_A_REST = re.compile(r"(?<!no )(?<!nothing )(?<!was )\b(?:pending|awaiting|except)\b", re.I)
_STILL_OPEN = re.compile(r"pending|awaiting|remain|outstanding|except|deferred|\bopen\b", re.I)


@dataclass(eq=False)
class Section:
    """A heading and what stands under it. `end` is its last line, subsections included."""

    title: str
    level: int
    line: int
    end: int
    parent: "Section | None" = field(default=None, repr=False)
    children: list["Section"] = field(default_factory=list)
    blocks: list[markdown.Block] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)

    @cached_property
    def step_id(self) -> str:
        """`p7` for "Step P7: Smoke gate", or "" for a heading with no number."""
        return step_id(self.title)

    def lineage(self) -> Iterator["Section"]:
        """This section, then each one that contains it."""
        yield self
        if self.parent:
            yield from self.parent.lineage()

    @property
    def is_finished(self) -> bool:
        """The nearest stated status decides, so an open step in a finished phase stays open."""
        for section in self.lineage():
            status = next(
                filter(None, map(section.fields.get, ("status", "result", "verdict"))), ""
            )
            ended = is_ended_title(section.title) or is_ended(status)
            if section is self and (ended or status):
                return ended
            if ended:
                return not _STILL_OPEN.search(f"{section.title} {status}")
        return False


@dataclass
class Plan:
    """A parsed plan. The first section is the whole file, with its frontmatter's status."""

    lines: list[str]
    sections: list[Section]

    def text_of(self, section: Section) -> str:
        return "\n".join(self.lines[section.line - 1 : section.end]).strip()


def is_live(path: str) -> bool:
    """Whether a file is Markdown about this project's present: no archive, template or skill."""
    is_markdown = path.lower().endswith(ENDINGS)
    return is_markdown and not _ARCHIVE_FOLDER.search(path) and not _NOT_THIS_PROJECT.search(path)


def is_plan(path: str, text: str) -> bool:
    """A live file is a plan by its name or folder, or because it has typed steps."""
    return is_live(path) and bool(_PLAN_NAME.search(path) or _STEP_TYPE.search(text))


def is_ended(status: str) -> bool:
    """Whether a status starts with a word such as DONE, and that sentence leaves nothing over."""
    opening = status[:MAX_TITLE].partition(". ")[0]
    return bool(_ENDED_STATUS.match(opening)) and not _WITH_A_REST.search(opening)


def is_ended_title(title: str) -> bool:
    """Whether a title is struck out, ticked, or ends with a word such as (done)."""
    return bool(_ENDED_TITLE.search(title))


def step_id(title: str) -> str:
    match = _STEP_ID.match(re.sub(r"^[\W_]+|[*`]", "", title))
    return match[1].lower() if match else ""


def label_of(line: str) -> str:
    """`done when` for a line that starts with that bold label."""
    line = line.strip()
    match = _FIELD.match(line) or _PLAIN_FIELD.match(line)
    return match[1].lower() if match else ""


def read(text: str) -> Plan:
    """Fenced examples and HTML comments hold no headings and no fields."""
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    lines = text.split("\n")
    document = markdown.parse("\n".join(_without_rules_under_fields(text)))
    whole = Section("", 0, 1, len(lines))
    if isinstance(status := frontmatter.read(text).data.get("status"), str):
        whole.fields["status"] = status
    sections = {0: whole}
    current = whole
    for heading in document.headings:
        while current.level >= heading.level and current.parent:
            current.end = heading.line - 1
            current = current.parent
        section = Section(
            heading.text[:MAX_TITLE], heading.level, heading.line, len(lines), current
        )
        current.children.append(section)
        sections[heading.line] = current = section
    table_lines = {
        table.line + row for table in document.tables for row in range(len(table.rows) + 2)
    }
    for block in document.blocks:
        if block.line not in table_lines and block.line not in sections:
            owner = sections[block.headings[-1].line if block.headings else 0]
            owner.blocks.append(block)
            for name, value in dict(_fields(block.text)).items():
                owner.fields.setdefault(name, value)
    for section in sections.values():
        # A longer "Status" section is a log, whose entries speak of single steps.
        if section.parent and len(section.blocks) == 1 and _STATUS_HEADING.fullmatch(section.title):
            section.parent.fields.setdefault("status", section.blocks[0].text)
    rows = _steps_in_tables(document.tables, sections)
    return Plan(lines, sorted([*sections.values(), *rows], key=lambda each: each.line))


def _without_rules_under_fields(text: str) -> Iterator[str]:
    """`---` under a field is meant as a separator, but would turn the field into a heading."""
    body_line = frontmatter.split(text)[2]
    for number, (above, line) in enumerate(pairwise(["", *text.split("\n")]), start=1):
        is_rule = number > body_line and set(line.strip()) == {"-"} and label_of(above)
        yield "" if is_rule else line


def _fields(text: str) -> Iterator[tuple[str, str]]:
    for line in map(str.strip, text.split("\n")):
        if plain := _PLAIN_FIELD.match(line):
            yield plain[1].lower(), line[plain.end() :].strip()
        elif _FIELD.match(line):  # One line may hold several: **Type:** wait · **Status:** DONE
            unquoted = re.sub("`[^`]*`", lambda code: "" if "**" in code[0] else code[0], line)
            parts = _FIELD.split(unquoted)[1:]
            for name, value in zip(parts[::2], parts[1::2], strict=True):
                yield name.lower(), value.strip(" ·|;")


def _steps_in_tables(tables: list[markdown.Table], sections: dict[int, Section]) -> list[Section]:
    """A row gives its step a type and a status. It is the step, if no heading has its number."""
    rows = []
    by_id: dict[str, list[Section]] = {}
    for section in sections.values():
        by_id.setdefault(section.step_id, []).append(section)
    for table in tables:
        header = [cell.strip("* ").lower() for cell in table.header]
        owner = sections[table.headings[-1].line if table.headings else 0]
        for line, row in enumerate(table.rows, start=table.line + 2):
            cells = {name: cell for name, cell in zip(header, row, strict=False) if cell}
            fields = {name: text for name, text in cells.items() if name in ("type", "status")}
            number = step_id(row[0])
            steps = by_id.get(number, []) if number else []
            if len(steps) == 1:
                steps[0].fields = fields | steps[0].fields
            elif number and not steps and "type" in fields:
                names = (text for name, text in cells.items() if name not in (*fields, "issue"))
                title = ": ".join(list(names)[:2])[:MAX_TITLE]
                rows.append(Section(title, owner.level + 1, line, line, owner, fields=fields))
    return rows
