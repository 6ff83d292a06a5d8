"""What an item's change takes out of the files, and whether that is in them."""

from byway.actions.errors import AlreadyApplied, NoMatch
from byway.actions.patch_format import FilePatch, parse_patch
from byway.actions.planning import plan_change
from byway.core import items
from byway.core.errors import BywayError
from byway.core.record import Action, Suggestion
from byway.inbox.staleness import anchors
from byway.inbox.staleness.checkout import Checkout
from byway.inbox.staleness.lineage import edited_files

_LONGEST_SEARCHED = 500


def is_present(record: Suggestion, checkout: Checkout) -> bool:
    if items.effect(record["action"]) != "files":
        return anchors.is_as_found(record, checkout)
    try:
        plan_change(record["action"], checkout.root, items.as_filed(record))
    except AlreadyApplied:
        return lingers(record, checkout)
    except NoMatch:
        # The lines around it may have changed, or it may be there twice now.
        lines = {line.strip() for line in _text(record, checkout).splitlines()}
        removed = filter(None, _removed_lines(record["action"]))
        return lingers(record, checkout) or any(each <= lines for each in removed)
    except BywayError:
        return False
    return True


def files_with_its_text(record: Suggestion, checkout: Checkout) -> list[str]:
    """Every file that has the longest of the lines which the change removes."""
    lines = sorted(set[str]().union(*_removed_lines(record["action"])))
    line = max(lines, key=len, default="").partition("\0")[0][:_LONGEST_SEARCHED]
    found = line and checkout.git("grep", "-lIzF", "--untracked", "-e", line)
    return list(filter(None, (found or "").split("\0")))


def lingers(record: Suggestion, checkout: Checkout) -> bool:
    """Text to be removed has not gone just because the end of its line has changed."""
    edits = record["action"].get("edits", ())
    cut = [edit["old"].strip() for edit in edits if not edit["new"].strip()]
    return any(text and text in _text(record, checkout) for text in cut)


def only_removes(action: Action) -> bool:
    if patch := action.get("patch"):
        return not any(line[:1] == "+" and line[:4] != "+++ " for line in patch.splitlines())
    edits = action.get("edits")
    if action["type"] == "delete-file" or not edits:
        return action["type"] == "delete-file"
    return all(edit["new"].strip() in edit["old"] for edit in edits)


def deletes(record: Suggestion, path: str) -> bool:
    action = record["action"]
    if path not in edited_files(record):
        return False
    names = [part.old_name or path for part in _patches(action) if part.deletes]
    in_patch = any(path in (name, name.partition("/")[2]) for name in names)
    return in_patch or action["type"] == "delete-file"


def _removed_lines(action: Action) -> list[set[str]]:
    """For each edit or hunk."""
    sides = [(e["old"].splitlines(), e["new"].splitlines()) for e in action.get("edits", ())]
    sides += [(hunk.old, hunk.new) for part in _patches(action) for hunk in part.hunks]
    return [set(map(str.strip, old)) - {"", *map(str.strip, new)} for old, new in sides]


def _patches(action: Action) -> list[FilePatch]:
    try:
        return parse_patch(action["patch"]) if action.get("patch") else []
    except BywayError:
        return []


def _text(record: Suggestion, checkout: Checkout) -> str:
    data = b"\n".join(checkout.read(path) or b"" for path in edited_files(record))
    return data.decode("utf-8", "replace").replace("\r\n", "\n")
