"""Patches as git prints them, and as models write them."""

import contextlib
from random import Random

import pytest

from byway.actions.apply import apply
from byway.actions.errors import AlreadyApplied, MissingFile, NoMatch
from byway.actions.planning import plan_change
from byway.core.errors import Refused
from tests.support.planning import already_applied

HEAD = "--- a/f\n+++ b/f\n"
BODY = " one\n-two\n+2\n three\n"
CLEAN = f"{HEAD}@@ -1,3 +1,3 @@\n{BODY}"
TWINS = "def a():\n  x\n  y\ndef b():\n  x\n  y\n"

SPELLINGS = {
    "clean": CLEAN,
    "wrong numbers": f"{HEAD}@@ -40,9 +7,1 @@\n{BODY}",
    "no numbers": f"{HEAD}@@\n{BODY}",
    "dots for numbers": f"{HEAD}@@ ... @@\n{BODY}",
    "no hunk header": HEAD + BODY,
    "no file header": f"@@ -1,3 +1,3 @@\n{BODY}",
    "no prefixes": f"--- f\n+++ f\n@@ -1,3 +1,3 @@\n{BODY}",
    "other prefixes": f"--- i/f\n+++ w/f\n@@ -1,3 +1,3 @@\n{BODY}",
    "backup and dates": f"--- f.orig\t2026-01-01\n+++ f 2026-01-02 10:00:00\n@@\n{BODY}",
    "fenced in prose": f"Try this:\n\n```diff\n{CLEAN}```\n\nIt will:\n- count\n",
    "prose after": f"{CLEAN}\nThat is all.\n",
    "indented": "".join(f"    {line}\n" for line in CLEAN.splitlines()),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "BOM": "\ufeff" + CLEAN,
    "no last newline": CLEAN.rstrip(),
    "unmarked context": f"{HEAD}@@\none\n-two\n+2\nthree\n",
    "blank context too many": f"{HEAD}@@\n \n{BODY} \n",
    "made-up hashes": f"diff --git a/f b/f\nindex 1234567..89abcde 100644\n{CLEAN}",
    "mail": f"Subject: x\n\n---\n f | 2 +-\n\ndiff --git a/f b/f\n{CLEAN}-- \n2.50.0\n",
    "git show": f"commit {'a' * 40}\n\n diff the numbers\n\ndiff --git a/f b/f\n{CLEAN}",
    "git log": f"diff --git a/f b/f\n{CLEAN}\ncommit {'a' * 40}\n\n    An empty commit\n",
    "Codex": f"*** Begin Patch\n*** Update File: f\n@@\n{BODY}*** End Patch\n",
}

