"""Faults in the context files' own structure: edges, the pattern index, frontmatter and links."""

import posixpath
import re
from collections.abc import Iterator

from byway.detectors.drift.cited_symbols import lost_symbols
from byway.detectors.drift.unread_files import skipped_lines, unread_input
from byway.detectors.edits import remove_line, replace_on_line, rewrite
from byway.detectors.finding import Finding
from byway.detectors.fixes import summary_of, with_index_row
from byway.detectors.git_history import GitHistory
from byway.detectors.graph import graphs, named_pages
from byway.detectors.observations import Observations
from byway.documents.context_files import ContextFile
from byway.documents.markdown import local_target
from byway.documents.scaffold import Edge, Scaffold
from byway.hosts.table import BY_NAME


def detect(seen: Observations) -> Iterator[Finding]:
    yield from unread_input(seen)
    yield from skipped_lines(seen)
    yield from lost_symbols(seen)
    for file in seen.context_files:
        is_strict_rule = file.kind == "rule" and BY_NAME[file.host].rule_headers_are_yaml
        if (file.kind == "scaffold" or is_strict_rule) and file.header.error:
            yield _invalid_frontmatter(file)
    for graph in seen.load(graphs):
        scaffold = graph.scaffold
        for path, edge in graph.dead_edges:
            yield _dead_edge(seen, scaffold, scaffold.pages[path], edge)
        if scaffold.index:
            orphans = list(_orphans(seen, scaffold, scaffold.index))
            yield from orphans
            yield from _unlisted(scaffold, scaffold.index, orphans)


def _invalid_frontmatter(file: ContextFile) -> Finding:
    return Finding(
        kind="INVALID_FRONTMATTER",
        subject="frontmatter",
        severity="warning",
        title=f"Repair the frontmatter of {file.path}",
        message=f"The frontmatter is not valid YAML: {file.header.error}.",
        file=file.path,
        line=file.header.error_line,
        brief="Make the frontmatter valid YAML without changing what it says. A value that holds "
        "a colon or starts with `*` needs quotes.",
    )


def _moved(
    seen: Observations, scaffold: Scaffold, page: ContextFile, target: str
) -> tuple[str, str] | None:
    """The page's new path, and that path written from wherever the old one was."""
    history = seen.load(GitHistory)
    for base in (scaffold.folder, posixpath.dirname(scaffold.folder), page.folder):
        if new := history.moved_to(posixpath.normpath(posixpath.join(base, target))):
            return new, posixpath.relpath(f"/{new}", f"/{base}")
    return None


def _dead_edge(seen: Observations, scaffold: Scaffold, page: ContextFile, edge: Edge) -> Finding:
    target = edge.target.partition("#")[0]
    moved = _moved(seen, scaffold, page, target)
    return Finding(
        kind="DEAD_EDGE",
        subject=edge.target,
        severity="error",
        message=f"The edge target `{edge.target}` "
        + (f"moved to `{moved[0]}`." if moved else "does not exist."),
        file=page.path,
        line=edge.line,
        action=replace_on_line(page.path, page.text, edge.line, {target: moved[1]})
        if moved
        else None,
        brief="Point each of these edges at the page that covers its subject now, or remove it.",
    )


def _orphans(seen: Observations, scaffold: Scaffold, index: ContextFile) -> Iterator[Finding]:
    lines = index.text.split("\n")
    for span in index.document.spans("link", "code"):
        target = local_target(span.text) or ""
        row = lines[span.line - 1]
        is_entry = re.match(rf"\s*[|*-][\s*]*(?:`|\[[^]]*]\(<?){re.escape(span.text)}", row)
        if span.kind == "code" and (span.label or not is_entry or not target.endswith(".md")):
            continue
        if not target or any(map(seen.tree.exists, scaffold.places(index, target))):
            continue
        moved = _moved(seen, scaffold, index, target)
        action = None
        if moved:
            action = replace_on_line(index.path, index.text, span.line, {target: moved[1]})
        elif is_entry and row.count("](") <= 1:
            action = remove_line(index.path, index.text, span.line)
        yield Finding(
            kind="INDEX_ORPHAN_ENTRY",
            subject=target,
            severity="warning",
            message=f"The index lists `{target}`, which "
            + (f"moved to `{moved[0]}`." if moved else "does not exist."),
            file=index.path,
            line=span.line,
            related_files=[moved[0]] if moved else [],
            action=action,
            brief="Remove these patterns from the index.",
        )


def _unlisted(scaffold: Scaffold, index: ContextFile, orphans: list[Finding]) -> Iterator[Finding]:
    moved = {path for orphan in orphans for path in orphan.related_files}
    # The orphans have a card of their own, and either card may be accepted first.
    leaving = {orphan.line for orphan in orphans}
    listed = {path for path, _ in named_pages(scaffold, index)} | moved
    for pattern in scaffold.patterns:
        if pattern.path not in listed:
            target = posixpath.relpath(pattern.path, index.folder)
            yield Finding(
                kind="INDEX_MISSING_ENTRY",
                subject=target,
                severity="warning",
                message=f"The pattern `{pattern.path}` is not in the index, so agents miss it.",
                file=index.path,
                related_files=[pattern.path],
                action=rewrite(
                    index.path,
                    index.text,
                    with_index_row(index, target, summary_of(pattern), leaving),
                ),
            )
