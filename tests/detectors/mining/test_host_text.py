"""What a host or a subagent puts in the user's turn is not the user's."""

import pytest


@pytest.mark.parametrize(
    ("wrapping", "marks", "cards"),
    [
        ("{}", {}, 1),
        ("<task-notification>{}</task-notification>", {}, 0),
        ("{}", {"isMeta": True}, 0),
        ("{}", {"isCompactSummary": True}, 0),
        ("{}", {"origin": {"kind": "task"}}, 0),
    ],
)
def test_only_what_a_person_typed_makes_a_repeated_task(mine, repo, wrapping, marks, cards):
    for path in ("api/routes.py", "handlers/home.py"):
        repo.write(path, "")
    for noun, log in zip(("users", "orders", "carts"), mine.sessions(), strict=True):
        log.prompt(wrapping.format(f"Add an endpoint for {noun}"), **marks)
        log.search(f"{noun}_route", "api/routes.py")
        log.edit("api/routes.py").edit(f"handlers/{noun}.py").run("make test")
    assert len(mine.cards()) == cards
