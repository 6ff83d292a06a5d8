"""The one result type of every detector."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from byway.core.blobs import short_hash

if TYPE_CHECKING:
    from byway.core.record import Action, Category, Saving

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")

_MAX_KEY = 300


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Something a detector noticed. `docs/reference/detectors.md` describes each field."""

    kind: str
    subject: str
    message: str
    severity: Severity = "info"
    title: str = ""
    file: str | None = None
    line: int | None = None
    evidence: Sequence[str] = ()
    related_files: Sequence[str] = ()
    action: "Action | None" = None
    brief: str = ""
    saving: "Saving | None" = None
    cost: float = 0
    category: "Category" = "documentation"
    confidence: float | None = None
    private: bool = False
    measured: bool = False
    cause: str = ""

    @property
    def snooze_key(self) -> str:
        """Its identity across scans. Line numbers and counts are no part of it."""
        return make_key(self.kind, self.file, self.subject)

    @property
    def repays_its_cost(self) -> bool:
        """False only when there is an estimate and the fix would cost as much as it saves."""
        return self.saving is None or self.saving["amount"] > self.cost

    def backed_by(
        self, *evidence: str, saving: "Saving | None" = None, private: bool = True
    ) -> "Finding":
        """This finding with evidence that it does harm, which ranks its card higher."""
        return replace(
            self,
            evidence=(*self.evidence, *evidence),
            saving=saving or self.saving,
            private=self.private or private,
            measured=True,
        )


def make_key(*parts: str | None) -> str:
    """A readable key, with a digest in place of the tail of a long one."""
    key = ":".join(part for part in parts if part)
    if len(key) <= _MAX_KEY:
        return key
    return f"{key[: _MAX_KEY - 17]}#{short_hash(key)}"
