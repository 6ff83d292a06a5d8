import json

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from byway.core.drafts import read_draft
from byway.core.vocabulary import CATEGORIES

PLAIN = {"title": "Café menu is slow", "description": "It is parsed on every request."}
FULL = {
    **PLAIN,
    "type": "performance",
    "action": {"type": "edit-file", "file_path": "menu.py", "estimated_duration_minutes": 5},
    "context": {"trigger": "pattern-match", "related_files": ["menu.py"], "prerequisites": []},
    "impact": {"areas_affected": ["performance"], "files_affected": 1, "confidence": 0.85},
    "effort": {"complexity": "simple", "time_estimate": "minutes", "agents_recommended": ["dev"]},
    "rationale": {"why": "Speed", "alternatives": [{"description": "A cache", "pros": ["Easy"]}]},
    "display": {"color": "teal"},
}


def add(cli, value, expect=0):
    text = value if isinstance(value, str | bytes) else json.dumps(value)
    return cli("add", "-", "--json", input=text, expect=expect)


def test_a_title_and_a_description_are_enough(cli):
    filed = add(cli, PLAIN).json
    assert (filed["outcome"], filed["status"], filed["similar"]) == ("created", "pending", [])
    assert filed["score"] == pytest.approx(0.55, abs=1e-3)
    assert filed["metadata"]["agent"] == "user"


def test_records_match_the_generated_schema(cli):
    jsonschema.validate(FULL, cli("schema", "--draft").json)
    record = cli.show(add(cli, FULL).json["suggestion_id"])
    jsonschema.validate(record, cli("schema").json)
    assert {name: record[name] for name in FULL} == FULL
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({**record, "priority": "P9"}, cli("schema").json)


def test_all_fifteen_categories(cli):
    filed = add(cli, [{**PLAIN, "title": f"About {c}", "type": c} for c in CATEGORIES]).json
    assert len({record["type"] for record in filed}) == 15


def test_sloppy_input_is_forgiven_and_unknown_fields_are_kept(cli, repo):
    sloppy = {
        **PLAIN,
        "type": "Quick_Win",
        "ticket": {"id": 7},
        "rationale": "It adds up.",
        "impact": '{"confidence": "0.9", "risk_level": "LOW", "mine": 1}',
        "effort": {"complexity": "VERY_COMPLEX", "time_estimate": None},
        "context": {"related_files": str(repo.root / "src" / "a.py")},
        "action": {"type": "file_edit", "file_path": "./b.py", "reversible": "true"},
    }
    filed = add(cli, sloppy).json
    assert (filed["type"], filed["ticket"]) == ("quick-win", {"id": 7})
    assert filed["impact"] == {"confidence": 0.9, "risk_level": "low", "mine": 1}
    assert filed["effort"] == {"complexity": "very-complex"}
    assert filed["context"]["related_files"] == ["src/a.py"]
    assert filed["action"] == {"type": "edit-file", "file_path": "b.py", "reversible": True}


def test_every_fault_is_named_and_a_batch_is_all_or_nothing(cli):
    bad = {"title": "x", "impact": {"confidence": 7}, "expires_at": "soon", "type": "bug"}
    result = add(cli, [PLAIN, bad, {**PLAIN, "action": {"type": "run-command"}}], expect=2)
    for field in ("title", "description", "impact.confidence", "expires_at", "type"):
        assert f"[1].{field}:" in result.stderr
    assert "[2].action.command:" in result.stderr
    assert (result.stdout, cli("list", "--json").json) == ("", [])


