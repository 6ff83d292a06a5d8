"""The icon, colour and button text of an item, by its type."""

from typing import NamedTuple

from byway.core import items
from byway.core.record import Suggestion
from byway.core.text import one_line, shorten
from byway.web.wording import label

_COLOURS = ("blue", "green", "yellow", "purple", "red", "teal", "orange", "grey")
_LONGEST_GLYPH = 3


class Look(NamedTuple):
    """`icon` names a symbol in icons.svg. A `glyph`, the author's own emoji, takes its place."""

    icon: str
    colour: str
    button: str
    category: str = ""
    glyph: str = ""


_BY_CATEGORY = {
    "security": Look("warning", "red", "Fix Security Issue"),
    "optimization": Look("rocket", "teal", "Optimize"),
    "testing": Look("flask", "orange", "Add Tests"),
}
_BY_EFFECT: dict[items.Effect, Look] = {
    "files": Look("edit", "blue", "Apply Changes"),
    "command": Look("bolt", "green", "Run Command"),
    "question": Look("question", "yellow", "Respond"),
    "launch": Look("switch", "purple", "Switch Agent"),
    "handoff": Look("hand-off", "blue", "Hand to Agent"),
    "record": Look("note", "grey", "Accept"),
}
# An author may word the button, but may not hide that it does something.
_VERBS = {"files": "Apply: ", "command": "Run: ", "launch": "Start: "}


def look_of(record: Suggestion) -> Look:
    effect = items.effect(record["action"])
    look = _BY_EFFECT[effect]
    if record["action"].get("type") == "run-workflow":
        look = look._replace(button="Run Workflow")
    if effect != "question":
        look = _BY_CATEGORY.get(record["type"], look)
    # A question is seldom given a type, and the default one says nothing.
    kind = "question" if (effect, record["type"]) == ("question", "next-step") else record["type"]
    hints = record.get("display", {})
    button, colour, icon = (
        shorten(one_line(hints.get("action_button_text", "")), 30),
        hints.get("color", "").lower(),
        hints.get("icon", "").strip(),
    )
    return Look(
        icon=look.icon,
        colour=colour if colour in _COLOURS else look.colour,
        button=_VERBS.get(effect, "") + button if button else look.button,
        category=shorten(one_line(hints.get("category_label", "")), 30) or label(kind),
        glyph=icon if len(icon) <= _LONGEST_GLYPH and not icon.isascii() else "",
    )
