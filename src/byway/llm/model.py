"""What Byway asks of a language model, and the ways a call can fail."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from byway.core.errors import BywayError
from byway.core.secrets import redact
from byway.core.text import one_line, shorten
from byway.project.files import MEGABYTE

T = TypeVar("T")

RETRY_STATUSES = (408, 409, 429)
MAX_OUTPUT = 16 * MEGABYTE


@dataclass(frozen=True)
class Reading:
    """What an agent may look up while it answers. A plain endpoint answers without.

    A client gets `tools`, each the shape of its arguments, and may `use` them `limit` times.
    A session that answers exported prompts gets a folder of `files`, each a path and its text.
    """

    tools: Mapping[str, type]
    use: Callable[[Any], str]
    limit: int
    files: Callable[[], Iterable[tuple[str, str]]]


@dataclass(frozen=True)
class Prompt(Generic[T]):
    """One call. `name` identifies it within a run; `check` reads a reply or raises `BadReply`."""

    name: str
    system: str
    text: str
    schema: dict[str, Any]
    check: Callable[[Any], T]
    reading: Reading | None = None


@dataclass(frozen=True)
class Usage:
    """What calls consumed. `cost_usd` is None where the provider does not say."""

    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None
    reads: int = 0

    @classmethod
    def read(cls, counts: Any, inputs: list[str], output: str) -> "Usage":
        """From a provider's report. A figure that is missing or no amount counts as unreported."""
        reported = counts.items() if isinstance(counts, dict) else ()
        known = {name: n for name, n in reported if isinstance(n, int | float) and 0 <= n < 1e15}
        tokens_in = sum(int(known.get(name, 0)) for name in inputs)
        return cls(tokens_in, int(known.get(output, 0)), known.get("cost"))

    def __add__(self, other: "Usage") -> "Usage":
        costs = [cost for cost in (self.cost_usd, other.cost_usd) if cost is not None]
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            round(sum(costs), 6) if costs else None,
            self.reads + other.reads,
        )


@dataclass(frozen=True)
class Reply:
    """A model's answer, unchecked: a decoded JSON value, or text that should hold one."""

    content: Any
    usage: Usage


class Model(Protocol):
    """Anything that answers a prompt. `ask` makes one attempt and is called from many threads."""

    name: str

    def ask(self, prompt: Prompt[Any]) -> Reply: ...


class ModelError(BywayError):
    """A call gave no usable reply."""


class ModelUnavailable(ModelError):
    """No further call can succeed until a person changes something."""


class ModelBusy(ModelError):
    """A rate limit, an outage or a time-out. A later attempt may succeed."""

    def __init__(self, cause: str, remedy: str = "Try again later.", wait: float = 0) -> None:
        super().__init__(cause, remedy)
        self.wait = wait


class BadReply(ModelError):
    """The model answered, but not in the shape that was asked for."""


def clean(text: str, limit: int) -> str:
    """Text from or for a model, as one printable line with no secret in it."""
    return shorten(one_line(redact(text)), limit)


def timed_out(name: str, seconds: float) -> ModelBusy:
    return ModelBusy(
        f"{name} timed out after {seconds:g} s.", "Try again, or raise models.timeout_seconds."
    )


def too_large(name: str) -> BadReply:
    return BadReply(
        f"{name} sent more than {MAX_OUTPUT // MEGABYTE} MB.", "Check that it works by itself."
    )


def failure(name: str, status: int | None, message: str, login: str, wait: float = 0) -> ModelError:
    """Classify a provider's error by its HTTP status. `login` says how to supply credentials."""
    code = f" with HTTP {status}" if status else ""
    cause = f"{name} failed{code}: {clean(message[:10_000], 300)}"
    if status in (401, 403):
        return ModelUnavailable(cause, login)
    if status is None or status in RETRY_STATUSES or status >= 500:
        return ModelBusy(cause, wait=wait)
    return ModelUnavailable(
        cause, "Check models.name. If the prompt was too long, lower shortlist.budget_chars."
    )
