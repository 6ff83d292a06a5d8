"""A small knowledge base, and a well-formed answer to each step of deciding on a cache."""

import pytest

from byway.core.errors import InvalidInput
from byway.decisions import engine, knowledge_base
from byway.decisions.answers import DIMENSIONS

PROBLEM = "Cache eviction for the tile server"
SLUG = "cache-eviction-for-the-tile-server"
MARKS = {"LRU": (5, 4, 5, 4, 4, 5), "LFU": (4, 4, 3, 4, 3, 3), "FIFO": (3, 3, 4, 3, 3, 3)}
WEIGHTS = (3, 2, 2, 1, 1, 3)
CONTINUE = {"choice": "continue"}


def entry(name):
    return f"# {name} cache eviction\n\n## summary\nHow it works.\n\n## tradeoffs\nSome.\n"


def source(name):
    return f".kb/systems/caching/{name.lower()}.md"


def stock(desk, names=MARKS):
    for name in names:
        knowledge_base.add(desk, f"systems/caching/{name}", entry(name))


def constraints(weights=WEIGHTS, unknown=()):
    dimensions = {
        name: {"text": "unknown" if name in unknown else f"The {name} limit", "weight": weight}
        for name, weight in zip(DIMENSIONS, weights, strict=True)
    }
    return {"dimensions": dimensions, "binding": ["scale", "fit"]}


def score(mark, evidence="#tradeoffs"):
    downgrade = {"would_be_2_if": "Traffic grows tenfold."} if mark >= 4 else {}
    return {"score": mark, "evidence": evidence, "note": "As the entry says.", **downgrade}


def scores(marks=MARKS, evidence="#tradeoffs"):
    return {
        name: {d: score(mark, evidence) for d, mark in zip(DIMENSIONS, row, strict=True)}
        for name, row in marks.items()
    }


def falsification(marks=MARKS["LRU"], missing=(), **weakened):
    challenged = {
        name: {"evidence_for": "Measured.", "evidence_against": "One workload only."}
        | (
            {"verdict": "weakened", "new_score": weakened[name]}
            if name in weakened
            else {"verdict": "holds"}
        )
        for name, mark in zip(DIMENSIONS, marks, strict=True)
        if mark >= 4
    }
    return {
        "challenged_scores": challenged,
        "strongest_counter_argument": {
            "scenario": "Scans dominate.",
            "likelihood": "They are rare.",
        },
        "most_dangerous_assumption": {"assumption": "Reads cluster.", "if_wrong": "Hits collapse."},
        "missing_candidates": {"search_terms": "adaptive replacement", "names": list(missing)},
    }


def defence(others=("LFU", "FIFO"), **changes):
    reflection = ("weakest_constraint", "thinnest_evidence", "least_useful_candidate")
    return {
        "summary": "Evict the tile that was used longest ago.",
        "why": "It is simple, and recent tiles are asked for again.",
        "why_not": dict.fromkeys(others, "It fits the stack less well."),
        "assumptions": ["Users pan more than they jump."],
        "revise_if": ["The hit rate falls below 80%.", "Tiles vary in size."],
        "reflection": {
            **dict.fromkeys(reflection, "It will do."),
            "likeliest_revision": "Next year.",
        },
        "does_not_solve": [{"concern": "Warming the cache after a restart", "reason": "Rare."}],
        "files": ["src/cache.py"],
        **changes,
    }


def answers():
    """Every step that the sample meets, in order."""
    return {
        "constraints": constraints(),
        "constraint-check": {"checked": ["caching/CLAUDE.md"], "complete": list(DIMENSIONS)},
        "candidates": [{"name": name, "source": name.lower()} for name in MARKS],
        "scores": scores(),
        "falsification": falsification(),
        "defence": defence(),
    }


class Driver:
    """Takes the sample decision to any step."""

    def __init__(self, desk):
        self.desk = desk
        self.root = desk.project.root
        self.slug = SLUG

    def reach(self, step, relation=None, **replaced):
        case = engine.start(self.desk, PROBLEM, relation)
        prepared = {"scope": {"choice": "keep", "reason": "Separate."}, **answers(), **replaced}
        while (name := engine.step_name(case)) != step:
            case = engine.answer(self.desk, SLUG, {name: prepared[name]})
        return engine.need(case)

    def answer(self, step, data, **options):
        return engine.need(engine.answer(self.desk, self.slug, {step: data}, **options))

    def faults(self, step, data):
        with pytest.raises(InvalidInput) as caught:
            self.answer(step, data)
        return str(caught.value)

    @property
    def case(self):
        return engine.resume(self.desk, self.slug)

    def read(self, name):
        return (self.root / ".decisions" / self.slug / name).read_text("utf-8")


def record(slug, status, date="2026-01-10", body="", **fields):
    """An `adr.md` as another tool would write it."""
    extra = "".join(f"{key}: {value}\n" for key, value in fields.items())
    title = slug.replace("-", " ").title()
    header = f'problem: "{slug}"\ndate: "{date}"\nversion: 1\nstatus: "{status}"\n{extra}'
    return f"---\n{header}---\n\n# {title}\n\n## Problem\nAbout {title}.\n\n{body}"


def write_record(repo, slug, *arguments, **fields):
    repo.write(f".decisions/{slug}/adr.md", record(slug, *arguments, **fields))


def crowd_the_index(repo, accepted, deferred=0):
    rows = [f"| Old {n} | old-{n} | 2025-01-{n + 1:02} | Kept {n} | ann |" for n in range(accepted)]
    waiting = [f"| Later {n} | later-{n} | 2025-01-01 | Some day |" for n in range(deferred)]
    lines = [
        *("# Decisions", "> A note of ours.", "## Recently Accepted (last 5)"),
        *("| Problem | Slug | Accepted | Recommendation | Owner |", "|-|-|-|-|-|", *rows),
        *("## Deferred", "| Problem | Slug | Deferred | Resume When |", "|-|-|-|-|", *waiting),
    ]
    repo.write(".decisions/CLAUDE.md", "\n".join(lines) + "\n")
    return rows + waiting


def snapshot(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}
