"""Collects everything in a context file that might be a path in the project."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from byway.detectors.drift import spelling
from byway.detectors.drift.base_folders import after_cd, home_bases, unique
from byway.detectors.drift.shown_commands import SHELLS, Command
from byway.detectors.drift.wording import Wording
from byway.documents import frontmatter
from byway.documents.context_files import ContextFile
from byway.documents.markdown import Block, Fence, Span, local_target
from byway.documents.tree import FileTree

_IN_PROSE = re.compile(r"(?<![\w/.@:~<>{}$\\-])\.?\w[\w.-]*(?:/[\w.-]+)*(?:/|\.\w+)(?![\w/*{<-])")
_WRITERS = {"mkdir", "touch", "git"}
_OUTPUT_FLAG = re.compile(r"-o|--?(?:out|dest|save|log|report|cov|export|write|target|junit).*")
_RULE_GLOB_KEYS = ("paths", "globs", "applyTo")


@dataclass
class Reference:
    """A path as `written`, and `path` as it is meant from one of `bases`.

    `origin` is `code`, `prose`, `link`, `import`, `argument`, `listing`, `fence` or `rule`.
    """

    file: ContextFile
    line: int
    origin: str
    written: str
    path: str
    bases: list[str]
    place: Block | Fence | None = None
    said: Wording | Span | None = None

    @cached_property
    def wording(self) -> Wording:
        """Worked out late: most references resolve, and then nobody asks."""
        if isinstance(self.said, Span) and isinstance(self.place, Block):
            return Wording.in_block(self.place, self.said.offset, len(self.said.text))
        return self.said if isinstance(self.said, Wording) else Wording()

    @property
    def is_literal(self) -> bool:
        """Whether it is followed as written, so that the same name elsewhere is no excuse."""
        return self.origin in ("link", "import", "listing")

    @property
    def is_bare(self) -> bool:
        """Whether it is a name with no folder before it."""
        return "/" not in self.path.strip("/")


def in_text(file: ContextFile) -> Iterator[Reference]:
    """Paths in code spans, links, imports and prose."""
    homes = home_bases(file)
    for block in file.document.blocks:
        for span in block.spans:
            for origin, said, written in _span_paths(span):
                for path in [written] if origin == "link" else spelling.alternatives(written):
                    # Cursor's `mdc:` links start from the project, and others from their file.
                    is_relative = origin == "link" and not span.text.startswith("mdc:")
                    bases = unique([file.folder, *homes]) if is_relative else homes
                    yield Reference(file, span.line, origin, written, path, bases, block, said)
    if file.kind != "scaffold":
        for block, span in file.imports():
            if not span.text.startswith(("~", "/")):
                bases = unique([file.folder, *homes])
                yield Reference(file, span.line, "import", span.text, span.text, bases, block, span)


def in_fences(file: ContextFile) -> Iterator[Reference]:
    """Whatever is spelled like a path in plain or shell fences. Only history can convict these."""
    homes = home_bases(file)
    for fence in file.document.fences:
        if fence.language in SHELLS and "─" not in fence.text:
            for number, line in enumerate(fence.text.split("\n"), fence.line):
                for path in _IN_PROSE.findall(line):
                    if "/" in path.strip("/") and spelling.extension(path):
                        before, _, after = line.partition(path)
                        said = Wording(before, after, headings=fence.headings)
                        yield Reference(file, number, "fence", path, path, homes, fence, said)


def in_rule_header(file: ContextFile) -> Iterator[Reference]:
    """The globs that decide when a rule applies. Cursor writes them unquoted, which is not YAML."""
    if file.kind != "rule":
        return
    key, body_line = "", frontmatter.split(file.own_text)[2]
    for number, line in enumerate(file.own_text.split("\n")[: body_line - 1], 1):
        if named := re.match(r"(\w+):", line):
            key, line = named[1], line[named.end() :]
        if key in _RULE_GLOB_KEYS:
            for written in re.findall(r"(?:\{[^{}]*\}|[^\s,\"'{}])+", line.partition(" #")[0]):
                written = written.strip("[]")
                if "/" in written and spelling.as_path(written):
                    yield Reference(file, number, "rule", written, written, home_bases(file))


def in_commands(commands: list[Command], tree: FileTree) -> Iterator[Reference]:
    """Paths that commands read. What a command makes is not expected to be there."""
    made: set[tuple[int, str]] = set()
    for command in commands:
        file, place, said = command.file, command.place, command.wording
        homes = home_bases(file)
        entered = after_cd(command.folders, homes, tree)
        read, written = _arguments(command.words)
        made.update((id(place), word.strip("./").split("/")[-1]) for word in written)
        if entered is None:
            continue
        bases = unique([*entered, *homes])
        for word in read:
            is_folder = command.words[0] == "cd" and word.isidentifier()
            path = word if is_folder else spelling.as_path(word)
            if path and not any((id(place), part) in made for part in path.split("/")):
                yield Reference(file, command.line, "argument", path, path, bases, place, said)


def _span_paths(span: Span) -> Iterator[tuple[str, Span, str]]:
    if span.kind in ("link", "image"):
        target = local_target(span.text.removeprefix("mdc:"))
        if target and not target.startswith(("~", "www.")):
            yield "link", span, re.sub(r":\d+(?:[:-]\d+)?$", "", target)
    elif span.label:
        return  # the link's target is the claim
    elif span.kind == "code":
        yield from ((origin, span, path) for origin, path in _code_paths(span.text.strip()))
    elif "/" in span.text or "." in span.text:
        for match in _IN_PROSE.finditer(span.text):
            if "/" in match[0].strip("/") or spelling.extension(match[0]):
                word = span._replace(text=match[0], offset=span.offset + match.start())
                yield "prose", word, word.text


def _code_paths(text: str) -> Iterator[tuple[str, str]]:
    if text.startswith("@") and spelling.extension(text) in ("md", "mdc"):
        text = text[1:]
    if path := spelling.as_path(text):
        yield "code", path
    elif folder := re.match(r"(?:[\w.-]+/){2,}(?=[\w-]*<)", text):
        yield "prose", folder[0]  # the real part of `src/devices/<name>.c`
    elif re.fullmatch(r"[\w.-]+/[\w./ -]+\.\w+", text) and not re.search(r"\.\w+ | [-/]", text):
        yield "prose", text  # a name with spaces, or a command


def _arguments(words: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """The words that may name an existing path, and those that name one being made."""
    if words[0] in _WRITERS:
        return [], list(words[1:])
    if words[0] in ("cp", "mv"):
        return [word for word in words[1:-1] if word[:1] != "-"], [words[-1]]
    read, written = [], []
    for previous, word in zip(("", *words), words, strict=False):
        flag, _, value = word.rpartition("=") if word[:1] == "-" else (previous, "", word)
        if _OUTPUT_FLAG.fullmatch(flag):
            written.append(value)
        elif value[:1] not in ("-", "/", "") and ("/" in value or spelling.extension(value)):
            read.append(value.removesuffix("/..."))
        elif words[0] == "cd" and previous:
            read.append(value)
    if {"install", "i", "add", "create", "init", "new", "dlx"} & set(words[1:3]):
        read = [word for word in read if word.endswith((".txt", ".toml"))]  # the rest are packages
    return read, written