# name: (file, hunks, the file afterwards)
HUNKS = {
    "line number picks": (TWINS, "@@ -5,2 +5,2 @@\n   x\n-  y\n+  z\n", TWINS[:-2] + "z\n"),
    "heading picks": (TWINS, "@@ def b():\n   x\n-  y\n+  z\n", TWINS[:-2] + "z\n"),
    "out of order": ("a\nb\nc\n", "@@\n-c\n+C\n@@\n-a\n+A\n", "A\nb\nC\n"),
    "shared context": ("a\nb\nc\n", "@@\n-a\n+A\n b\n@@\n b\n-c\n+C\n", "A\nb\nC\n"),
    "append": ("a\n", "@@ -1 +1,2 @@\n a\n+b\n", "a\nb\n"),
    "prepend": ("a\n", "@@ -1 +1,2 @@\n+b\n a\n", "b\na\n"),
    "no context": ("a\nc\n", "@@ -1,0 +2 @@\n+b\n", "a\nb\nc\n"),
    "remove at the end": ("a\nb\n", "@@\n a\n-b\n", "a\n"),
    "remove everything": ("a\n", "@@ -1 +0,0 @@\n-a\n", ""),
    "bare blank context": ("a\n\nb\n", "@@\n a\n\n-b\n+B\n", "a\n\nB\n"),
    "unmarked indented context": ("f:\n  a\n  b\n", "@@\nf:\n  a\n-  b\n+  c\n", "f:\n  a\n  c\n"),
    "indent shift": ("  a\n  b\n", "@@\n a\n+x\n b\n", "  a\n  x\n  b\n"),
    "reindent": ("a\n", "@@\n-a\n+  a\n", "  a\n"),
    "SQL comment": ("-- a\nb\n", "@@\n--- a\n+-- c\n b\n", "-- c\nb\n"),
    "CRLF file": ("a\r\nb\r\n", "@@\n a\n+x\n b\n", "a\r\nx\r\nb\r\n"),
    "converts endings": ("a\r\nb\r\n", "@@\n-a\r\n-b\r\n+A\n+b\n", "A\nb\n"),
    "keeps lacking newline": ("a\nb", "@@\n b\n+c\n", "a\nb\nc"),
    "adds newline": ("a", "@@\n-a\n\\ No newline at end of file\n+b\n", "b\n"),
    "drops newline": ("a\n", "@@\n-a\n+b\n\\ No newline at end of file\n", "b"),
    "BOM unquoted": ("\ufeffa\n", "@@\n-a\n+b\n", "\ufeffb\n"),
    "BOM quoted": ("\ufeffa\n", "@@\n-\ufeffa\n+\ufeffb\n", "\ufeffb\n"),
    "UTF-16": ("é\r\n".encode("utf-16"), "@@\n é\n+ü\n", "é\r\nü\r\n".encode("utf-16")),
    "not Unicode": (b"\xe9\na\n", "@@\n a\n+b\n", b"\xe9\na\nb\n"),
    "spaces for tabs": ("f:\n\ta\n", "@@\n f:\n-    a\n+    b\n+        c\n", "f:\n\tb\n\t\tc\n"),
    "lookalikes": (
        "\u201ca\u201d\nit\u2019s b\n",
        "@@\n \"a\"\n-it's b\n+it's c\n",
        "\u201ca\u201d\nit\u2019s c\n",
    ),
    "heading picks the earlier": (TWINS, "@@ def a\n-  y\n+  z\n", TWINS.replace("y", "z", 1)),
    "heading beats a closer fit": (
        "a:\n  x\nb:\n  x \n",
        "@@ b:\n-  x\n+  y\n",
        "a:\n  x\nb:\n  y\n",
    ),
    "result under another heading": (
        "a:\n  y\nb:\n  x\n",
        "@@ b:\n-  x\n+  y\n",
        "a:\n  y\nb:\n  y\n",
    ),
    "stacked headings": (
        "A:\n f:\n  x\nB:\n f:\n  x\n g:\n  x\n",
        "@@ B:\n@@  f:\n-  x\n+  y\n",
        "A:\n f:\n  x\nB:\n f:\n  y\n g:\n  x\n",
    ),
    "rewrites its heading": (
        "def a():\n  x\n",
        "@@ def a():\n-def a():\n+def c():\n",
        "def c():\n  x\n",
    ),
    "a section of settings": ("[a]\nk\nx\n[b]\nx\n", "@@ [a]\n-x\n+y\n", "[a]\nk\ny\n[b]\nx\n"),
}

