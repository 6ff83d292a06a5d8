"""Sorts a project's files by what they tell a newcomer, and its code by how central it is."""

import math
import posixpath
import re
from collections import Counter
from collections.abc import Iterable

from byway.project.git import try_git
from byway.shortlist import outline
from byway.shortlist.envelope import Source
from byway.shortlist.focus import Focus
from byway.shortlist.plans import plan_files
from byway.shortlist.target import Target, by_depth

MOST_READ = 2000  # of each kind, those that change most
RECENT_COMMITS = 200

_NOT_SOURCE = re.compile(
    r"(?:^|/)(?:\.[^/]+|(?:licen[cs]e|copying|notice|code.of.conduct)[^/]*|go\.sum)$"
    r"|[.-]lock(?:\.\w+)?$|\.min\.\w+$"
    r"|\.(?:map|svg|png|jpe?g|gif|webp|ico|pdf|zip|gz|woff2?|ttf|mp[34]|wav|bin|db|sqlite|snap)$"
    r"|(?:^|/)(?:vendor|node_modules|third[_-]?party|dist|\.decisions)/",
    re.I,
)
_PURPOSE = re.compile(
    r"readme[^/]*|pyproject\.toml|package\.json|cargo\.toml|go\.mod|makefile|gemfile|pom\.xml"
    r"|(?:change(?:s|log)|news|history)(?:\.\w+)?",
    re.I,
)
_SUPPORTING = re.compile(
    r"(?:^|/)(?:\.|test_|conftest\.)|[._](?:test|spec|stories|pb|pb2|generated)\.\w+$"
    r"|(?:^|/)(?:[\w-]+[_-])?(?:_*tests?_*|testdata|fixtures?|mocks?|e2e|examples?|samples?|demos?"
    r"|bench(?:marks?)?)/(?<!/com/example/)",
    re.I,
)
_DESIGN = re.compile(
    r"(?<![a-z])(?:(architecture|design|principles|philosophy|conventions|internals|why|vision)"
    r"|contributing|hacking|style|overview|protocol|specs?|adrs?|decisions|rfcs?)(?![a-z])",
    re.I,
)
_NOT_CODE = re.compile(r"(?:^|/)docs?/|\.(?:jsonl?|[ct]sv|log|ya?ml|toml|ini|cfg|xml)$", re.I)
_IDENTIFIER = re.compile(r"[A-Za-z_]\w{3,}")


def central_files(
    target: Target, focus: Focus, written: list[Source]
) -> tuple[list[Source], list[str]]:
    """The files besides `written`, each kind best first; and those that were too many to read."""
    log = try_git(
        target.root, "log", f"-{RECENT_COMMITS}", "--format=", "--name-only", "--no-renames"
    )
    changes = Counter((log or "").split("\n"))
    rest = target.files - {source.name for source in written}
    files: list[Source] = []
    unread: list[str] = []
    counts: Counter[str] = Counter()
    for path in sorted(rest, key=lambda one: (not focus.holds(one), -changes[one], by_depth(one))):
        kind = _kind(path.removeprefix(target.scope))
        if focus.path and focus.holds(path) and (kind == "other" or path == focus.path):
            kind = "source"
        counts[kind] += 1
        if kind and counts[kind] > MOST_READ:
            unread.append(path)
        elif kind and (text := target.read(path) or "").strip():
            files.append(Source(kind, path, text, numbered=True, outlined=True))
    users = _users(file for file in files if file.kind == "source")
    words = (word for source in written for word in re.findall(r"[\w/.-]+", source.text))
    mentioned = {word.rstrip("/.-") for word in words}

    def weight(file: Source) -> float:
        inner = file.name.removeprefix(target.scope)
        if file.kind == "purpose":
            return 2 if inner.lower().startswith("readme") else not file.name.endswith(".md")
        if file.kind == "design":
            about = _DESIGN.search(posixpath.basename(inner))
            worth = (4 if about and about[1] else 2 if about else 1) / (3 + inner.count("/"))
        else:
            worth = math.sqrt((1 + users[file.name]) * len(file.text))
            worth *= 1 + math.log1p(changes[file.name])
        return worth * (3 if mentioned & {inner, posixpath.basename(inner)} else 1)

    def order(file: Source) -> tuple[bool, float]:
        relevance = 1 if file.kind == "purpose" else focus.relevance(file.name, file.text)
        return not relevance, -weight(file) * (relevance**2 or 1)

    return sorted(files, key=order), unread


def _kind(path: str) -> str:
    """Tests, examples, manuals and data are `other`. What is not worth sending has no kind."""
    if _NOT_SOURCE.search(path) or (path.endswith(".md") and not plan_files.is_live(path)):
        return ""
    if _PURPOSE.fullmatch(path):
        return "purpose"
    if _SUPPORTING.search(path):
        return "other"
    if path.lower().endswith(outline.PROSE):
        return "design" if _DESIGN.search(path) else "other"
    return "other" if _NOT_CODE.search(path) else "source"


def _users(code: Iterable[Source]) -> Counter[str]:
    """For each file, how many others use a name that only it defines."""
    texts = {file.name: file.text for file in code}
    defined = [(name, path) for path, text in texts.items() for name in outline.defined_names(text)]
    counts = Counter(name for name, _ in defined)
    # A plain lower-case word, such as `check`, turns up in every file's comments.
    homes = {name: path for name, path in defined if counts[name] == 1 and not _is_plain(name)}
    users: Counter[str] = Counter()
    for path, text in texts.items():
        users.update({homes[name] for name in homes.keys() & _IDENTIFIER.findall(text)} - {path})
    return users


def _is_plain(name: str) -> bool:
    return name.isalpha() and name.islower()
