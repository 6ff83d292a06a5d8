"""Shows a Markdown file of the project. Its HTML stays text, and it loads nothing."""

import re
from collections.abc import Mapping
from itertools import pairwise
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from byway.core.text import printable
from byway.documents import frontmatter
from byway.documents.tree import join


def rendered(text: str, folder: str, targets: Mapping[str, str]) -> Markup:
    """Without its title. A link to a file is kept only if `targets` has an address for it."""
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    tokens = parser.parse(printable(frontmatter.split(text)[1]))
    title = next((n for n, token in enumerate(tokens) if token.type == "heading_open"), None)
    if title is not None and tokens[title].tag == "h1":
        del tokens[title : title + 3]
    for token in tokens:
        _make_safe(token, folder, targets)
    return Markup(printable(parser.renderer.render(tokens, parser.options, {})))


def _make_safe(token: Token, folder: str, targets: Mapping[str, str]) -> None:
    token.attrs.pop("style", None)  # a table's alignment, which the page's policy forbids
    if token.tag == "h1":
        token.tag = "h2"
    elif token.type == "table_open":
        token.attrs["tabindex"] = "0"  # it may scroll
    elif token.type in ("html_block", "html_inline"):
        token.type, token.content = "text", re.sub(r"(?s)<!--.*?-->", "", token.content)
    elif token.type == "image":
        token.type, token.children = "text", None
        token.content = f"[Picture: {token.content or unquote(str(token.attrs['src']))}]"
    elif token.type == "link_open":
        address = str(token.attrs.pop("href"))
        path = join(folder, unquote(address.partition("#")[0])) or ""
        if re.match(r"(?i)https?://", address):
            token.attrs.update(href=address, rel="noreferrer")
        elif path in targets:
            token.attrs["href"] = targets[path]
    shown = [child for child in token.children or () if child.type != "text" or child.content]
    for before, after in pairwise(shown):
        if (before.type, after.type) == ("softbreak", "strong_open"):
            before.type = "hardbreak"  # lines of `**Label:** value`
    for child in shown:
        _make_safe(child, folder, targets)
