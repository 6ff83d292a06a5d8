"""Atoms: one Markdown file with YAML frontmatter for each shortlisted idea or operator task."""

import re
import reprlib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from byway.core.blobs import short_hash
from byway.core.errors import BywayError, InvalidInput
from byway.core.text import one_line
from byway.documents import frontmatter
from byway.project.files import MEGABYTE, read_text, write_atomic

STATUSES = ("proposed", "accepted", "declined")
PREFIXES = ("sugg-", "uat-")
MAX_SLUG = 60

_BEGIN, _END = "<!-- byway:begin -->", "<!-- byway:end -->"
_UNQUOTED_ISSUE = re.compile(r"^anchor: +(#\d+)\b", re.I | re.M)  # To YAML, a comment.
_PLAIN_WORDS = re.compile(r"[a-z0-9]+(?:(?:[ ./_'-]|[,:;] )[a-z0-9]+)*")


@dataclass(frozen=True)
class Atom:
    """An atom as read. Its id is the file's stem, whatever the frontmatter says."""

    path: Path
    data: dict[str, Any]
    body: str

    @property
    def id(self) -> str:
        return self.path.stem

    @property
    def mode(self) -> str:
        """A suggestion that does not call itself small is treated as big."""
        if self.id.startswith("uat-"):
            return "uat"
        return "small" if self.text("mode").lower() == "small" else "big"

    @property
    def status(self) -> str:
        return self.text("status").lower() or "proposed"

    @property
    def title(self) -> str:
        return one_line(self.text("title") or self.text("description")) or self.id

    @property
    def question(self) -> str:
        """What must be answered first. Files hold the question itself, or none, one or many."""
        question = self.text("clarifying_question")
        return question if says_something(question) else ""

    @property
    def residual_steps(self) -> list[str]:
        return list(filter(says_something, self.items("human_residual_steps")))

    @property
    def ai_doable(self) -> bool:
        """`yes` is text to this parser, but true to the older ones that other tools use."""
        return self.text("ai_doable").lower() in ("true", "yes")

    @property
    def is_buildable(self) -> bool:
        """Small, or a task that an agent can finish with no question and nothing left over."""
        if self.mode != "uat":
            return self.mode == "small"
        return self.ai_doable and not (self.question or self.residual_steps)

    @property
    def notes(self) -> str:
        """What a person wrote in the body."""
        before, _, after = _parts(self.body)
        return (before + after).strip()

    @property
    def generated(self) -> str:
        """The part of the body that Byway wrote."""
        return _parts(self.body)[1].strip()

    def text(self, key: str) -> str:
        value = self.data.get(key)
        return "" if value is None or isinstance(value, list | dict) else str(value).strip()

    def items(self, key: str) -> list[str]:
        # reprlib bounds the text, which YAML's aliases could otherwise make enormous.
        return [item if isinstance(item, str) else reprlib.repr(item) for item in self._list(key)]

    def provenance_with(self, entry: str) -> list[Any]:
        earlier = self._list("provenance")
        return earlier if entry in earlier else [*earlier, entry]

    def _list(self, key: str) -> list[Any]:
        value = self.data.get(key) or []
        return value if isinstance(value, list) else [value]


def normal(title: str) -> str:
    """Titles that differ only in case, spacing or a final full stop are one idea."""
    return one_line(unicodedata.normalize("NFKC", title)).casefold().rstrip(". ")


def says_something(text: str) -> bool:
    return normal(text) not in ("", "none", "n/a")


def slug(title: str) -> str:
    """ASCII, so that it suits any file system and branch. A digest stands for what that loses."""
    text = normal(title)
    unaccented = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    words = "-".join(re.findall("[a-z0-9]+", unaccented))
    if _PLAIN_WORDS.fullmatch(text) and len(words) <= MAX_SLUG:
        return words
    return f"{words[:MAX_SLUG].rstrip('-')}-{digest(text)}".lstrip("-")


def digest(text: str) -> str:
    return short_hash(text, 8)


def paths(folder: Path) -> list[Path]:
    """The atom files in a `suggestions` folder. A link could lead anywhere, so it is no atom."""
    found = (path for path in folder.glob("*.md") if path.name.startswith(PREFIXES))
    return sorted(path for path in found if path.is_file() and not path.is_symlink())


def read(path: Path) -> Atom:
    header = frontmatter.read(read_text(path, MEGABYTE))
    if not header.data:
        where = f"{path}:{header.error_line}" if header.error_line else str(path)
        raise InvalidInput(
            f"{where} is not a readable atom: {header.error or 'it has no frontmatter'}.",
            "Correct the lines between the two `---`, or delete the file.",
        )
    data = {key.casefold(): value for key, value in header.data.items()}
    if not data.get("anchor") and (issue := _UNQUOTED_ISSUE.search(header.raw or "")):
        data["anchor"] = issue[1]
    atom = Atom(path, data, header.body)
    if atom.status not in STATUSES:
        raise InvalidInput(
            f"{path} has the status {atom.status!r}.", f"Use one of: {', '.join(STATUSES)}."
        )
    return atom


def read_all(folder: Path) -> tuple[list[Atom], list[str]]:
    """The readable atoms, and what is wrong with each of the others."""
    atoms, problems = [], []
    for path in paths(folder):
        try:
            atoms.append(read(path))
        except (BywayError, OSError) as error:
            problems.append(one_line(str(error)))
    return atoms, problems


def create(path: Path, fields: Mapping[str, Any], generated: str) -> Atom:
    write_atomic(path, frontmatter.render(fields, f"\n{_marked(generated)}\n"))
    return read(path)


def update(path: Path, fields: Mapping[str, Any], generated: str | None = None) -> Atom:
    """Set these fields (None removes one). Other keys, comments and a person's notes stay."""
    from byway.documents.page import encoded_like  # Every command loads this module; few write.

    read(path)  # Never rewrite a file that cannot be understood.
    before = read_text(path)
    raw, body, _ = frontmatter.split(before)
    if generated is not None:
        above, _, below = _parts(body)
        body = above + _marked(generated) + below
    after = frontmatter.revise(raw or "", fields, body)
    if after != before:
        write_atomic(path, encoded_like(path.read_bytes(), after))
    return read(path)


def _parts(body: str) -> tuple[str, str, str]:
    """What stands above Byway's part, in it and below it. If there is none, it goes on top."""
    above, _, rest = body.partition(_BEGIN)
    generated, end, below = rest.partition(_END)
    return (above, generated, below) if end else ("\n", "", f"\n{body}")


def _marked(generated: str) -> str:
    return f"{_BEGIN}\n{generated.replace('<!--', '&lt;!--').strip()}\n{_END}"
