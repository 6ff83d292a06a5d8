"""The order of the steps, and who may confirm, each with an attempt to get past it."""

import json

import pytest

from byway.core.actors import Actor
from byway.core.errors import ContentChanged, InvalidInput, NotPermitted, Refused
from byway.decisions import confirmation, engine
from tests.decisions import sample
from tests.decisions.sample import SLUG

ORDER = list(sample.answers())


def test_no_step_can_be_skipped_and_nothing_is_confirmed_early(driver):
    for position, step in enumerate(ORDER):
        driver.reach(step)
        for later in [*ORDER[position + 1 :], "deliberation"]:
            with pytest.raises(Refused, match=f"`{step}` comes first"):
                driver.answer(later, sample.answers().get(later, {}))
        with pytest.raises(Refused, match=f"`{step}` is still open"):
            confirmation.confirm(driver.desk, SLUG)
        assert not (driver.root / ".decisions" / SLUG / "adr.md").exists()


def test_amending_is_no_way_round_the_order(driver):
    driver.reach("constraint-check")
    with pytest.raises(Refused, match="has not been reached"):
        driver.answer("scores", sample.scores(), amend=True)
    driver.reach("defence")
    with pytest.raises(Refused, match="cannot be amended"):
        driver.answer("falsification", sample.falsification(), amend=True)


def test_cutting_a_step_out_of_the_dossier_file_reopens_it(driver):
    driver.reach("deliberation")
    file = driver.root / ".decisions" / SLUG / "session.json"
    file.write_text(json.dumps({**json.loads(file.read_bytes()), "attacks": []}))
    with pytest.raises(Refused, match="`falsification` is still open"):
        confirmation.confirm(driver.desk, SLUG)


def test_a_damaged_dossier_file_is_named(driver):
    driver.reach("constraints")
    (driver.root / ".decisions" / SLUG / "session.json").write_text("<<<<<<< HEAD")
    with pytest.raises(Refused, match=r"session\.json is damaged"):
        engine.resume(driver.desk, SLUG)


@pytest.mark.parametrize("role", [{}, {"is_orchestrator": True, "is_executor": True}])
def test_no_agent_can_confirm_or_override(driver, role):
    driver.reach("deliberation")
    agent = driver.desk.acting_as(Actor("planner", **role))
    for options in ({}, {"override": "LFU", "reason": "I like it."}):
        with pytest.raises(NotPermitted):
            confirmation.confirm(agent, SLUG, **options)
    assert not (driver.root / ".decisions" / SLUG / "adr.md").exists()


def test_an_override_needs_a_reason(driver):
    driver.reach("deliberation")
    with pytest.raises(InvalidInput, match="needs a reason"):
        confirmation.confirm(driver.desk, SLUG, override="LFU")


def test_a_confirmation_is_bound_to_what_was_shown(driver):
    shown = driver.reach("deliberation")
    driver.answer("defence", sample.defence(summary="Something else."), amend=True)
    with pytest.raises(ContentChanged):
        confirmation.confirm(driver.desk, SLUG, expect=shown.digest)


def test_evidence_is_checked_again_at_confirmation(driver):
    driver.reach("deliberation")
    (driver.root / sample.source("LFU")).unlink()
    with pytest.raises(Refused, match=r"LFU\.scale\.evidence: there is no readable file"):
        confirmation.confirm(driver.desk, SLUG)