# name: (files, patch, the files afterwards)
FILES = {
    "create": ({}, "--- /dev/null\n+++ b/d/n\n@@ -0,0 +1 @@\n+a\n\n+b\n", {"d/n": "a\n\nb\n"}),
    "Codex, last lines unmarked": (
        {},
        "```\n*** Begin Patch\n*** Add File: n\n+a\n```\n\nb\n*** End Patch\n```\n",
        {"n": "a\n```\n\nb\n"},
    ),
    "counted lines unmarked": (
        {},
        "--- /dev/null\n+++ n\n@@ -0,0 +1,2 @@\n+a\nb\n",
        {"n": "a\nb\n"},
    ),
    "an unmarked backslash": (
        {},
        "*** Begin Patch\n*** Add File: n\n+a\n\\ b\n*** End Patch",
        {"n": "a\n\\ b\n"},
    ),
    "create, then prose": ({}, "--- /dev/null\n+++ n\n@@ -0,0 +1 @@\n+a\n\nDone.\n", {"n": "a\n"}),
    "create, named twice": ({}, "--- a/n\n+++ b/n\n@@ -0,0 +1 @@\n+a\n", {"n": "a\n"}),
    "delete": ({"f": "a\n"}, "--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n", {}),
    "rename": ({"f": "a\n"}, "--- a/f\n+++ b/g\n@@\n-a\n+b\n", {"g": "b\n"}),
    "a real folder named a": ({"a/f": "x\n"}, "--- a/f\n+++ a/f\n@@\n-x\n+y\n", {"a/f": "y\n"}),
    "no prefix, in a folder named b": (
        {"g": "a\n"},
        "diff --git b/g b/g\nnew file mode 100644\n--- /dev/null\n+++ b/g\n@@\n+n\n",
        {"g": "a\n", "b/g": "n\n"},
    ),
    "diff -N in local time": (
        {},
        "--- old/n\t1969-12-31 19:00:00.000000000 -0500\n+++ new/n\t2026-01-01\n@@\n+a\n",
        {"n": "a\n"},
    ),
    "counts run into the next file": (
        {"f": "a\n", "g": "b\n"},
        f"{HEAD}@@ -1,2 +1,2 @@\n-a\n+A\n--- a/g\n+++ b/g\n@@ -1,9 +1,9 @@\n-b\n+B\n",
        {"f": "A\n", "g": "B\n"},
    ),
    "a fence for each file": (
        {"f": "a\n", "g": "```\n"},
        f"```diff\n{HEAD}@@\n-a\n+A\n```\nAnd:\n```diff\n--- g\n+++ g\n@@\n ```\n+x\n```\n",
        {"f": "A\n", "g": "```\nx\n"},
    ),
    "Codex": (
        {"f": "a\n", "old": "x\n"},
        "*** Begin Patch\n*** Add File: n\n+n\n*** Delete File: old\n"
        "*** Update File: f\n*** Move to: g\n@@\n a\n+b\n*** End of File\n*** End Patch",
        {"g": "a\nb\n", "n": "n\n"},
    ),
}

