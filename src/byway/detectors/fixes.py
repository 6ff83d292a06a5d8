"""Where new guidance goes: the scaffold if there is one, else the instruction file or a skill."""

import posixpath
import re
import time
import unicodedata
from collections.abc import Container, Sequence
from typing import TYPE_CHECKING

from byway.detectors.edits import edits_in
from byway.detectors.observations import Observations
from byway.documents import frontmatter
from byway.documents.context_files import ContextFile
from byway.documents.scaffold import Scaffold, find_scaffolds
from byway.hosts.base import Host
from byway.hosts.context import instruction_file
from byway.hosts.table import HOSTS

if TYPE_CHECKING:
    from byway.core.record import Action

INDEX_TABLE = "| Pattern | Use when |\n|---|---|\n"
EMPTY_INDEX = f"# Pattern index\n\n{INDEX_TABLE}"


def main_scaffold(seen: Observations) -> Scaffold | None:
    """The scaffold at the project's root."""
    return next((s for s in find_scaffolds(seen.context_files) if "/" not in s.folder), None)


def guidance_path(seen: Observations) -> str:
    """The always-loaded file for new guidance. It may not exist yet."""
    file = instruction_file(seen.context_files)
    return file.path if file else "AGENTS.md"


def add_pattern(
    seen: Observations, name: str, description: str, body: str, readers: Sequence[Host] = ()
) -> "Action":
    """A pattern and its row in the index, or a skill where there is no scaffold."""
    name, description = slug(name), " ".join(description.split())
    header: dict[str, object] = {"name": name, "description": description}
    body = f"\n{body.strip()}\n"
    path = pattern_path(seen, name, readers)
    scaffold = main_scaffold(seen)
    if scaffold is None:
        return {
            "type": "create-file",
            "file_path": path,
            "content": frontmatter.render(header, body),
        }
    header["edges"] = [{"target": "patterns/INDEX.md", "condition": "to find a related pattern"}]
    header["last_updated"] = today(seen)
    edits = edits_in(path, "", frontmatter.render(header, body))
    index = scaffold.index
    index_path = index.path if index else f"{scaffold.folder}/patterns/INDEX.md"
    listed = with_index_row(index, f"{name}.md", description)
    edits += edits_in(index_path, index.text if index else "", listed)
    return {"type": "edit-file", "file_path": path, "edits": edits}


def pattern_path(seen: Observations, name: str, readers: Sequence[Host] = ()) -> str:
    """Where `add_pattern` puts a pattern of this name: for the first of `readers`, if any."""
    if scaffold := main_scaffold(seen):
        return f"{scaffold.folder}/patterns/{slug(name)}.md"
    with_skills = [host for host in HOSTS if host.skills_folder]
    used = (host for host in with_skills if _is_used(seen, host))
    host = next(host for host in (*readers, *used, *with_skills) if host.skills_folder)
    return f"{host.skills_folder}/{slug(name)}/SKILL.md"


def _is_used(seen: Observations, host: Host) -> bool:
    has_context = any(file.host == host.name for file in seen.context_files)
    own_files = host.instruction_file, posixpath.dirname(host.skills_folder)
    return has_context or any(map(seen.tree.exists, own_files))


def with_index_row(
    index: ContextFile | None, target: str, use_when: str, leaving: Container[int | None] = ()
) -> str:
    """The index's text with one more row in its last table, after no line that is `leaving`."""
    link = markdown_link(posixpath.basename(target), target)
    cells = [link, " ".join(use_when.split()).replace("|", "\\|")]
    if index is None or not index.document.tables:
        text = index.text if index else "# Pattern index\n"
        if index and index.document.spans("link"):
            return appended(text, f"- {link}: {cells[1]}")
        return appended(text, f"{INDEX_TABLE}| {' | '.join(cells)} |")
    table = index.document.tables[-1]
    cells += [""] * (len(table.header) - len(cells))
    lines = index.text.split("\n")
    last = table.line + 1 + len(table.rows)
    while last in leaving:
        last -= 1
    lines.insert(last, f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def summary_of(page: ContextFile) -> str:
    """One line on what a page is for: its description, else its title."""
    description = page.header.data.get("description")
    titles = [heading.text for heading in page.document.headings] or [posixpath.basename(page.path)]
    return " ".join((description if isinstance(description, str) else titles[0]).split())


def appended(text: str, addition: str) -> str:
    """The text with a new last paragraph, or with one more item in its closing list."""
    kept = text.rstrip("\n")
    in_list = addition.startswith("- ") and kept.rpartition("\n")[2].startswith("- ")
    gap = "" if not kept else "\n" if in_list else "\n\n"
    return f"{kept}{gap}{addition.rstrip()}\n"


def markdown_link(label: str, target: str) -> str:
    return f"[{label}](<{target}>)" if re.search(r"[\s()]", target) else f"[{label}]({target})"


def slug(name: str) -> str:
    """A file name made of the words in `name`. Empty when it has none."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", name).lower().removesuffix(".md"))
    return "-".join(words)[:64].rstrip("-")


def today(seen: Observations) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(seen.now))
