"""What context files state about packages and their versions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from byway.detectors.drift import spelling, versions
from byway.detectors.drift.wording import Wording
from byway.detectors.manifests import canonical
from byway.detectors.observations import Observations
from byway.documents.context_files import ContextFile
from byway.documents.markdown import Block

_LONGEST_STATEMENT = 500  # a longer paragraph tells a story, with the versions of its day
_STACK = re.compile(
    r"\b(?:stack|technolog\w+|dependenc\w+|librar(?:y|ies)|frameworks?|built with|prerequisites"
    r"|requirements|toolchain|runtime|versions?)\b",
    re.I,
)
_USES = re.compile(
    r"\b(?:uses?|using|built (?:with|on)|runs? on|requires?|written in|targets?|is an?|on)\b", re.I
)
_VERSIONED = re.compile(
    r"(?<![\w./@-])(?P<name>@?[A-Za-z][\w./-]*(?: (?:CSS|Native|Router|Query|ORM))?)[*`]*"
    r"(?:@|:?[*`]* \(?[*`]*(?:version )?| ?(?=[=>]=))(?P<sign>[v^~]|[>=]= ?|≥ ?)?"
    r"(?P<version>\d{1,4}(?:\.\d+){0,2})(?:\.[x*])?"
    r"(?P<later>\+|[*`]* (?:or|and) (?:later|newer|higher|above))?(?![\w%/-]|[.,]\d)"
    r"(?! (?:char|col|line|space|ms|sec|min|[kmg]b|px|bit|byte|test|file|error|rule|worker))"
)
_COUNT = re.compile(r"\(\d+ (?!or |and )[a-z]")  # as in "vitest (143 frontend tests)"
# Packages are named after these, but in "UUID v5" the version is the standard's.
_STANDARD = re.compile(
    "uuid|guid|oauth2?|openid|saml|https?|tls|ssl|ip|socks|snmp|mqtt|amqp|soap|ldap|openapi|swagger"
    "|json-?(?:rpc|schema|api)|yaml|toml|xml|pdf|semver|paseto|recaptcha|murmurhash",
    re.I,
)
_NOT_CURRENT = re.compile(
    r"\b(?:upgrad|migrat|compat|support|since|until|before|prior|below|older|earlier|introduc"
    r"|added|break|bump|from|drop|fix|bug|also|both|unlike)|\b(?:if|when|not|no)\b"
    r"|→|->|\d *(?:[/–-]|or|and|to) *v?\d",
    re.I,
)
_LISTED = re.compile(r"(?:\*\*`?|`)(@?[A-Za-z][\w./ -]{1,40}?)(?:[ @]v?[\d.x^~+]+)?(?:`?\*\*|`)")
# A capitalised word in a stack list is usually a label or a service. These are always packages.
WELL_KNOWN = {
    "node": "react vue svelte next nuxt astro express fastify koa hono prisma drizzle-orm typeorm "
    "sequelize mongoose zod axios lodash redux zustand mobx jest vitest mocha cypress webpack "
    "styled-components electron moment dayjs rxjs jquery @angular/core @nestjs/core",
    "python": "django flask fastapi sqlalchemy alembic celery pydantic pandas numpy scipy requests "
    "httpx aiohttp typer streamlit scikit-learn tensorflow matplotlib polars marshmallow",
}
_ALIASES = {
    "node-js": "node",
    "nodejs": "node",
    "tailwind": "tailwindcss",
    "tailwind-css": "tailwindcss",
    "angular": "@angular/core",
    "nestjs": "@nestjs/core",
    "sveltekit": "@sveltejs/kit",
    "drizzle": "drizzle-orm",
}


class Claim(NamedTuple):
    """A package that a file says is used. `package` is its name as manifests would have it."""

    file: ContextFile
    line: int
    name: str
    package: str
    written: str = ""
    or_later: bool = False

    @property
    def version(self) -> versions.Version:
        return versions.parse(self.written)

    def __str__(self) -> str:
        return f"{self.name} {self.written}{'+' * self.or_later}".strip()


def version_claims(seen: Observations) -> list[Claim]:
    """Statements such as `React 18` that describe the project as it is now."""
    return [
        claim
        for file in own_files(seen)
        for block in file.document.blocks
        for claim in _versions_in(file, block)
    ]


def listed_packages(seen: Observations) -> Iterator[Claim]:
    """The names in bold or in code that start an item under a heading such as "Stack"."""
    for file in own_files(seen):
        for block in file.document.blocks:
            listed = _LISTED.match(block.text)
            if listed and block.headings and _STACK.search(block.headings[-1].text):
                wording = Wording.in_block(block, listed.start(1), len(listed[1]))
                if wording.is_plain_claim and not re.search(r"\bno[t ]", wording.after[:30], re.I):
                    yield Claim(file, block.line, listed[1], package_name(listed[1]))


def package_name(name: str) -> str:
    package = canonical(name)
    return _ALIASES.get(package) or re.sub(
        r"^(next|vue|nuxt|express|react|three)-?js$", r"\1", package
    )


def own_files(seen: Observations) -> list[ContextFile]:
    return [file for file in seen.context_files if not spelling.is_boilerplate(file.path)]


def _versions_in(file: ContextFile, block: Block) -> Iterator[Claim]:
    text = block.text
    if len(text) > _LONGEST_STATEMENT or not re.search(r"\d", text):
        return
    in_stack = any(_STACK.search(heading.text) for heading in block.headings[-2:])
    for match in _VERSIONED.finditer(text):
        if _COUNT.match(text, match.start("version") - 1):
            continue
        is_a_release = match["version"].count(".") == 2 or re.search("[@^~=]", match[0])
        if _STANDARD.fullmatch(match["name"]) and not is_a_release:
            continue
        wording = Wording.in_block(block, match.start(), len(match[0]))
        described = (
            in_stack or _STACK.search(wording.lead + wording.before) or _USES.search(wording.before)
        )
        if not described and wording.before.strip(" *_`"):
            continue
        if _NOT_CURRENT.search(wording.before + match["version"] + wording.after[:40]):
            continue
        if not (
            wording.says_absent
            or wording.gives_example
            or wording.forbids
            or wording.says_elsewhere
        ):
            line = block.line + text.count("\n", 0, match.start())
            or_later = bool(match["later"]) or (match["sign"] or "")[:1] in (">", "≥")
            yield Claim(
                file, line, match["name"], package_name(match["name"]), match["version"], or_later
            )
