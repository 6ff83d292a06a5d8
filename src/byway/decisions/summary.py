"""The defence summary: what the person reads before confirming, on any screen, and what is kept."""

from byway.decisions import sensitivity
from byway.decisions.case import Case
from byway.decisions.dossier import Confirmation, Dossier
from byway.decisions.files.team_records import Content
from byway.decisions.matrix import Matrix
from byway.decisions.slugs import titled
from byway.documents.decision_files import FOLDER
from byway.documents.decision_records import REVISIT


def constraint_lines(dossier: Dossier) -> list[str]:
    implied = dossier.check.implied if dossier.check else []
    lines = []
    for name, constraint in dossier.constraints.items():
        added = (e.constraint for e in implied if e.dimension == name and e.outcome == "added")
        lines.append(f"{name} (weight {constraint.weight}): {'; '.join([constraint.text, *added])}")
    return lines + [f"{name} (irrelevant): {why}" for name, why in dossier.irrelevant.items()]


def score_lines(matrix: Matrix) -> list[str]:
    lines = []
    for row in matrix.ranking:
        marks = ", ".join(f"{name} {mark}" for name, mark in row.marks.items())
        out = ", disqualified" if row.disqualified_on else ""
        lines.append(f"{row.name}: {row.total} of {matrix.best_possible}{out} ({marks})")
    return lines


def falsification_lines(case: Case) -> list[str]:
    attack = case.dossier.attack_on(case.leader.name)
    if attack is None:
        return []
    report = attack.report
    counter, assumption = report.strongest_counter_argument, report.most_dangerous_assumption
    return [
        *(
            f"{name} {attack.scores[name]} "
            + (f"weakened to {each.new_score}" if each.new_score else "holds")
            + f". For: {each.evidence_for} Against: {each.evidence_against}"
            for name in attack.scores
            if (each := report.challenged_scores.get(name))
        ),
        f"The case for {attack.rival}: {counter.scenario} {counter.likelihood}",
        f"Most dangerous assumption: {assumption.assumption} If wrong: {assumption.if_wrong}",
        f"Missing candidates: {', '.join(report.missing_candidates.names) or 'none found'}",
    ]


def defence(case: Case) -> dict[str, list[str]]:
    dossier, matrix = case.dossier, case.dossier.matrix()
    argued = dossier.defence
    assert argued is not None
    composite = matrix.composite(dossier.defended)
    boundary = [f"Boundary: {composite.boundary}"] if composite else []
    level, reasons = case.confidence()
    heading = f"Recommendation [{dossier.mark}]" if dossier.mark else "Recommendation"
    return {
        heading: [f"{dossier.defended}: {argued.summary}", *boundary],
        "Why": [argued.why],
        "Why not the others": [f"{name}: {reason}" for name, reason in argued.why_not.items()],
        "Constraints": constraint_lines(dossier),
        "Scores": score_lines(matrix),
        "What would flip it": sensitivity.describe(matrix),
        "Falsification": falsification_lines(case),
        "Assumptions": argued.assumptions,
        "What it does not solve": [each.concern for each in argued.does_not_solve],
        "Revise it if": argued.revise_if,
        "Guidance": argued.guidance,
        "Files that it constrains": argued.files,
        "Deliberation so far": [
            f'{turn.move.kind}: "{turn.move.words}" {turn.move.response} {turn.effect}'
            for turn in dossier.turns
        ],
        f"Confidence: {level}": reasons,
    }


def for_team(case: Case, consent: Confirmation) -> Content:
    """The case as a team's record holds it. Scores and evidence stay in the working papers."""
    dossier, matrix = case.dossier, case.dossier.matrix()
    argued, chosen, overruled = dossier.defence, consent.chosen, consent.override_reason
    assert argued and dossier.profile
    composite = matrix.composite(chosen)
    rule = f"\n\nThe work is divided by this rule: {composite.boundary}" if composite else ""
    arguments = {dossier.defended: argued.why if overruled else "", **argued.why_not}
    scores = {row.name: f"Scored {row.total} of {matrix.best_possible}." for row in matrix.ranking}
    consequences = {
        "It assumes": argued.assumptions,
        "It does not solve": [
            " — ".join(filter(None, (each.concern, each.reason))) for each in argued.does_not_solve
        ],
        "When building it": [] if overruled else argued.guidance,
        "It takes as irrelevant": [f"{d.title()}: {why}" for d, why in dossier.irrelevant.items()],
        REVISIT: argued.revise_if,
    }
    papers = {
        case.paper("constraints"): "constraints",
        case.paper("evaluation"): "scores and evidence",
        "log.md": "log",
    }
    level, doubts = case.confidence()
    return Content(
        title=titled(dossier.problem, chosen),
        problem=dossier.statement,
        chosen=chosen,
        summary=overruled or argued.summary,
        why=("" if overruled else argued.why) + rule,
        override=overruled
        and f"{dossier.defended} had the best score, and the person chose {chosen} for the reason "
        f"above. What follows was written for {dossier.defended}.",
        drivers=[
            f"{name.title()}: {dossier.constraints[name].text}" for name in dossier.profile.binding
        ],
        options={
            name: f"{scores.get(name, 'Not scored.')} {arguments.get(name, '')}".strip()
            for name in (chosen, *scores)
        },
        consequences={title: entries for title, entries in consequences.items() if entries},
        files=argued.files,
        papers={f"{FOLDER}/{dossier.slug}/{name}": label for name, label in papers.items()},
        signature=f"Confirmed by {consent.actor}. Confidence: {level}. {' '.join(doubts)}",
    )