def test_an_author_cannot_supply_a_decision(cli):
    claims = {"status": "accepted", "priority": "P0", "suggestion_id": "sug-mine"}
    filed = cli.add(**claims, user_response={"answer": "yes"}, metadata={"agent": "User"})
    assert (filed["status"], filed["priority"]) == ("pending", "P2")
    assert filed["suggestion_id"] != "sug-mine"
    assert "user_response" not in filed
    assert filed["metadata"]["agent"] == "developer"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_json_lines_as_people_save_them(cli, encoding):
    lines = [json.dumps({**PLAIN, "title": f"Café {n}"}, ensure_ascii=False) for n in "AB"]
    filed = add(cli, ("\r\n\r\n".join(lines) + "\r\n").encode(encoding)).json
    assert [record["title"] for record in filed] == ["Café A", "Café B"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "nothing to file"),
        ('{"title": "Cut off', "line 1"),
        ("[" * 100_000, "nested"),
        (json.dumps({**PLAIN, "x": json.loads("[" * 40 + "]" * 40)}), "nested"),
        (json.dumps({**PLAIN, "x": "y" * 2_000_001}), "limit"),
        (json.dumps({**PLAIN, "impact": {"confidence": float("nan")}}), "impact.confidence"),
        ("7", "must be an object"),
    ],
    ids=range(7),
)
def test_bad_input_is_refused_with_a_reason(cli, text, complaint):
    assert complaint in add(cli, text, expect=2).stderr


def test_input_past_the_size_limit_is_refused(cli):
    assert "64 MB" in add(cli, b" " * (64 * 2**20 + 1), expect=2).stderr


def test_half_an_emoji_and_a_nul_are_stored(cli):
    filed = add(cli, {**PLAIN, "title": "Cut \ud83d off\0", "snooze_key": "a\0b"}).json
    assert cli.show(filed["suggestion_id"])["title"] == "Cut \ufffd off\0"


_FIELDS = st.sampled_from([*FULL, *FULL["impact"], "edits", "old", "file_path", "expires_at"])
_VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_FIELDS, inner, max_size=4),
)


@given(st.dictionaries(_FIELDS, _VALUES, max_size=4))
def test_any_json_gives_faults_or_a_draft_that_reads_the_same_again(fields):
    body, faults = read_draft(PLAIN | fields)
    assert faults or read_draft(body) == (body, [])


def test_past_the_limit_p3_items_are_deferred_and_others_are_not(cli, repo):
    repo.write("byway.toml", "[queue]\nmax_pending = 2\n")
    statuses = [cli.add(f"Minor {name}", type="learning")["status"] for name in "ABC"]
    assert statuses == ["pending", "pending", "deferred"]
    assert cli.add("Major one", type="security")["status"] == "pending"


def test_a_stable_key_updates_its_item_until_it_is_accepted(cli):
    first = cli.add("Three slow tests", snooze_key="slow")
    second = cli.add("Four slow tests", snooze_key="slow")
    assert (second["suggestion_id"], second["title"]) == (first["suggestion_id"], "Four slow tests")
    cli("accept", first["suggestion_id"])
    assert cli.add("Nine slow tests", snooze_key="slow")["title"] == "Four slow tests"


def test_a_short_or_long_question_can_be_asked(cli):
    assert cli("ask", "Why", "--json").json["action"]["question"] == "Why"
    long = "Which one? " * 200
    assert cli("ask", long, "--assume", "Any", "--json").json["action"]["question"] == long.strip()


def test_a_broken_settings_file_never_stops_filing(cli, repo):
    repo.write("byway.toml", "[priority\n")
    result = add(cli, PLAIN)
    assert result.json["outcome"] == "created"
    assert "byway.toml is not valid TOML" in result.stderr


def test_depth_is_limited_inside_a_section_sent_as_text(cli):
    context = '{"a":' + "[" * 900 + "]" * 900 + "}"
    draft = {"title": "A deep one", "description": "It goes far down.", "context": context}
    assert "context" in cli("add", "-", input=json.dumps(draft), expect=2).stderr


def test_a_rerun_brings_its_expiry_and_own_fields_but_leaves_a_reviewers_level(cli):
    name = cli.add(snooze_key="k", ticket=1)["suggestion_id"]
    cli("modify", name, "--priority", "P0")
    expiry = "2999-01-01T00:00:00Z"
    again = cli.add(snooze_key="k", ticket=2, expires_at=expiry, impact={"confidence": 0.1})
    assert (again["ticket"], again["expires_at"], again["priority"]) == (2, expiry, "P0")
