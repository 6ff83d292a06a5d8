"""A project with earlier decisions and research, and the answers for one more decision."""

from byway.decisions import knowledge_base
from byway.decisions.answers import DIMENSIONS
from tests.decisions import sample

PROBLEM = "Filtered vector search index"
SLUG = "filtered-vector-search-index"
MARKS = {"ACORN": (5, 4, 4, 4, 4, 5), "SIEVE": (4, 3, 3, 4, 3, 3), "Compass": (3, 3, 3, 4, 3, 3)}


def stock(desk, repo):
    for name in MARKS:
        text = sample.entry(name).replace("cache eviction", "filtered vector search")
        knowledge_base.add(desk, f"algorithms/vector-indexing/{name}", text)
    sample.write_record(repo, "vector-index-storage", "confirmed")
    sample.write_record(repo, "connection-pooling", "accepted")
    sample.write_record(repo, "group-commit", "deferred")
    sample.write_record(repo, "sharding", "closed")
    sample.crowd_the_index(repo, accepted=7, deferred=80)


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
