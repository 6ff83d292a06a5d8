"""What agents filed while working on Tally."""

from typing import Any

from byway.inbox.filing.prepare import question_draft


def _edit(path: str, old: str, new: str) -> dict[str, Any]:
    return {"type": "edit-file", "file_path": path, "edits": [{"old": old, "new": new}]}


TIDY_UP = {
    "type": "cleanup",
    "title": "Remove the unused import from split.py",
    "description": "Nothing in the module uses math any more.",
    "action": _edit("tally/split.py", "import math\n\n\n", "\n"),
    "impact": {"confidence": 0.95, "risk_level": "low"},
    "effort": {"complexity": "trivial"},
}
UNWANTED = {
    "type": "refactor",
    "title": "Replace make with a task runner",
    "description": "A runner written in Python would work the same on Windows.",
    "context": {"related_files": ["Makefile"]},
}
ANSWERED = question_draft("Should amounts be rounded or truncated?", "Truncated")

WAITING: list[tuple[str, dict[str, Any]]] = [
    (
        "reviewer",
        {
            "type": "security",
            "title": "Pass the payer's name as a query parameter",
            "description": "The name is pasted into the SQL, so a quote in it changes the query.",
            "action": _edit(
                "tally/storage.py",
                "    query = f\"SELECT * FROM bills WHERE payer = '{name}'\"\n"
                "    return connection.execute(query).fetchall()\n",
                '    query = "SELECT * FROM bills WHERE payer = ?"\n'
                "    return connection.execute(query, (name,)).fetchall()\n",
            ),
            "impact": {"confidence": 0.95, "risk_level": "critical"},
            "effort": {"complexity": "simple"},
            "rationale": {"evidence": ["tally/storage.py:5 builds the query with an f-string"]},
        },
    ),
    (
        "developer",
        {
            "type": "quick-win",
            "title": "Stop losing cents when a bill does not divide evenly",
            "description": "Splitting 1,000 cents three ways hands out only 999.",
            "action": _edit(
                "tally/split.py",
                "    share = total_cents // len(people)\n"
                "    return {person: share for person in people}\n",
                "    share, spare = divmod(total_cents, len(people))\n"
                "    return {person: share + (n < spare) for n, person in enumerate(people)}\n",
            ),
            "impact": {"confidence": 0.75, "risk_level": "low"},
            "effort": {"complexity": "simple"},
        },
    ),
    (
        "architect",
        question_draft(
            "Can one bill mix currencies?",
            "No, one currency a bill",
            ["No, one currency a bill", "Yes, converted on the day it was paid"],
            type="architecture",
        ),
    ),
    (
        "qa",
        {
            "type": "testing",
            "title": "Cover a bill with nobody on it",
            "description": "split() divides by zero for an empty list, and no test covers it.",
            "action": {"type": "edit-file", "file_path": "tests/test_split.py"},
            "impact": {"confidence": 0.7},
        },
    ),
    (
        "devops",
        {
            "type": "cleanup",
            "title": "Pack the repository's loose objects",
            "description": "Every object is still loose. Packing them changes no history.",
            "action": {"type": "run-command", "command": "git gc"},
            "impact": {"confidence": 0.6, "risk_level": "low"},
        },
    ),
]
