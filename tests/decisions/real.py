"""Answers for a decision on the real knowledge base of the public jlsm sample."""

from byway.decisions.answers import DIMENSIONS
from tests.decisions import sample

PROBLEM = "Filtered vector search index"
SLUG = "filtered-vector-search-index"
MARKS = {"ACORN": (5, 4, 4, 4, 4, 5), "SIEVE": (4, 3, 3, 4, 3, 3), "Compass": (3, 3, 3, 4, 3, 3)}


def answers(marks=MARKS):
    others = [name for name in marks if name != "ACORN"]
    return {
        "scope": {"choice": "keep", "reason": "Storage and encryption are settled."},
        "constraints": sample.constraints(),
        "constraint-check": {
            "checked": ["vector-indexing/CLAUDE.md"],
            "complete": list(DIMENSIONS),
        },
        "candidates": [
            {"name": name, "source": f"vector-indexing/{name.lower()}"} for name in marks
        ],
        "scores": sample.scores(marks),
        "falsification": sample.falsification(marks["ACORN"]),
        "defence": sample.defence(
            others,
            summary="Widen the graph so that any filter leaves it connected.",
            does_not_solve=[{"concern": "Range filters over many attributes"}],
        ),
    }
