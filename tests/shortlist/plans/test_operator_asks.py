"""Operator asks are found in plans as people write them, and nothing else is."""

from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from byway.shortlist.plans import plan_files
from byway.shortlist.plans.operator_asks import find_asks


def titles(text):
    return [ask.text for ask in find_asks([("plan.md", dedent(text))])]


def step(kind, status=""):
    return f"### Step 4: Pair the scanner\n- **Type:** {kind}\n" + (
        status and f"- **Status:** {status}\n"
    )


@pytest.mark.parametrize(
    "kind",
    ["operator", "Wait", "`operator`", "operator + docs", "operator (split)", "code then operator",
     "code + operator", "operator/manual"],
)  # fmt: skip
def test_a_step_for_a_person_is_an_ask(kind):
    assert titles(step(kind)) == ["Step 4: Pair the scanner"]


@pytest.mark.parametrize(
    "kind",
    ["code", "code+ops", "conditional", "code (with an operator-driven run)", "operator|wait",
     "code | operator | wait", "<operator>", "code — the operator reviews it"],
)  # fmt: skip
def test_other_types_and_lists_of_types_are_not(kind):
    assert titles(step(kind)) == []


@pytest.mark.parametrize(
    ("status", "is_open"),
    [("DONE (2031-01-04)", False), ("✅ DONE", False), ("**Complete**", False), ("✅", False),
     ("SUPERSEDED by step 9", False), ("PASS", False), ("PENDING", True), ("NOT DONE", True),
     ("DEFERRED-TO-UAT", True), ("BLOCKED until step 3 is done", True),
     ("DONE, except on the tablet", True), ("DONE (script only; run pending)", True),
     ("DONE, nothing pending", False), ("DONE. Step 5 is pending", False)],
)  # fmt: skip
def test_a_status_decides(status, is_open):
    assert bool(titles(step("operator", status))) is is_open


@pytest.mark.parametrize(
    "fields",
    ["**Type:** operator", "-\xa0**Type:**\xa0wait",
     "* **Type**: operator", "- Type: operator",
     "**Issue:** #4 · **Type:** operator · **Status:** PENDING", "**Issue:** #4\n**Type:** wait"],
)  # fmt: skip
def test_fields_are_read_in_any_common_spelling(fields):
    assert titles(f"#### Step F.5-3b: Soak\n{fields}\n") == ["Step F.5-3b: Soak"]


@pytest.mark.parametrize(
    "heading",
    ["## Manual UAT\n### M1: Print", "### Manual Steps\n### Step M1: Print",
     "## Manual UAT\n### M1 — Print", "## Manual M2 — Print",
     "# Manual checks\n## Step M2.5.1 — Print", "## 9. Manual UAT\n#### M1. Print"],
)  # fmt: skip
def test_manual_items(heading):
    assert titles(f"{heading}\nLook at the label.\n") == [heading.rpartition("# ")[2]]


def test_the_heading_over_items_of_its_own_level_is_no_ask():
    text = "### Manual Steps\n(These follow the build.)\n### Step M1: Print\nLook.\n"
    assert titles(text) == ["Step M1: Print"]


def test_an_m_number_that_names_a_check_needs_no_block():
    assert titles("# Plan\n### M1: Printer check\nLook.\n") == ["M1: Printer check"]


def test_a_step_that_is_only_a_table_row_is_an_ask():
    text = "## Steps\n| # | Step | Type | Status |\n|-|-|-|-|\n| H.1 | Build | code | |\n"
    text += "| H.2 | Flash it | operator | |\n| H.3 | Soak | wait | DONE |\n"
    (ask,) = find_asks([("plan.md", text)])
    assert (ask.line, ask.text) == (5, "H.2: Flash it")
    assert titles(text + "### Step H.2: Flash\nHold reset.\n") == ["Step H.2: Flash"]


def test_a_cue_that_points_at_another_file_is_no_second_ask():
    files = [("plan.md", "## Manual UAT\n### M1: Print\n"), ("CLAUDE.md", "**Run M1 next.**\n")]
    assert [ask.file for ask in find_asks(files)] == ["plan.md"]


