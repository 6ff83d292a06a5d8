"""Name commands so that runs of the same one match, and write them out again."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from byway.core.secrets import REDACTED
from byway.core.text import one_line, printable
from byway.transcripts.events import Step
from byway.transcripts.shell import OMITTED, unquote

# Moving files about is part of every task, and no habit of its own.
_PLUMBING = frozenset("mkdir rm rmdir cp mv touch chmod ln tee sed kill pkill xargs wait".split())
_RUNS_ANOTHER = re.compile(r"(?:(?:uv|poetry|pdm|pipenv|hatch) run|(?:bundle|pnpm) exec|npx|sudo) ")
_INTERPRETER = re.compile(r"(?:python[\d.]*|node|ruby|php|bash|sh|zsh|tsx|deno)")
_SUBCOMMAND = re.compile(r"[a-z][\w:-]*")
_TWO_LEVELS = frozenset("gh glab docker aws gcloud az kubectl prisma".split())
_MONOREPO_TOOLS = ("npm", "pnpm", "yarn", "bun", "make")
_CHOOSES_A_PACKAGE = "--filter -F --workspace -w workspace --prefix --dir --cwd -C".split()
_WEB_CLIENTS = ("curl", "http", "wget", "gh api", "glab api")
_NO_SUBCOMMANDS = frozenset("pytest mypy black eslint prettier jest rspec tsc gofmt flake8".split())
_RECKLESS = re.compile(
    r"(?i)no-verify|no-gpg-sign|gpgsign=|\bforce\b|--hard|--admin|insecure|\bsudo\b|\brm -|danger"
    r"|husky=0|\bskip\b|bypass|hookspath|unauthorized=0|break-system|\bpush\b.* -f\b|\badd -f\b"
    r"|sandbox|\bprod(?:uction)?\b"
)
_URL = re.compile(r"[\w:/${}.-]*\w[}:]?/")
_VARIABLE_PART = re.compile(r"(?<=/)(?:\d+|[0-9a-f-]{12,}|\$\{?\w+\}?)(?=/|$)")


@lru_cache(maxsize=8192)
def name_of(step: Step) -> str:
    """The program with its subcommands or script: `mise run lint`, `gh api repos/a/b/pulls/N`."""
    words = [unquote(word) for word in step.words]
    prefix = found[0].split() if (found := _RUNS_ANOTHER.match(" ".join(words))) else []
    words = words[len(prefix) :] or ["?"]
    if words[0] == "git" and words[1:2] == ["-C"]:
        words = ["git", *words[3:]]
    if words[0] in _MONOREPO_TOOLS and words[3:] and words[1] in _CHOOSES_A_PACKAGE:
        name = words[: 3 + _subcommands([words[0], *words[3:]])]
    elif _INTERPRETER.fullmatch(words[0]):
        name = words[:3] if words[1:2] == ["-m"] else words[:2]
        name += words[2:3] if name[-1] == "manage.py" else []
    else:
        name = words[: 1 + _subcommands(words)]
    if " ".join(name[:2]) in _WEB_CLIENTS or name[0] in _WEB_CLIENTS:
        name += map(_address, islice(filter(_URL.match, words[1:]), 1))
    return printable(" ".join([*prefix, *name])).strip() or "?"


def _subcommands(words: list[str]) -> int:
    most = 2 if words[0] in _TWO_LEVELS or words[1:2] == ["run"] else 1
    if words[0] in _NO_SUBCOMMANDS or words[0] in _WEB_CLIENTS:
        return 0
    most = 1 if words[1:2] == ["api"] else most
    named = [_SUBCOMMAND.fullmatch(word) for word in words[1 : 1 + most]]
    return next((count for count, word in enumerate(named) if not word), len(named))


def _address(url: str) -> str:
    return _VARIABLE_PART.sub("N", url.partition("?")[0]).strip("/")


def is_plumbing(step: Step) -> bool:
    return step.words[0] in _PLUMBING or step.words[1:2] in (("-c",), ("-e",), ("-",))


def is_test_file(path: str) -> bool:
    return bool(re.search(r"(?:^|[/_.-])(?:tests?|spec)[/_.]", path))


def is_git(name: str) -> bool:
    return name.partition(" ")[0] in ("git", "gh", "glab", "jj")


def is_reckless(text: str) -> bool:
    """What gets round a safeguard may be right once, and is never made a standing instruction."""
    return bool(_RECKLESS.search(text))


def is_runnable(step: Step) -> bool:
    """False where a message or a script was left out of what is kept."""
    return not any(OMITTED in word for word in (*step.variables, *step.words))


def is_web_call(name: str) -> bool:
    return name.startswith(tuple(f"{client} " for client in _WEB_CLIENTS))


def spelled(step: Step) -> str:
    """The command as it can be run from the root. A variable takes the place of each secret."""
    variables = [
        '{0}="${0}"'.format(word.partition("=")[0]) if REDACTED in word else word
        for word in step.variables
    ]
    words = [  # a shell expands nothing between single quotes
        word.replace(REDACTED, "'\"${SECRET}\"'" if word.startswith("'") else "${SECRET}")
        for word in step.words
    ]
    text = one_line(" ".join([*variables, *words]))
    return f"(cd {shlex.quote(one_line(step.folder))} && {text})" if step.folder else text


def usual_spelling(forms: Counter[Step]) -> str:
    """How a command is mostly written. Empty if it varies, or cannot be run as it stands."""
    step, count = forms.most_common(1)[0]
    return spelled(step) if count * 2 >= forms.total() and is_runnable(step) else ""


def as_step(name: str, forms: Counter[Step]) -> str:
    """A line of a skill. Only what can be run is given as a command."""
    if command := usual_spelling(forms):
        return f"Run {code(command)}."
    return f"Use {code(name)}, with the arguments that the work calls for."


def numbered(lines: Iterable[str]) -> str:
    return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))


def code(text: str) -> str:
    """Text from a log as a Markdown code span that it cannot break out of."""
    return "`" + one_line(text).replace("`", "'") + "`"


def script(lines: list[str]) -> str:
    return "\n".join(["```sh", *(line.replace("```", "'''") for line in lines), "```"])
