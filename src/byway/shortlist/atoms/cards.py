"""An atom as an inbox item. The card is a hand-off: it never holds a command or an edit."""

import re
from typing import Any

from byway.core.secrets import redact
from byway.core.text import printable, shorten
from byway.shortlist.atoms.atom_files import Atom

AUTHOR = "shortlist"

# The category, complexity and risk of each mode.
_KINDS = {
    "small": ("quick-win", "moderate", "low"),
    "big": ("feature", "complex", "medium"),
    "uat": ("testing", "moderate", "medium"),
}
_SUREST = 0.8  # A model's idea, however well scored, should not reach P0.
_FILE_ANCHOR = re.compile(r"(?!\d+$)(?![/~])[^\s#:]+(?::\d+)?")


def key(atom_id: str) -> str:
    return f"atom:{atom_id}"


def draft(atom: Atom) -> dict[str, Any]:
    category, complexity, risk = _KINDS[atom.mode]
    anchor = shorten(printable(atom.text("anchor")), 400)
    title = atom.title if len(atom.title) >= 5 else f"Idea: {atom.title}"
    summary = atom.generated or atom.notes or atom.text("description")
    description = summary if len(summary) >= 10 else f"From the shortlist: {atom.title}"
    is_file = _FILE_ANCHOR.fullmatch(anchor) and ".." not in anchor.split("/")
    return {
        "title": shorten(redact(title), 100),
        "description": shorten(printable(redact(description)), 1000),
        "type": category,
        "snooze_key": key(atom.id),
        "context": {"trigger": "analysis", "related_files": [anchor] if is_file else []},
        "action": {"type": "spawn-agent"},
        "impact": {"confidence": _confidence(atom), "risk_level": risk},
        "effort": {"complexity": complexity},
        "rationale": {"evidence": [f"Anchor: {anchor}", _verdict(atom)]},
        "metadata": {"agent": AUTHOR, "atom": atom.id, "tags": [AUTHOR, atom.mode]},
    }


def _confidence(atom: Atom) -> float:
    if atom.mode == "uat":
        return _SUREST if atom.is_buildable else 0.5
    composite = atom.data.get("composite")
    is_score = isinstance(composite, int | float) and 1 <= composite <= 5
    return round(_SUREST * atom.data["composite"] / 5, 2) if is_score else 0.5


def _verdict(atom: Atom) -> str:
    if atom.mode == "uat":
        doer = "An agent can do it" if atom.ai_doable else "It needs a person"
        return shorten(f"{doer}. Questions: {atom.question or 'none'}", 400)
    return shorten(f"Judges' composite score: {atom.text('composite') or 'none'} of 5", 100)
