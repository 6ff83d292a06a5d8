"""Finds the files that tell coding agents about a project. Each host says which are its own."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from byway.documents.context_files import SCAFFOLD_FOLDERS, ContextFile, imported_paths
from byway.documents.tree import FileTree
from byway.hosts.table import BY_NAME, HOSTS
from byway.project.files import names_in

MAX_IMPORT_DEPTH = 5

_INSTRUCTION_HOSTS = {name: host.name for host in HOSTS for name in host.own_instructions}
_RULE_HOSTS = {host.rules_folder: host.name for host in HOSTS if host.rules_folder}
_RULE = re.compile(rf"(?:^|/)({'|'.join(map(re.escape, _RULE_HOSTS))})/.+\.mdc?$")
_SKILL_HOSTS = {
    folder: host.name
    for host in HOSTS
    for folder in (host.skills_folder, *host.command_folders, *host.other_skill_folders)
    if folder
}
_SKILL = re.compile(rf"(?:^|/)({'|'.join(map(re.escape, _SKILL_HOSTS))})/.+\.md$")
_SCAFFOLD_PAGE = re.compile(r"(?:^|/)\.(?:cai|mex)/(?:(?:context|patterns)/.+|[^/]+)\.md$")
# Instruction files in these folders describe some other project, or this one as it was.
_FOREIGN = re.compile(
    r"(?:^|/)(?:node_modules|vendor(?:ed)?|third[_-]?party|_*(?:test[_-]?)?fixtures?_*|testdata"
    r"|__snapshots__|[._]?archived?|\.tool-configs|\.claude/worktrees)/"
)


def find_context_files(tree: FileTree) -> list[ContextFile]:
    """Every context file once, shallowest first, followed by the Markdown that they import."""
    found: dict[str, ContextFile] = {}
    for path, kind, host in candidates(tree):
        real = tree.real_path(path)
        if real is None:
            continue
        if real not in found and (text := tree.read_exactly(real)) is not None:
            found[real] = ContextFile(real, *(_classify(real) or (kind, host)), text)
        if real in found and real != path:
            found[real].aliases.append(path)
    importers = list(found.values())
    for rule in (file for file in importers if file.kind == "rule"):
        rule.applies_everywhere = BY_NAME[rule.host].rule_applies_everywhere(rule.header.data)
    for _ in range(MAX_IMPORT_DEPTH):
        importers = [new for file in importers for new in _add_imports(tree, file, found)]
    return list(found.values())


def find_skills(tree: FileTree) -> list[ContextFile]:
    """Every skill, slash command and subagent once. An agent reads them only when it uses them."""
    found: dict[str, ContextFile] = {}
    for path, host in skill_candidates(tree):
        real = tree.real_path(path)
        if real and real not in found and (text := tree.read_exactly(real)) is not None:
            found[real] = ContextFile(real, "skill", host, text)
    return list(found.values())


def skill_candidates(tree: FileTree) -> Iterator[tuple[str, str]]:
    """The path and host of each, readable or not, and whether or not git ignores it."""
    paths = {path for path in tree.files if path.endswith(".md")}
    for folder in _SKILL_HOSTS:
        pattern = "*/SKILL.md" if folder.endswith("/skills") else "**/*.md"
        paths.update(map(tree.relative, (tree.root / folder).glob(pattern)))
    for path in sorted(paths):
        if (place := _SKILL.search(path)) and not _FOREIGN.search(path) and not _classify(path):
            name = posixpath.basename(path)
            if name == "SKILL.md" if place[1].endswith("/skills") else name != "README.md":
                yield path, _SKILL_HOSTS[place[1]]


def candidates(tree: FileTree) -> list[tuple[str, str, str]]:
    """The path, kind and host of everything named like a context file, readable or not."""
    paths = {path for path in tree.files if path.lower().endswith((".md", ".mdc", "rules"))}
    paths.update(_usual_places(tree))
    ordered = sorted(paths, key=lambda path: (path.count("/"), path))
    return [(path, *role) for path in ordered if (role := _classify(path))]


def is_read_by(file: ContextFile, hosts: Iterable[str]) -> bool:
    """A file that has links to it counts for every host."""
    name = posixpath.basename((file.imported_by or file).path)
    readers = (BY_NAME[host] for host in hosts if host in BY_NAME)
    return bool(file.aliases) or any(
        file.host == host.name or name in host.other_instructions for host in readers
    )


def instruction_file(files: list[ContextFile]) -> ContextFile | None:
    """The top-level file where a new line of guidance belongs: the fullest one that is shared."""
    shared = [
        file
        for file in files
        if file.kind == "instructions" and file.always_loaded and ".local." not in file.path
    ]
    return max(
        shared,
        key=lambda file: (BY_NAME[file.host].shares_instructions, len(file.text)),
        default=None,
    )


def _classify(path: str) -> tuple[str, str] | None:
    if _FOREIGN.search(path):
        return None
    if _SCAFFOLD_PAGE.search(path):
        return "scaffold", ""
    if rule := _RULE.search(path):
        return "rule", _RULE_HOSTS[rule[1]]
    for known, host in _INSTRUCTION_HOSTS.items():
        # Deeper down, `agents.md` is usually a page of documentation about agents.
        if path.endswith(f"/{known}") or path.lower() == known.lower():
            return "instructions", host
    return None


def _usual_places(tree: FileTree) -> Iterator[str]:
    """People often keep their context files out of git, so the disk is asked as well."""
    for folder in ("", ".claude", ".github", *SCAFFOLD_FOLDERS):
        yield from (posixpath.join(folder, name) for name in names_in(tree.root / folder))
    nested = [f"{name}/{part}" for name in SCAFFOLD_FOLDERS for part in ("context", "patterns")]
    for folder in (*_RULE_HOSTS, *nested):
        yield from map(tree.relative, (tree.root / folder).rglob("*.md*"))


def _add_imports(
    tree: FileTree, file: ContextFile, found: dict[str, ContextFile]
) -> Iterator[ContextFile]:
    for path in imported_paths(tree, file):
        if path not in found and (text := tree.read_exactly(path)) is not None:
            found[path] = ContextFile(path, "import", file.host, text, imported_by=file)
            yield found[path]