REFUSES = {
    "no match": (f"{HEAD}@@\n def a():\n-  q\n+  z\n", NoMatch, "2 |   x"),
    "no match, removing": (f"{HEAD}@@\n def a():\n-  q\n", NoMatch, "2 |   x"),
    "two matches": (f"{HEAD}@@ -4 +4 @@\n-  x\n+  z\n", NoMatch, "2 places"),
    "nowhere to add": (f"{HEAD}@@\n+z\n", NoMatch, "no context"),
    "two places to add": (f"{HEAD}@@ y\n+z\n", NoMatch, "2 places"),
    "overlap": (f"{HEAD}@@\n-def a():\n+1\n@@\n-def a():\n+2\n", NoMatch, "same lines"),
    "deletes unseen lines": ("--- a/f\n+++ /dev/null\n@@\n-def a():\n", NoMatch, "does not show"),
    "missing": ("--- a/g\n+++ b/g\n@@\n-a\n+b\n", MissingFile, "g does not exist"),
    "creates over": ("--- /dev/null\n+++ b/f\n@@\n+a\n", Refused, "overwrite"),
    "prose": ("Rename x to y.", Refused, "no hunk"),
    "nameless": ("@@\n-a\n+b\n", Refused, "which file"),
    "stray line": (f"```\n{HEAD}@@\n-def a():\n```\n+lost\n", Refused, "outside any hunk"),
    "stray removal": (f"```\n{HEAD}@@\n-def a():\n```\n-  x\n", Refused, "outside any hunk"),
    "lines before the header": (f"+lost\n{HEAD}@@\n-def a():\n", Refused, "outside any hunk"),
    "unmarked end of a new file": ("--- /dev/null\n+++ n\n@@\n+a\nb\n", Refused, "has no `+`"),
    "unmarked end of an addition": (f"{HEAD}@@\n def a():\n+  v\nw\n", NoMatch, "does not match"),
    "a hunk with no plus": (f"{HEAD}@@\n-def a():\n@@\n def b():\n  new\n", NoMatch, "Hunk 2"),
    "a fence in a new file": (
        "```\n--- /dev/null\n+++ n\n@@\n+a\n```\nb\n```\n```\n",
        Refused,
        "may end the patch",
    ),
    "a command in a new file": (
        "--- /dev/null\n+++ n\n@@\n+a\ndiff -u a b\n",
        Refused,
        "has no `+`",
    ),
    "a new file with no plus": ("*** Add File: n\n  a\n", NoMatch, "does not match"),
    "above its heading": (f"{HEAD}@@ def b():\n-def a():\n+c\n", NoMatch, "only elsewhere"),
    "above git's heading": (
        f"{HEAD}@@ -1 +1 @@ def b():\n-def a():\n+c\n",
        NoMatch,
        "only elsewhere",
    ),
    "past its heading": (f"{HEAD}@@ def a():\n-def b():\n+c\n", NoMatch, "only elsewhere"),
    "no such heading": (f"{HEAD}@@ def c():\n-def a():\n+c\n", NoMatch, "does not have"),
    "binary": ("diff --git a/f b/f\nBinary files a/f and b/f differ\n", Refused, "binary"),
    "merge": (f"diff --cc f\n{HEAD}@@@ -1 -1 +1,2 @@@\n++z\n def a():\n", Refused, "combined"),
    "link": ("diff --git a/l b/l\nnew file mode 120000\n@@\n+/etc\n", Refused, "link"),
    "escapes": ("--- /dev/null\n+++ b/../x\n@@\n+a\n", Refused, "outside"),
    "renames into .git": ("--- a/f\n+++ b/.git/config\n@@\n-def a():\n", Refused, "own folder"),
}


def applies_once(tree, before, after, **action):
    tree.write(before)
    assert not already_applied(action, tree.root)
    tree.change(**action)
    tree.holds(after)
    with pytest.raises(AlreadyApplied):
        tree.plan(**action)


@pytest.mark.parametrize("patch", SPELLINGS.values(), ids=SPELLINGS)
def test_spellings(tree, patch):
    before, after = {"f": "one\ntwo\nthree\n"}, {"f": "one\n2\nthree\n"}
    applies_once(tree, before, after, patch=patch, file_path="f")


@pytest.mark.parametrize(("before", "hunks", "after"), HUNKS.values(), ids=HUNKS)
def test_hunks(tree, before, hunks, after):
    applies_once(tree, {"f": before}, {"f": after}, patch=HEAD + hunks)


@pytest.mark.parametrize(("before", "patch", "after"), FILES.values(), ids=FILES)
def test_files(tree, before, patch, after):
    applies_once(tree, before, after, patch=patch)


@pytest.mark.parametrize(("patch", "error", "says"), REFUSES.values(), ids=REFUSES)
def test_refuses(tree, patch, error, says):
    tree.write({"f": TWINS})
    with pytest.raises(error) as refusal:
        tree.plan(patch=patch)
    assert says in refusal.value.cause
    assert not isinstance(refusal.value, AlreadyApplied)


@pytest.mark.parametrize(
    ("before", "hunks", "after"),
    [
        ("x\nm\nx\n", "@@\n-m\n+M\n@@\n-x\n+X\n", "x\nM\nX\n"),
        ("a\nb \nc\n", "@@\n a\n-b\n", "a\nc\n"),
    ],
    ids=["order picks among twins", "removal with context on one side"],
)
def test_a_result_that_proves_nothing_is_refused_but_not_called_applied(tree, before, hunks, after):
    tree.write({"f": before})
    tree.change(patch=HEAD + hunks)
    tree.holds({"f": after})
    with pytest.raises(NoMatch):
        tree.plan(patch=HEAD + hunks)


