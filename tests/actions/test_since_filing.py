"""A change whose file has moved on since it was filed."""

import pytest

TAIL = "".join(f"line {number}\n" for number in range(5))
TWIN_REMOVALS = [
    {"file_path": "f", "edits": [{"old": "x\na\n", "new": "x\n"}]},
    {"patch": "--- f\n+++ f\n@@\n x\n-a\n"},
]


def filed_on(cli, repo, text, action):
    repo.write("f", text)
    repo.commit()
    return cli.add(action=action)["suggestion_id"]


@pytest.mark.parametrize("action", TWIN_REMOVALS)
@pytest.mark.parametrize(("twins", "code"), [("a\n", 1), ("a\na\n", 0)])
def test_one_of_two_identical_lines_is_removed_only_once(cli, repo, action, twins, code):
    name = filed_on(cli, repo, f"x\na\na\n{TAIL}", action)
    repo.write("f", f"x\n{twins}{TAIL}later\n")
    cli("accept", name, expect=code)
    assert repo.read("f") == f"x\na\n{TAIL}later\n"


@pytest.mark.parametrize(
    ("before", "action", "later"),
    [
        ("n = 1\n", {"file_path": "f", "edits": [{"old": "n = 1", "new": "n = 2"}]}, "n = 10\n"),
        ("a\nb\n", {"patch": "--- f\n+++ f\n@@ -1,0 +2 @@\n+c\n"}, "top\na\nb\n"),
        ("x\nm\nx\n", {"patch": "--- f\n+++ f\n@@ -3 +3 @@\n-x\n+y\n"}, "1\n2\nx\nm\nx\n"),
    ],
    ids=["a number grew", "only a line number", "a twin moved onto the line"],
)
def test_a_fit_by_chance_is_refused(cli, repo, before, action, later):
    name = filed_on(cli, repo, before, action)
    repo.write("f", later)
    cli("accept", name, expect=1)
    assert repo.read("f") == later
    repo.write("f", before)
    cli("accept", name)
