"""Tally, a bill splitter whose instructions have fallen behind its code."""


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
