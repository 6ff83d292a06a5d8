"""Old-to-new edits: how they match, what survives them, and when they refuse."""

import pytest

from byway.actions.errors import AlreadyApplied, MissingFile, NoMatch
from byway.core.errors import Refused
from tests.support.planning import already_applied

# name: (file, old, new, the file afterwards)
APPLIES = {
    "part of a line": ("x = f(1)\n", "f(1)", "g(2)", "x = g(2)\n"),
    "across lines": ("a b\nc d\n", "b\nc", "B C", "a B C d\n"),
    "exact beats trailing space": ("a \nb\na\nb\n", "a\nb", "a\nc", "a \nb\na\nc\n"),
    "exact beats indent": ("  a\n  b\na\nb\n", "a\nb", "a\nc", "  a\n  b\na\nc\n"),
    "trailing space in the file": ("a  \nb\t\nc\n", "a\nb\n", "a\nB\n", "a  \nB\nc\n"),
    "trailing space in the quote": ("a\nb\nc\n", "a \nb ", "a \nB", "a\nB\nc\n"),
    "trailing space mid-line": ("x = a \nb + 1\n", "a\nb", "c\nd", "x = c\nd + 1\n"),
    "indent added": (
        "def f():\n    if a:\n        b()\n\n    c()\n",
        "if a:\n    b()\n\nc()\n",
        "if a:\n    b()\n    d()\n\nc()\n",
        "def f():\n    if a:\n        b()\n        d()\n\n    c()\n",
    ),
    "indent removed": ("a\n  b\n", "    a\n      b", "    a\n      c", "a\n  c\n"),
    "indent by tabs": ("\ta\n\tb\n", "a\nb", "a\nx\nb", "\ta\n\tx\n\tb\n"),
    "one line indented too little": ("    a()\n", "  a()", "  a()\n  b()", "    a()\n    b()\n"),
    "exact after indentation": ("  a\n", "a", "a\n\ntop", "  a\n\ntop\n"),
    "reindent": ("a\nb\n", "a\nb", "  a\n  b", "  a\n  b\n"),
    "append": ("import a\n", "import a\n", "import a\nimport b\n", "import a\nimport b\n"),
    "prepend": ("import b\n", "import b", "import a\nimport b", "import a\nimport b\n"),
    "append before a longer line": ("a\nbc\n", "a", "a\nb", "a\nb\nbc\n"),
    "append before a longer name": ("[x]\nab-c\n", "[x]", "[x]\nab", "[x]\nab\nab-c\n"),
    "insert before a word": ("def run():\n", "def ", "def _", "def _run():\n"),
    "insert after a word": ("max(a)\n", "(a)", "imum(a)", "maximum(a)\n"),
    "insert inside a word": ("color\n", "colo", "colou", "colour\n"),
    "insert an argument inside a word": ("f(ab)\n", "f(a", "f(a, c", "f(a, cb)\n"),
    "insert a line inside a line": ("x = f(b)\n", "f(", "f(\n  a", "x = f(\n  ab)\n"),
    "add a blank line": ("a\nb\n", "a", "a\n", "a\n\nb\n"),
    "add trailing space": ("a\nb\n", "a", "a  ", "a  \nb\n"),
    "strip trailing space": ("a  \nb\n", "a  \n", "a\n", "a\nb\n"),
    "remove a line": ("keep\ndebug()\n", "debug()\n", "", "keep\n"),
    "remove beside context": ("keep\ndebug()\n", "keep\ndebug()\n", "keep\n", "keep\n"),
    "new text is elsewhere": ("pass\nrun(1) \n", "run(1)\n", "pass\n", "pass\npass\n"),
    "fill an empty file": ("", "", "a\n", "a\n"),
    "pattern characters": ("a.*[b] \n\\1\n", "a.*[b]\n\\1", "\\g<0>", "\\g<0>\n"),
    "CRLF": ("a\r\nb\r\n", "a\nb", "a\nx\nb", "a\r\nx\r\nb\r\n"),
    "CRLF quoted for LF": ("a\nb\n", "a\r\nb", "a\r\nx\r\nb", "a\nx\nb\n"),
    "CR": ("a\rb\r", "a\nb", "a\nx\nb", "a\rx\rb\r"),
    "mixed endings": ("a\r\nb\nc\r\nd\n", "a\nb\nc", "A\nb\nC\nx", "A\r\nb\nC\r\nx\r\nd\n"),
    "form feed": ("a\fb\u2028c\n", "c", "d", "a\fb\u2028d\n"),
    "no final newline": ("a\r\nb", "b", "b\nc", "a\r\nb\r\nc"),
    "quoted final newline": ("a\nb", "b\n", "b\nc\n", "a\nb\nc"),
    "add the final newline": ("a\nb", "b", "b\n", "a\nb\n"),
    "BOM": ("\ufeffa\n", "a", "x\na", "\ufeffx\na\n"),
    "quoted BOM": ("\ufeffa\n", "\ufeffa", "b", "\ufeffb\n"),
    "not Unicode": (b"caf\xe9 = 1\n\x81\n", "= 1", "= 2", b"caf\xe9 = 2\n\x81\n"),
    "spaces for tabs": (
        "{\n\tif a {\n\t\tb\n",
        "  if a {\n    b",
        "  if a {\n    b\n      c",
        "{\n\tif a {\n\t\tb\n\t\t\tc\n",
    ),
    "spaces for tabs, moved": (
        "\tif a:\n\t\tb\n",
        "if a:\n    b",
        "if a:\n    c",
        "\tif a:\n\t\tc\n",
    ),
    "spaces for a recipe's tab": (
        "all:\n\tcc a\n",
        "    cc a\n",
        "    cc a\n    strip a\n",
        "all:\n\tcc a\n\tstrip a\n",
    ),
    "spaces for an inner tab": ("size\t= 1\n", "size    = 1", "size    = 2", "size\t= 2\n"),
    "spaces for tabs, in parts of lines": (
        "\tif a {\n\t\tb(1)\n",
        "if a {\n        b(",
        "if a {\n        x\n        c(",
        "\tif a {\n\t\tx\n\t\tc(1)\n",
    ),
    "spaces for tabs, then alignment": (
        "\tf(a,\n\t    b)\n",
        "    f(a,\n        b)",
        "    f(a,\n        c)",
        "\tf(a,\n\t    c)\n",
    ),
    "a quotation added": (
        "Say \u201ca\u201d\n",
        'Say "a"',
        'Say "b" or "c"',
        'Say \u201cb\u201d or "c"\n',
    ),
    "straight quotes": ("Say \u201cyes\u201d.\n", 'Say "yes"', 'Say "no"', "Say \u201cno\u201d.\n"),
    "dashes and spaces": (
        "5\xa0km \u2014 far\u2026 1\u20132\n",
        "5 km -- far... 1-2",
        "6 km -- far... 1-3 'or-so'",
        "6\xa0km \u2014 far\u2026 1\u20133 'or-so'\n",
    ),
    **{
        f"{encoding} {'with' if mark else 'without'} BOM": (
            f"{mark}one é\r\ntwo\r\n".encode(encoding),
            "é\ntwo",
            "🙂\n2",
            f"{mark}one 🙂\r\n2\r\n".encode(encoding),
        )
        for encoding, mark in [
            ("utf-16-le", "\ufeff"),
            ("utf-16-be", "\ufeff"),
            ("utf-16-le", ""),
            ("utf-16-be", ""),
            ("utf-32-le", "\ufeff"),
        ]
    },
}

