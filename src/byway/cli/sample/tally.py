"""Tally, a bill splitter with instructions that have fallen behind, and what agents filed."""

from typing import Any

from byway.inbox.filing.prepare import question_draft


def _page(name: str, about: str, body: str, *edges: str) -> str:
    links = "".join(f"\n  - target: {edge}" for edge in edges) or " []"
    return f"---\nname: {name}\ndescription: {about}\nedges:{links}\n---\n\n# {about}\n\n{body}\n"


FIRST_COMMIT = {
    "README.md": "# Tally\n\nSplits bills between friends.\n",
    "Makefile": "test:\n\tpython3 -m unittest discover -s tests\n",
    "CLAUDE.md": (
        "# Working on Tally\n\n"
        "- Amounts are whole cents. Never use floats for money.\n"
        "- All SQL lives in `tally/db.py`.\n"
        "- Run `make test` and `make lint` before you commit.\n"
    ),
    "tally/__init__.py": "",
    "tally/split.py": (
        '"""Shares a bill out."""\n\n'
        "import math\n\n\n"
        "def split(total_cents, people):\n"
        "    share = total_cents // len(people)\n"
        "    return {person: share for person in people}\n"
    ),
    "tally/db.py": (
        '"""Reads and writes bills."""\n\n\n'
        "def bills_paid_by(connection, name):\n"
        "    query = f\"SELECT * FROM bills WHERE payer = '{name}'\"\n"
        "    return connection.execute(query).fetchall()\n"
    ),
    "tests/test_split.py": (
        "import unittest\n\nfrom tally.split import split\n\n\n"
        "class SplitTest(unittest.TestCase):\n"
        "    def test_even_shares(self):\n"
        '        self.assertEqual(split(900, ["a", "b", "c"])["a"], 300)\n'
    ),
    ".cai/ROUTER.md": _page(
        "router",
        "Where to start",
        "Read the architecture first, then the pattern for your task.",
        "context/architecture.md",
        "context/conventions.md",
        "patterns/INDEX.md",
    ),
    ".cai/context/architecture.md": _page(
        "architecture",
        "How Tally fits together",
        "`tally/split.py` does the arithmetic and knows nothing of storage.",
        "context/conventions.md",
        "context/currencies.md",
    ),
    ".cai/context/conventions.md": _page(
        "conventions",
        "Conventions",
        "Plain functions, and a test for each.",
        "context/architecture.md",
    ),
    ".cai/patterns/INDEX.md": (
        "# Patterns\n\n| Pattern | Use when |\n|---|---|\n"
        "| [add-query.md](add-query.md) | Reading something new from the database |\n"
    ),
    ".cai/patterns/add-query.md": _page(
        "add-query",
        "Add a query",
        "## Steps\n\n1. Write one function for it.\n2. Pass values as parameters.",
        "context/architecture.md",
    ),
    ".cai/patterns/cut-release.md": _page(
        "cut-release", "Cut a release", "## Steps\n\n1. Run `make test`.\n2. Tag the commit."
    ),
}
MOVED = ("tally/db.py", "tally/storage.py")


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
_TAGLINE = "Splits bills between friends.\n"
FIRST_TRY = {
    "type": "documentation",
    "title": "Say in the README how to run the tests",
    "description": "A newcomer has to find the command for themselves.",
    "action": _edit("README.md", _TAGLINE, _TAGLINE + "\nTest it with `pytest`.\n"),
}
COMMENT = "We use make test, not pytest."
SECOND_TRY = FIRST_TRY | {
    "action": _edit("README.md", _TAGLINE, _TAGLINE + "\nTest it with `make test`.\n")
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
