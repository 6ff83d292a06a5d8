"""What can be told about a token from its spelling alone: a path, a pattern, or neither."""

import fnmatch
import posixpath
import re
from collections.abc import Iterable
from functools import lru_cache

_SOURCE = """
    py pyi ts tsx mts cts js jsx mjs cjs go rs rb java kt kts scala swift c h cc cpp hpp cs fs php
    ex exs erl hs ml clj lua pl r jl dart zig nim vue svelte astro sh bash zsh fish ps1 bat sql
    proto graphql prisma tf nix css scss less erb ipynb groovy gemspec rake heex razor cshtml sol
    cljs cljc vim hcl"""
_DATA = """
    json jsonc json5 jsonl yaml yml toml ini cfg conf xml html htm txt csv tsv lock example gradle
    properties mk cmake mod sln csproj fsproj plist svg png jpg jpeg gif webp pdf j2 jinja tmpl"""
SOURCE_EXTENSIONS = frozenset(_SOURCE.split())
DOCUMENT_EXTENSIONS = frozenset({"md", "mdx", "mdc", "rst", "adoc"})
AUTHORED_EXTENSIONS = SOURCE_EXTENSIONS | DOCUMENT_EXTENSIONS
EXTENSIONS = AUTHORED_EXTENSIONS | frozenset(_DATA.split())
CODE_FOLDER = re.compile("src|lib|packages|apps|crates|internal|cmd|pkg|scripts?|bin")
_TWIN_EXTENSIONS = [{"yml", "yaml"}, {"md", "mdx", "mdc"}, {"json", "jsonc", "json5"}]
_TWIN_EXTENSIONS += [{"js", "jsx", "ts", "tsx", "mjs", "cjs", "mts"}]
_MOST_ALTERNATIVES = 32
_LOCATOR = re.compile(r"(?:::?[\w.()\[\]~,–:-]+|#[\w-]*)$")
_PATH = re.compile(r"[\w.@+*?\[\](){},$/-]+")
_NOT_LOCAL = re.compile(
    r"[~$%@-]|[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|io|dev|ai|app|co|in|sh|gov|edu)/|localhost"
    r"|(?:origin|upstream|refs|\.git)(?:/|$)|.*(?://|\.\.\.)"
)
_PLACEHOLDER = re.compile(
    r"path[/_-]to|(?:^|/)(?:path|dir|folder|(?:test_)?file\d?|filename|script|name|module|package|[a-z]|url|link)(?:\.\w+)*$"
    r"|(?:^|[/_.-])(?:foo|bar|baz|qux|xx+|xyz|abc|yyy+|nn+|mm|dd|my|your|some|something|example"
    r"|sample|placeholder|whatever|specific|new|other|(?:snake|kebab|camel|pascal)[_-]?case)(?=$|[/_.-])"
    r"|(?:feature|component|module|service|package|plugin|project|test|file|provider|app|skill|task)[_-]?name"
    r"|(?:^|/)(?:[a-z]+[_-]name|test_(?:provider|feature|module|component))(?:\.\w+)*(?:/|$)",
    re.I,
)
_PLACEHOLDER_CASED = re.compile(
    r"\b(?:[Mm]y|[Yy]our|[Ss]ome|New|Foo|Example)[A-Z]|Foo|Xxx|XX|NNN|[a-z]NN|YYYY|[/_.-]v?[XYN](?:[/_.-]|$)"
    r"|[{}$]|\w\(\w\)|[a-z][_-]\d\.|\[[\w -]+\]"
)
_MADE_BY_TOOLS = re.compile(
    r"(?:^|/)(?:node_modules|dist|build|out|output|target|bin|obj|coverage|htmlcov|vendor|tmp|temp"
    r"|logs?|\.?cache|\.?venv|\.next|\.nuxt|\.turbo|__pycache__|_*generated_*|site-packages|_build"
    r"|worktrees)(?:/|$)|(?:^|/)\.env(?!.*(?:example|sample|template))|[.-]local(?:\.|$)"
    r"|\.(?:log|db|sqlite3?|pid|pem|key)$|(?:^|/)\.\w+/(?:settings|mcp|config|launch)\.\w+$"
)
_BOILERPLATE = re.compile(
    r"(?:^|/)(?:assets|[\w-]*templates?|boilerplates?|skeletons?|starters?|presets?|stubs)/"
    r"|(?:^|/)(?:\.config/\w+|dot_\w+)/[^/]+$"  # among dotfiles, a user's rules for every project
    r"|\.(?:cai|mex)/(?:SETUP|SYNC|patterns/README)\.md$"
)
_PLACEHOLDER_NAME = re.compile(
    r"(?:my|your|some)[_:-].*|foo|bar|x+|(?:script|target|task|recipe|command|cmd)?[_-]?(?:name)?s?",
    re.I,
)