# name: (file, old, new, the error, part of its message)
REFUSES = {
    "none": ("a\ntotal = 10\n", "total = 11", "total = 2", NoMatch, "2 | total = 10"),
    "none, removing": ("total = 10\n", "total = 11\n", "", NoMatch, "1 | total = 10"),
    "none, new by chance": ("pass\nrun(1)\n", "run(2)", "pass", NoMatch, "2 | run(1)"),
    "a twin of an applied edit": (" a\n b\na\nc\n", "a\nb", "a\nc", NoMatch, "may be applied"),
    "two": ("x\ny\nx\n", "x", "z", NoMatch, "2 places:\n      1 | x\n      3 | x"),
    "two overlapping": ("a\na\na\n", "a\na", "b", NoMatch, "2 places"),
    "two loose": (" a\n b\n  a\n  b\n", "a\nb", "c", NoMatch, "2 places"),
    "very many": ("a\n" * 5000, "a", "b", NoMatch, "at least 1,000"),
    "uneven indent": ("  a\n  b\n", "a\n b", "c", NoMatch, "1 |   a"),
    "loose match in a word": ("max = 1\n", "x = 1 ", "y", NoMatch, "does not match"),
    "cannot move left": ("a\nb\n", "    a\n    b", "    a\n  c", NoMatch, "move left"),
    "empty old": ("a\n", "", "b\n", NoMatch, "empty `old`"),
    "same": ("a\n", "a", "a", Refused, "as it is"),
    "binary": (b"a\0\1\2\3", "a", "b", Refused, "binary"),
    "would become binary": ("a\n", "a", "# \0\nhidden()", Refused, "NUL"),
    "quotes more than ASCII": (b"caf\xe9\n", "café", "tea", Refused, "is not UTF-8"),
    "writes more than ASCII": (b"\xe9 a\n", "a", "à", Refused, "is not UTF-8"),
    "half a Shift JIS character": ("表n".encode("shift_jis"), "\\n", "x", NoMatch, "half of"),
    "two lookalikes": ("a\u2013b\na\u2014b\n", "a-b", "c", NoMatch, "2 places"),
    "two widths of tab": ("\ta\n\t\ta\n", "    a", "    b", NoMatch, "2 places"),
    "half a surrogate pair": ("a\n", "a", "\ud83d", Refused, "half a character"),
}


