"""Code symbols that a mex scaffold cites, and that are no longer where they were.

mex names a symbol `kind:digest`, with a digest of its file, kind and name. That cannot be read
back, but trying each word that a file has lost since the citation finds it, with no parser.
"""

import re
from collections.abc import Iterator

from byway.core.blobs import short_hash
from byway.core.text import first_few
from byway.detectors.drift import spelling
from byway.detectors.finding import Finding
from byway.detectors.git_history import GitHistory
from byway.detectors.observations import Observations
from byway.documents.context_files import ContextFile

_CITATION = re.compile(r"""(?:mex://|\bnode: *["']?)(([a-z_]+):[0-9a-f]{32})\b""")
_WORD = re.compile(r"[\w$]+")


def lost_symbols(seen: Observations) -> Iterator[Finding]:
    by_commit: dict[str, list[tuple[ContextFile, re.Match[str]]]] = {}
    for page in seen.context_files:
        cited = _CITATION.finditer(page.own_text) if page.kind == "scaffold" else ()
        for node, citation in {match[1]: match for match in cited}.items():
            versions = seen.load(GitHistory).versions(page.path)
            if added := next((commit for commit, before in versions if node not in before), None):
                by_commit.setdefault(added.id, []).append((page, citation))
    for commit, citations in by_commit.items():
        kinds = {citation[2] for _, citation in citations}
        lost = {
            _node(path, kind, name): (path, name)
            for path, before in seen.load(GitHistory).changed_since(commit, _is_source).items()
            # While a file has the word at all, only a parser could tell that the symbol left.
            for name in {*_WORD.findall(before)} - {*_WORD.findall(seen.tree.read(path) or "")}
            for kind in kinds
        }
        for page, citation in citations:
            if citation[1] in lost:
                yield _finding(seen, page, citation, *lost[citation[1]])


def _node(path: str, kind: str, name: str) -> str:
    return f"{kind}:{short_hash(f'{path}:{kind}:{name}', 32)}"


def _finding(
    seen: Observations, page: ContextFile, citation: re.Match[str], path: str, name: str
) -> Finding:
    listing = seen.load(GitHistory).ask("grep", "-IlzwF", "--untracked", "-e", name, "--")
    others = [other for other in listing.split("\0") if _is_source(other)]
    where = f"; it may be in {first_few(others, 3)}" if others else " or any other source file"
    return Finding(
        kind="GROUNDING_AMBIGUOUS" if others else "GROUNDING_GONE",
        subject=citation[1],
        severity="warning" if others else "error",
        title=f"{page.path} cites `{name}`, which left {path}",
        message=f"It cites the {citation[2]} `{name}`, which is no longer in {path}{where}.",
        file=page.path,
        line=page.own_text.count("\n", 0, citation.start()) + 1,
        related_files=[path],
        brief="Find what became of each symbol, correct what the page says of it, and have mex "
        "cite it again.",
    )


def _is_source(path: str) -> bool:
    return spelling.extension(path) in spelling.SOURCE_EXTENSIONS
