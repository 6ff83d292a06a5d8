"""The files that tell coding agents about a project."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from byway.documents import frontmatter, markdown
from byway.documents.tree import FileTree, join

SCAFFOLD_FOLDERS = (".cai", ".mex")
_TOOL_FOLDER = re.compile(
    r"(?:^|/)\.(?:claude|cursor|github|gemini|codex|agents|opencode|cai|mex)/.*"
)
_IMPORT = re.compile(r"(?<![^\s(])@((?:[\w.~/-]|\\ )*[\w/])")
_SECTION_TAG = re.compile(
    r"^</?(?![\w-]*(?:example|template|format|output)|script|style|pre>)[\w-]{1,40}>$", re.M | re.I
)
_GENERATED = re.compile(r"<!--\s*cai:start\s*-->.*?(?:<!--\s*cai:end\s*-->|\Z)", re.S)


@dataclass
class ContextFile:
    """One file that agents are given.

    `kind` is `instructions`, `rule`, `scaffold`, `import` or `skill`, which also stands for a
    slash command or a subagent. `host` is the agent that reads it ("" for a scaffold). `aliases`
    are symbolic links to it.
    """

    path: str
    kind: str
    host: str
    text: str
    aliases: list[str] = field(default_factory=list)
    imported_by: "ContextFile | None" = None
    applies_everywhere: bool = False  # for a rule: its header does not limit it to some files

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
        return self.kind == "instructions" or self.applies_everywhere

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


def imported_paths(tree: FileTree, file: ContextFile) -> Iterator[str]:
    """The Markdown files that it imports, readable or not."""
    for _, span in file.imports():
        targets = (join(folder, span.text) for folder in (file.folder, file.scope))
        paths = (tree.real_path(it) for it in targets if it and it.endswith((".md", ".mdc")))
        if path := next((path for path in paths if path and tree.exists(path)), None):
            yield path