@pytest.mark.parametrize(("before", "old", "new", "after"), APPLIES.values(), ids=APPLIES)
def test_applies_once(tree, before, old, new, after):
    tree.write({"f": before})
    action = {"type": "edit-file", "file_path": "f", "edits": [{"old": old, "new": new}]}
    assert not already_applied(action, tree.root)
    tree.change(**action)
    tree.holds({"f": after})
    with pytest.raises(Refused):
        tree.change(**action)


@pytest.mark.parametrize(("before", "old", "new", "error", "says"), REFUSES.values(), ids=REFUSES)
def test_refuses(tree, before, old, new, error, says):
    tree.write({"f": before})
    with pytest.raises(error) as refusal:
        tree.edit("f", old, new)
    assert says in refusal.value.cause
    assert refusal.value.remedy
    assert not isinstance(refusal.value, AlreadyApplied)
    tree.holds({"f": before})


@pytest.mark.parametrize(
    "case",
    [
        "part of a line",
        "append",
        "reindent",
        "remove a line",
        "remove beside context",
        "spaces for tabs",
        "straight quotes",
    ],
)
def test_recognises_its_own_result(tree, case):
    _, old, new, after = APPLIES[case]
    tree.write({"f": after})
    assert already_applied({"file_path": "f", "edits": [{"old": old, "new": new}]}, tree.root)


def test_edits_build_on_each_other_and_apply_once(tree):
    tree.write({"f": "a\n"})
    edits = [{"old": "a\n", "new": "a\nb\n"}, {"old": "b", "new": "c"}]
    tree.change(file_path="f", edits=edits)
    tree.holds({"f": "a\nc\n"})
    with pytest.raises(AlreadyApplied):
        tree.plan(file_path="f", edits=edits)


