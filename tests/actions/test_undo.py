"""Undo: exact when nothing has moved on, a merge when something has."""

import difflib

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from byway.actions.apply import apply
from byway.actions.errors import AlreadyApplied
from byway.actions.undo import plan_undo
from byway.core.errors import Refused

# The change turns "a b c d e" into "a b X Y d e". name: (the file later, the file after undo)
LATER = {
    "far away": ("A b X Y d e f", "A b c d e f"),
    "the lines beside it": ("a B X Y D e", "a B c D e"),
    "added beside it": ("a b 1 X Y 2 d e", "a b 1 c 2 d e"),
    "removed beside it": ("a X Y e", "a c e"),
    "put back by hand": ("A b c d e", "A b c d e"),
    "a changed line": ("a b X Z d e", None),
    "between changed lines": ("a b X 1 Y d e", None),
    "removed": ("a b d e", None),
}
KINDS = {
    "LF": lambda words: (words.replace(" ", "\n") + "\n").encode(),
    "CRLF, no last newline": lambda words: words.replace(" ", "\r\n").encode(),
    "UTF-16": lambda words: (words.replace(" ", "\n") + "\n").encode("utf-16"),
    "Latin-1": lambda words: b"\xe9\n" + words.replace(" ", "\n").encode(),
}


def undo(tree, plan):
    apply(plan_undo(plan, tree.root))


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
@pytest.mark.parametrize(("later", "expected"), LATER.values(), ids=LATER)
def test_later_edits(tree, kind, later, expected):
    tree.write({"f": kind("a b c d e")})
    plan = tree.edit("f", "c", "X\nY")
    tree.write({"f": kind(later)})
    if expected is None:
        with pytest.raises(Refused, match="f has been edited near line"):
            undo(tree, plan)
    else:
        undo(tree, plan)
    tree.holds({"f": kind(expected or later)})


def test_converted_line_endings_are_kept(tree):
    tree.write({"f": "a\nb\n"})
    plan = tree.edit("f", "b", "c")
    tree.write({"f": "a\r\nc\r\n"})
    undo(tree, plan)
    tree.holds({"f": "a\r\nb\r\n"})


def test_files_folders_and_modes_come_back(tree):
    tree.write({"old/secret": "s\n", "run": "r\n"})
    (tree.root / "old/secret").chmod(0o600)
    original = tree.snapshot()
    plan = tree.change(
        patch="diff --git a/old/secret b/x/y/z\nrename from old/secret\nrename to x/y/z\n"
        "diff --git a/run b/run\nold mode 100644\nnew mode 100755\n"
    )
    assert (tree.mode("x/y/z"), tree.mode("run") & 0o100) == (0o600, 0o100)
    (tree.root / "old").rmdir()
    undo(tree, plan)
    assert tree.snapshot() == original
    assert plan_undo(plan, tree.root).changes == []


def test_undo_never_discards_a_file_that_has_moved_on(tree):
    tree.write({"deleted": "d\n", "edited": "a\n"})
    plans = {
        "has been edited": tree.change(file_path="created", content="c\n"),
        "created again": tree.change(type="delete-file", file_path="deleted"),
        "deleted or moved": tree.edit("edited", "a", "b"),
    }
    tree.write({"created": "c\nmine\n", "deleted": "mine\n"})
    (tree.root / "edited").unlink()
    for reason, plan in plans.items():
        with pytest.raises(Refused, match=reason):
            undo(tree, plan)


LINES = st.lists(st.sampled_from(["a", "b", "  a", "b ", "", "é c", "-- d", "\te"]), max_size=8)
ENCODINGS = st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"])


@settings(max_examples=150)
@given(lines=LINES, inserted=LINES, encoding=ENCODINGS, data=st.data())
def test_an_edit_then_undo_is_the_identity(new_tree, lines, inserted, encoding, data):
    lines = [*lines]
    at = data.draw(st.integers(0, len(lines)))
    lines.insert(at, "unique")
    endings = [data.draw(st.sampled_from(["\n", "\r\n"])) for _ in lines[1:]]
    endings.append(data.draw(st.sampled_from(["\n", "\r\n", ""])))
    text = "".join(map(str.__add__, lines, endings))
    old = "\n".join(lines[data.draw(st.integers(0, at)) : at + 1])
    new = "\n".join([data.draw(st.sampled_from(["", old])), *inserted, "fresh"])
    tree = new_tree()
    tree.write({"f": text.encode(encoding)})
    original = tree.snapshot()

    plan = tree.edit("f", old, new)

    written = (tree.root / "f").read_bytes()
    expected = text.replace("\r\n", "\n").replace(old, new)
    assert written.decode(encoding).replace("\r\n", "\n") == expected
    with pytest.raises(Refused):
        tree.edit("f", old, new)
    undo(tree, plan)
    assert tree.snapshot() == original


@settings(max_examples=150)
@given(before=LINES, after=LINES, encoding=ENCODINGS, ending=st.sampled_from(["\n", "\r\n"]))
def test_a_patch_then_undo_is_the_identity(new_tree, before, after, encoding, ending):
    before, after = ["é top", *before, "end"], ["é top", *after, "end"]
    assume(before != after)
    patch = "\n".join(difflib.unified_diff(before, after, "a/f", "b/f", lineterm=""))
    tree = new_tree()
    tree.write({"f": (ending.join(before) + ending).encode(encoding)})
    original = tree.snapshot()

    plan = tree.change(patch=patch)

    tree.holds({"f": (ending.join(after) + ending).encode(encoding)})
    with pytest.raises(AlreadyApplied):
        tree.plan(patch=patch)
    undo(tree, plan)
    assert tree.snapshot() == original