def test_milestones_and_steps_of_a_phase_m_are_not_manual_items():
    assert not titles("""
        ## Milestones
        ### M1: Data layer
        Tables and indexes.
        ### Step M2: Smoke gate
        - **Type:** code
    """)


@pytest.mark.parametrize(
    ("in_step", "in_item"),
    [("", "- **Source step:** Step Y2-run (from §7)"), ("- **Status:** DEFERRED-TO-UAT as M1", ""),
     ("- **Issue:** #7", "- **Issue:** #7")],
)  # fmt: skip
def test_a_step_restated_as_a_manual_item_is_one_ask(in_step, in_item):
    text = f"### Step Y2-run: Render\n- **Type:** operator\n{in_step}\n"
    text += f"## Manual UAT\n### M1: Look at it\n{in_item}\n"
    (ask,) = find_asks([("plan.md", text)])
    assert (ask.line, ask.text) == (5, "M1: Look at it")
    assert "Step Y2-run: Render" in ask.detail


@pytest.mark.parametrize(("kind", "left"), [("operator", []), ("code", ["M1: Look"])])
def test_an_item_ends_with_its_source_step_only_if_that_was_the_same_work(kind, left):
    text = step(kind, "DONE") + "## Manual UAT\n### M1: Look\n- **Source step:** Step 4\n"
    assert titles(text) == left


def test_phases_that_reuse_step_numbers_keep_their_own_asks():
    assert titles("""
        ## Phase A
        ### Step 1: Buy a printer
        - **Type:** operator
        ## Phase B
        ### Step 1: Load paper
        - **Type:** operator
        ## Manual UAT
        ### M1: Paper check
        - **Source step:** Step 1
    """) == ["Step 1: Buy a printer", "M1: Paper check"]


def test_one_step_in_two_files_is_one_ask():
    text = step("operator") + "- **Issue:** #9\n"
    assert len(find_asks([("plan.md", text), ("phase-plan.md", text + "More.\n")])) == 1


@pytest.mark.parametrize(
    "before",
    ["---\nstatus: complete\n---\n", "# Plan\n**Status:** ✅ COMPLETE\n", "## Phase 2 (done)\n",
     "## Completed\n", "| Step | Status |\n|---|---|\n| 4 — Pair | DONE |\n\n",
     "## Example step\n", "# Plan\n## Status\nComplete.\n## Steps\n"],
)  # fmt: skip
def test_what_surrounds_a_step_can_end_it(before):
    assert titles(before + step("operator")) == []


def test_an_open_step_in_a_finished_phase_stays_open():
    assert titles("## Phase 2 (done)\n" + step("operator", "PENDING"))
    assert titles("# Plan\n**Status:** SHIPPED, UAT pending\n" + step("operator"))


def test_fences_comments_and_inline_code_hold_no_asks():
    assert not titles(f"""\
## Writing steps
A step has `**Type:** operator` when someone must act, or says "please run it".
````markdown
{step("operator")}
Please run the drill.
````
<!--
{step("wait")}
-->
""")


def test_a_comment_in_a_fence_does_not_end_an_item():
    text = "## Manual UAT\n### M1: Print\n- **Commands:**\n  ```sh\n  # both\n  ```\nLast.\n"
    (ask,) = find_asks([("plan.md", text)])
    assert ask.detail.endswith("Last.")


def test_a_manual_checklist_gives_its_unticked_boxes():
    text = "## Manual UAT\n- [x] Print a label\n- [ ] Scan it back\n- [ ] ~~Fax it~~\n"
    assert titles(text) == ["Scan it back"]
    assert titles("## Manual UAT\nNone for this phase.\n") == []


@pytest.mark.parametrize(
    "sentence",
    ["Please run `make restore` on staging.", "When ready, please confirm the DNS change.",
     "Operator confirms the invoice total.", "The operator must rotate the signing key.",
     "When ready, the operator runs the importer.",
     "Run `bin/backfill` next.", "**Handoff:** operator runs the importer."],
)  # fmt: skip
def test_cue_phrases(sentence):
    (ask,) = find_asks([("plan.md", f"## Next\nThe code is in.\n{sentence}\n")])
    assert (ask.line, ask.text) == (3, sentence)