def test_edits_reach_many_files_by_any_spelling(tree):
    tree.write({"src/f": "a\nb\n", "g": "c\n"})
    edits = [
        {"old": "a", "new": "A"},
        {"file_path": "g", "old": "c", "new": "C"},
        {"file_path": str(tree.root / "src/f"), "old": "b", "new": "B"},
        {"file_path": "new\\h", "old": "", "new": "h\n"},
    ]
    assert tree.change(file_path="./src/f", edits=edits).paths == ["src/f", "g", "new/h"]
    tree.holds({"src/f": "A\nB\n", "g": "C\n", "new/h": "h\n"})


def test_a_change_that_is_half_there_is_neither_applied_nor_done(tree):
    tree.write({"f": "size = 2\n", "g": "size = 1\n"})
    edits = [{"file_path": name, "old": "size = 1", "new": "size = 2"} for name in "fg"]
    with pytest.raises(NoMatch, match="the rest of the change"):
        tree.plan(edits=edits)
    assert not already_applied({"edits": edits}, tree.root)


def test_missing_file(tree):
    with pytest.raises(MissingFile, match="gone does not exist"):
        tree.edit("gone", "a", "b")


@pytest.mark.parametrize("content", ["", "a\r\nb", "é\n"])
def test_content_is_written_as_given_and_once(tree, content):
    action = {"type": "create-file", "file_path": "a/b/c", "content": content}
    tree.change(**action)
    tree.holds({"a/b/c": content})
    assert already_applied(action, tree.root)


def test_delete(tree):
    tree.write({"f": b"\0\1"})
    action = {"type": "delete-file", "file_path": "f"}
    tree.change(**action)
    tree.holds({})
    assert already_applied(action, tree.root)
    with pytest.raises(MissingFile):
        tree.plan(**action)


@pytest.mark.parametrize(
    ("action", "says"),
    [
        ({"file_path": "d/f", "content": "x"}, "would overwrite"),
        ({"file_path": "d/f/g", "content": "x"}, "needs a folder"),
        ({"file_path": "e/", "content": "x"}, "names a folder"),
        ({"file_path": "n" * 300, "content": "x"}, "too long"),
        ({"file_path": "n/" * 600 + "f", "content": "x"}, "longer than 1,024"),
        ({"file_path": "d/f", "edits": [{"old": "a", "new": "a"}] * 1001}, "1,000 edits"),
        ({"file_path": "run.sh", "content": "#\0\nhidden"}, "NUL"),
        ({"type": "delete-file", "file_path": "d"}, "not a file"),
        ({"type": "delete-file", "file_path": "d/f", "edits": [{"old": "a", "new": ""}]}, "both"),
        ({"content": "x"}, "which file"),
        ({"file_path": "d/f"}, "no change"),
        ({"file_path": "g", "content": "x", "patch": "@@\n+x"}, "both"),
    ],
)
def test_unusable_actions(tree, action, says):
    tree.write({"d/f": "a\n"})
    with pytest.raises(Refused, match=says):
        tree.plan(**action)


def test_an_oversized_file_is_refused_unread(tree):
    with (tree.root / "big").open("wb") as file:
        file.truncate(33 << 20)
    with pytest.raises(Refused, match="32 MB"):
        tree.plan(type="delete-file", file_path="big")


def test_the_exact_text_beats_a_lookalike(tree):
    tree.write({"f": "it\u2019s a\nit's a\n"})
    tree.edit("f", "it's a", "so be it")
    tree.holds({"f": "it\u2019s a\nso be it\n"})


def test_a_quoted_line_does_not_match_the_end_of_a_longer_name(tree):
    tree.write({"f": "NO_DEBUG = True\n"})
    with pytest.raises(NoMatch, match="longer word"):
        tree.edit("f", "DEBUG = True\n", "DEBUG = False\n")


def test_only_new_words_with_disguised_letters_are_pointed_out(tree):
    tree.write({"f": "\u043eld = 1\n"})
    edit = {"old": "= 1", "new": "= p\u0430ss  # \u043c\u0438\u0440, 5 \u03bcs"}
    assert tree.plan(file_path="f", edits=[edit]).disguised_words() == ["p\u0430ss"]