def as_path(token: str) -> str | None:
    """The token without a line number, symbol or anchor, if it is spelled like a local path."""
    token = _LOCATOR.sub("", token.strip()).rstrip(",;")
    if re.fullmatch(r"[\w.-]+(?:\\[\w.-]+)+\\?", token) and (extension(token) or token[0] == "."):
        token = token.replace("\\", "/")
    if len(token) > 250 or not _PATH.fullmatch(token) or _NOT_LOCAL.match(token):
        return None
    if not re.search(r"[^\W\d_]", token) or token.count("(") != token.count(")") or "()" in token:
        return None
    return token if "/" in token or "." in token or token.endswith("file") else None


def extension(path: str) -> str:
    """The file type that a name ends with, if it is a familiar one."""
    stem, _, ending = posixpath.basename(path).rpartition(".")
    return ending.lower() if stem and ending.lower() in EXTENSIONS else ""


def with_twin_extensions(path: str) -> list[str]:
    """`a.yml` as `a.yaml` and `a.yml`."""
    ending = extension(path)
    endings = next((sorted(twins) for twins in _TWIN_EXTENSIONS if ending in twins), [])
    return [path[: -len(ending)] + other for other in endings] or [path]


def alternatives(path: str) -> list[str]:
    """`a/{b,c}.py` as `a/b.py` and `a/c.py`."""
    paths = [path]
    while braces := re.search(r"\{([^{}]*,[^{}]*)\}", paths[0]):
        choices = braces[1].split(",")
        paths = [one.replace(braces[0], choice, 1) for one in paths for choice in choices]
        if len(paths) > _MOST_ALTERNATIVES:
            return []
    return paths


def is_glob(path: str) -> bool:
    return "*" in path or "?" in path


def is_placeholder(path: str) -> bool:
    return bool(_PLACEHOLDER.search(path) or _PLACEHOLDER_CASED.search(path))


def is_placeholder_name(name: str) -> bool:
    return bool(_PLACEHOLDER_NAME.fullmatch(name)) or name.isupper()


def but_for_hyphens(name: str, others: Iterable[str]) -> str | None:
    """The only one of `others` that has the same words, joined in another way."""
    joints = re.compile(r"(?<=[^\W_])[-_:](?=[^\W_])")
    same = [other for other in others if joints.sub("", other) == joints.sub("", name)]
    return same[0] if len(same) == 1 else None


def is_boilerplate(path: str) -> bool:
    """Whether a context file is shipped to other projects, or was written by a scaffold's tool."""
    return bool(_BOILERPLATE.search(path))


def is_made_by_tools(path: str) -> bool:
    """Whether it is the kind of thing a build, a run or a developer's own set-up leaves behind."""
    return bool(_MADE_BY_TOOLS.search(path))


@lru_cache(maxsize=512)
def glob_pattern(glob: str) -> re.Pattern[str]:
    """Matches the paths that end like the glob. People write `*` for any depth, so it may cross."""
    plain = glob.replace("**/", "*").replace("[", "[[]")  # as in `[id]`, a bracket means itself
    return re.compile(f"(?:^|/){fnmatch.translate(plain)}")