@pytest.mark.parametrize(
    "text",
    ["## Background\nOperator runs the importer by hand today.",
     "## Next\nIt stays off until the operator runs the importer.",
     "## Next\nOperator-confirmed naming.", "## Next\n- [x] Please run the drill.",
     "## Next\nPlease run the tests before committing.", "## Next\nWe will run it next week.",
     "### Step 1: Import\n- **Type:** code\n- **Done when:** Operator confirms it.",
     "### Step 1: Import\n- **Done when:**\n  - please run it twice",
     "### Step 1: Import\n- **Status:** DONE\n\nPlease run the importer.",
     "## Next\n| Risk | Plan |\n|---|---|\n| Drift | Operator runs the check |"],
)  # fmt: skip
def test_sentences_that_only_sound_like_cues(text):
    assert titles(text) == []


def test_a_cue_that_points_at_an_ask_is_no_second_ask():
    assert titles("## Manual UAT\n### M1: Print\nLook.\n## Next\nPlease run M1 next.\n") == [
        "M1: Print"
    ]


@pytest.mark.parametrize(
    ("path", "is_plan"),
    [("PLAN.md", True), ("docs/plans/billing.md", True), ("ROADMAP.md", True),
     ("docs/awaiting-uat/a.md", True), ("docs/archive-search-plan.md", True),
     ("docs/Archive/plan.md", False), ("plans/done/a.md", False), ("plan.archived.md", False),
     ("docs/plan-template.md", False), (".claude/skills/plan/SKILL.md", False),
     ("docs/runs/uat.md", False), ("archiver/plan.md", True), ("docs/phase-3.md", True),
     ("docs/explanation.md", False), ("plan.py", False), ("plan-init/SKILL.md", False)],
)  # fmt: skip
def test_which_files_are_plans(path, is_plan):
    assert plan_files.is_plan(path, "Text.") is is_plan


def test_a_rule_under_a_field_does_not_make_it_a_heading():
    text = "### Step 1: Flash\n**Type:** operator\n---\n### Step 2: Soak\n**Type:** wait\n\n"
    assert titles(text + "**Status:** DONE\n---\n") == ["Step 1: Flash"]
    assert titles("---\nstatus: done\n---\n" + text) == []


@pytest.mark.parametrize(
    ("text", "is_ask"),
    [("Flash it\n\n## Details\n- **Type:** operator", True), ("Please run the drill", True),
     ("Manual UAT: labels\n\n- [ ] Print\n- [ ] Scan", True),
     ("Manual UAT: labels\n\n- [x] Print", False), ("It freezes\n\n**Type:** bug", False),
     ("Flash it\n\n**Type:** operator\n**Status:** DONE", False),
     ("It freezes\n\n<!-- Please check for duplicates. -->", False)],
)  # fmt: skip
def test_an_issue_is_one_ask_at_most(text, is_ask):
    found = [(ask.anchor, ask.text) for ask in find_asks([], [("#7", text)])]
    assert found == [("#7", text.partition("\n")[0])] * is_ask


@pytest.mark.parametrize(("status", "left"), [("PENDING", ["plan.md:1"]), ("DONE", [])])
def test_the_plan_speaks_for_the_issue_that_tracks_its_step(status, left):
    plan = step("operator", status) + "- **Issue:** #7\n"
    asks = find_asks([("plan.md", plan)], [("#7", "Pair it\n\n**Type:** operator")])
    assert [ask.anchor for ask in asks] == left


PIECES = ["# ", "### Step 1", "## Manual UAT", "### M1: ", "- [ ] ", "**Type:** ", "operator",
          "**Source step:** 1", "|", "|-|-|", "type", "---", "```", "> ", "Please run it. ", "\n",
          "\n", "\n", "\x0c", "\u2028"]  # fmt: skip


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_gives_asks_on_lines_that_exist(text):
    lines = text.split("\n")
    assert all(lines[ask.line - 1].strip() for ask in find_asks([("plan.md", text)]))