def test_file_path_completes_a_bare_name(tree):
    before, after = {"src/f": "one\ntwo\nthree\n"}, {"src/f": "one\n2\nthree\n"}
    applies_once(tree, before, after, patch=CLEAN, file_path="src/f")


def test_file_path_and_a_git_header_must_agree(tree):
    tree.write({"f": "one\ntwo\nthree\n", "src/f": "one\ntwo\nthree\n"})
    with pytest.raises(Refused, match=r"names f, but .* names src/f"):
        tree.plan(patch=f"diff --git a/f b/f\n{CLEAN}", file_path="src/f")


def test_file_path_completes_the_name_to_delete(tree):
    patch = "--- a/f\n+++ /dev/null\n@@\n-x\n"
    tree.write({"f": "x\n", "src/f": "x\n"})
    tree.change(patch=patch, file_path="src/f")
    tree.holds({"f": "x\n"})


def test_file_path_does_not_draw_in_another_file_of_the_patch(tree):
    patch = f"{HEAD}@@\n-x\n+1\n--- a/src/f\n+++ b/src/f\n@@\n-y\n+2\n"
    before, after = {"f": "x\n", "src/f": "x\ny\n"}, {"f": "1\n", "src/f": "x\n2\n"}
    applies_once(tree, before, after, patch=patch, file_path="src/f")


def test_reproduces_a_commit_from_git(repo):
    numbers = "".join(f"{number}\n" for number in range(30))
    files = {"moved": numbers, "a b.txt": "-- a\n", 'é"': "x", "run": "r\n", "gone": "g\n"}
    for name, content in files.items():
        repo.write(name, content)
    first = repo.commit()
    repo.git("mv", "moved", "new place")
    repo.git("rm", "gone")
    files = {"new place": numbers + "x\n", "a b.txt": "++ b\n", 'é"': "y", "d/empty": "", "n": "n"}
    for name, content in files.items():
        repo.write(name, content)
    for name in ("run", "n"):
        (repo.root / name).chmod(0o755)
    second = repo.commit()
    action = {"patch": repo.git("diff", "-M", first, second)}
    repo.git("checkout", "-q", first)

    apply(plan_change(action, repo.root))

    repo.git("add", "-A")
    assert repo.git("write-tree") == repo.git("rev-parse", f"{second}^{{tree}}")
    assert already_applied(action, repo.root)


def test_lines_that_repeat_too_often_are_refused_at_once(tree):
    tree.write({"f": "a\n" * 5000})
    with pytest.raises(NoMatch, match="repeat too often"):
        tree.plan(patch=HEAD + "@@\n" + " a\n" * 1000 + "+b\n")


@pytest.mark.parametrize("seed", range(4))
def test_a_mangled_patch_is_planned_or_refused(tree, seed):
    random, patches = Random(seed), [*SPELLINGS.values(), *(case[1] for case in FILES.values())]
    pool = [line for patch in patches for line in patch.split("\n")]
    tree.write({"f": "one\ntwo\nthree\n"})
    planned = 0
    for _ in range(100):
        lines = random.choice(patches).split("\n")
        for line in random.sample(pool, 2):
            at = random.randrange(len(lines))
            lines[at : at + random.randrange(2)] = [line[: random.randrange(40)]]
        with contextlib.suppress(Refused):
            planned += bool(tree.plan(patch="\n".join(lines), file_path="f").diff())
    assert planned


def test_a_slip_in_the_git_line_does_not_put_a_new_file_in_a_folder_b(tree):
    tree.change(patch="diff --git a/new.py\n--- /dev/null\n+++ b/new.py\n@@ -0,0 +1 @@\n+x\n")
    tree.holds({"new.py": "x\n"})


def test_a_bare_rename_applies_once(tree):
    patch = "diff --git a/f b/g\nrename from f\nrename to g\n"
    applies_once(tree, {"f": "x\n"}, {"g": "x\n"}, patch=patch)
