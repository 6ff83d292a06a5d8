import itertools

from hypothesis import example, given
from hypothesis import strategies as st

from byway.core import items, priority
from byway.core.clock import HOUR, parse_time
from byway.inbox.filing import prepare
from byway.store.query import Query
from tests.support.hook_driver import Agent

NOW = 2_000_000_000.0
ITEM = st.tuples(
    st.sampled_from([0, 0.5, 0.52, 0.6, 0.7]) | st.floats(0, 1),
    st.sampled_from([-3, 0, 1, 24, 25, 70]) | st.floats(0, 30),
    st.sampled_from(["P1", "P1", "P2"]),
    st.sampled_from(["pending", "pending", "deferred"]),
    st.sampled_from(["feature", "next-step"]),
)


class Discard(Exception):
    pass


def fill(desk, specs):
    records = []
    for confidence, hours, level, status, kind in specs:
        body = {"title": "A title", "description": "A description", "type": kind}
        body |= {"impact": {"confidence": confidence}, "effort": {}, "metadata": {}}
        body |= {"action": {"file_path": f"src/{kind}.py"}, "context": {}}
        record = prepare.complete(desk, body, items.new_id(), NOW - hours * HOUR)
        records.append(record | {"priority": level, "status": status})
        desk.store.save(records[-1])
    return records


def full_sort(records):
    def worth(record):
        created = parse_time(record["created_at"])
        score = priority.base(record) * priority.urgency(NOW - created)
        return score, created, record["suggestion_id"]

    return sorted(sorted(records, key=worth, reverse=True), key=lambda record: record["priority"])


@given(st.lists(ITEM, min_size=5, max_size=40), st.integers(0, 6), st.integers(0, 3))
@example([(0.7, 70, "P1", "pending", "feature")] * 4 + [(0.5, 0, "P1", "pending", "feature")], 2, 0)
def test_top_k_equals_a_full_sort(desk, specs, limit, offset):
    filters = [{}, {"types": ("feature",)}, {"files": ("src/feature.py",)}]
    try:
        with desk.transaction():
            ranked = full_sort(fill(desk, specs))
            for statuses, extra in itertools.product(
                [("pending",), ("pending", "deferred")], filters
            ):
                query = Query(statuses, limit=limit, offset=offset, **extra)
                expected = [r for r in ranked if r["status"] in statuses]
                expected = [r for r in expected if not extra or r["type"] == "feature"]
                assert desk.store.count(query) == len(expected)
                assert desk.store.search(query, NOW) == expected[offset:][: limit or None]
            raise Discard
    except Discard:
        pass


def test_filters(cli):
    cli.add("Guard the login", by="Sec", type="security", context={"related_files": ["a/b.py:3"]})
    cli.add("Tidy 100% of it", by="dev", type="cleanup", action={"file_path": "ab.py"})

    def titles(*flags):
        return [record["title"][:4] for record in cli("list", "--json", *flags).json]

    assert titles("--type", "Security,cleanup") == ["Guar", "Tidy"]
    assert (
        titles("--agent", "sec") == titles("--file", "a") == titles("--file", "a/b.py") == ["Guar"]
    )
    assert (
        titles("--priority", "p3") == titles("--search", "0%") == titles("--offset", 1) == ["Tidy"]
    )
    assert titles("--status", "rejected") == titles("--search", "_") == []
    assert "status:" in cli("list", "--status", "nope", expect=2).stderr
    assert "limit:" in cli("list", "--limit", "-1", expect=2).stderr


def test_any_unique_prefix_finds_an_item(cli):
    identifier = cli.add("The first one")["suggestion_id"]
    cli.add("The second one")
    for typed in (identifier[:12], identifier[4:12], identifier.upper()):
        assert cli.show(typed)["suggestion_id"] == identifier
    assert "More than one" in cli("show", "sug-", expect=2).stderr
    assert "No item" in cli("show", "sug-%", expect=1).stderr


def test_blocking_items_lead_then_each_level_with_a_working_agents_question_first(cli):
    def ask(session):
        agent = Agent(cli, session)
        agent.ask(f"Asked by {session}")
        return agent

    easy = {"impact": {"confidence": 1}, "effort": {"complexity": "trivial"}}
    working = ask("working")
    ask("ended").event("SessionEnd")
    cli.add("Quick win", type="quick-win", **easy)
    cli.add("Leaked key", type="security", impact={"confidence": 0.8})
    cli.add("Hard injection", type="security", effort={"complexity": "very-complex"})
    cli.add("Good feature", type="feature", impact={"confidence": 0.9})

    def listed():
        return [f"{r['priority']} {r['title']}" for r in cli("list", "--json").json]

    top, rest = ["P0 Leaked key", "P0 Quick win"], ["P1 Good feature", "P1 Asked by ended"]
    assert listed() == [*top, "P1 Asked by working", *rest, "P1 Hard injection"]
    working.event("SessionEnd")
    assert listed() == [*top, *rest, "P1 Asked by working", "P1 Hard injection"]


def test_a_reviewer_may_put_a_security_item_below_p1(cli):
    identifier = cli.add("A minor header", type="security")["suggestion_id"]
    cli("modify", identifier, "--priority", "P3")
    assert [record["priority"] for record in cli("list", "--json").json] == ["P3"]
