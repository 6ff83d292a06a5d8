"""Finds and reads the files that tell coding agents about a project."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from byway.documents import frontmatter, markdown
from byway.documents.tree import FileTree, join
from byway.project.files import names_in

SCAFFOLD_FOLDERS = (".cai", ".mex")
MAX_IMPORT_DEPTH = 5

_INSTRUCTION_HOSTS = {
    "CLAUDE.md": "claude",
    "CLAUDE.local.md": "claude",
    "AGENTS.md": "codex",
    "AGENTS.override.md": "codex",
    "GEMINI.md": "gemini",
    ".cursorrules": "cursor",
    "copilot-instructions.md": "copilot",
}
_RULE_HOSTS = {
    ".claude/rules": "claude",
    ".cursor/rules": "cursor",
    ".github/instructions": "copilot",
}
_RULE = re.compile(rf"(?:^|/)({'|'.join(map(re.escape, _RULE_HOSTS))})/.+\.mdc?$")
_SCAFFOLD_PAGE = re.compile(r"(?:^|/)\.(?:cai|mex)/(?:(?:context|patterns)/.+|[^/]+)\.md$")
_TOOL_FOLDER = re.compile(r"(?:^|/)\.(?:claude|cursor|github|gemini|codex|cai|mex)/.*")
# Instruction files in these folders describe some other project, or this one as it was.
_FOREIGN = re.compile(
    r"(?:^|/)(?:node_modules|vendor(?:ed)?|third[_-]?party|_*(?:test[_-]?)?fixtures?_*|testdata"
    r"|__snapshots__|[._]?archived?|\.tool-configs|\.claude/worktrees)/"
)
_IMPORT = re.compile(r"(?<![^\s(])@((?:[\w.~/-]|\\ )*[\w/])")
_SECTION_TAG = re.compile(
    r"^</?(?![\w-]*(?:example|template|format|output)|script|style|pre>)[\w-]{1,40}>$", re.M | re.I
)
_GENERATED = re.compile(r"<!--\s*cai:start\s*-->.*?(?:<!--\s*cai:end\s*-->|\Z)", re.S)


@dataclass
class ContextFile:
    """One file that agents are given.

    `kind` is `instructions`, `rule`, `scaffold` or `import`. `host` is the agent that reads it
    ("" for a scaffold). `aliases` are symbolic links to it.
    """

    path: str
    kind: str
    host: str
    text: str
    aliases: list[str] = field(default_factory=list)
    imported_by: "ContextFile | None" = None

    @property
    def folder(self) -> str:
        """The folder that holds it."""
        return posixpath.dirname(self.path)

    @property
    def scope(self) -> str:
        """The folder that it describes: `web` for `web/.claude/rules/style.md`."""
        if self.imported_by is not None:
            return self.imported_by.scope
        outside, count = _TOOL_FOLDER.subn("", self.path)
        return outside if count else self.folder

    @cached_property
    def own_text(self) -> str:
        """The text with generated copies of scaffold pages blanked, line for line."""
        return _GENERATED.sub(lambda copy: "\n" * copy[0].count("\n"), self.text)

    @cached_property
    def document(self) -> markdown.Document:
        """`own_text`, parsed. Markdown would take all that follows `<rules>` for HTML."""
        return markdown.parse(_SECTION_TAG.sub("", self.own_text))

    @cached_property
    def header(self) -> frontmatter.Frontmatter:
        """Its frontmatter."""
        return frontmatter.read(self.own_text)

    @property
    def always_loaded(self) -> bool:
        """Whether its host puts it into every session."""
        if self.imported_by is not None:
            return self.imported_by.always_loaded
        if self.kind == "scaffold" or self.scope:
            return any("/" not in alias for alias in self.aliases)
        if self.kind == "instructions":
            return True
        if self.host == "claude":
            return "paths" not in self.header.data
        return (
            self.header.data.get("alwaysApply") is True or self.header.data.get("applyTo") == "**"
        )

    def imports(self) -> Iterator[tuple[markdown.Block, markdown.Span]]:
        """Each `@path` outside code. Some are mentions of people or packages."""
        if "@" not in self.own_text:
            return
        for block in self.document.blocks:
            for span in block.spans:
                if span.kind == "text":
                    for match in _IMPORT.finditer(span.text):
                        target, offset = match[1].replace("\\ ", " "), span.offset + match.start(1)
                        yield block, markdown.Span("import", target, span.line, offset)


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
    for _ in range(MAX_IMPORT_DEPTH):
        importers = [new for file in importers for new in _add_imports(tree, file, found)]
    return list(found.values())


def candidates(tree: FileTree) -> list[tuple[str, str, str]]:
    """The path, kind and host of everything named like a context file, readable or not."""
    paths = {path for path in tree.files if path.lower().endswith((".md", ".mdc", "rules"))}
    paths.update(_usual_places(tree))
    ordered = sorted(paths, key=lambda path: (path.count("/"), path))
    return [(path, *role) for path in ordered if (role := _classify(path))]


def imported_paths(tree: FileTree, file: ContextFile) -> Iterator[str]:
    """The Markdown files that it imports, readable or not."""
    for _, span in file.imports():
        targets = (join(folder, span.text) for folder in (file.folder, file.scope))
        paths = (tree.real_path(it) for it in targets if it and it.endswith((".md", ".mdc")))
        if path := next((path for path in paths if path and tree.exists(path)), None):
            yield path


def instruction_file(files: list[ContextFile]) -> ContextFile | None:
    """The top-level file where a new line of guidance belongs: the fullest one that is shared."""
    shared = [
        file
        for file in files
        if file.kind == "instructions" and file.always_loaded and ".local." not in file.path
    ]
    return max(
        shared,
        key=lambda file: (file.host not in ("copilot", "cursor"), len(file.text)),
        default=None,
    )


def _classify(path: str) -> tuple[str, str] | None:
    if _FOREIGN.search(path):
        return None
    if _SCAFFOLD_PAGE.search(path):
        return "scaffold", ""
    if rule := _RULE.search(path):
        return "rule", _RULE_HOSTS[rule[1]]
    folder, _, name = path.rpartition("/")
    if name == "copilot-instructions.md" and not folder.endswith(".github"):
        return None
    for known, host in _INSTRUCTION_HOSTS.items():
        # Deeper down, `agents.md` is usually a page of documentation about agents.
        if name == known or (not folder and name.lower() == known.lower()):
            return "instructions", host
    return None


def _usual_places(tree: FileTree) -> Iterator[str]:
    """People often keep their context files out of git, so the disk is asked as well."""
    for folder in ("", ".claude", ".github", *SCAFFOLD_FOLDERS):
        yield from (posixpath.join(folder, name) for name in names_in(tree.root / folder))
    nested = [f"{name}/{part}" for name in SCAFFOLD_FOLDERS for part in ("context", "patterns")]
    for folder in (*_RULE_HOSTS, *nested):
        for file in (tree.root / folder).rglob("*.md*"):
            yield file.relative_to(tree.root).as_posix()


def _add_imports(
    tree: FileTree, file: ContextFile, found: dict[str, ContextFile]
) -> Iterator[ContextFile]:
    for path in imported_paths(tree, file):
        if path not in found and (text := tree.read_exactly(path)) is not None:
            found[path] = ContextFile(path, "import", file.host, text, imported_by=file)
            yield found[path]
