"""The closing quality checklist. Code answers what it can see; the defence supplies the rest."""

from collections.abc import Iterator

from byway.core.text import plural
from byway.decisions.answers import DIMENSIONS, GENERAL_KNOWLEDGE
from byway.decisions.case import Case
from byway.decisions.dossier import Dossier
from byway.decisions.files.decision_index import LINE_BUDGET, MasterIndex
from byway.documents import markdown
from byway.documents.decision_records import Decision
from byway.documents.tree import join

Item = tuple[str, str]


def thinnest_score(dossier: Dossier, name: str) -> str:
    """A candidate's score with no file behind it, else its most briefly argued one."""
    matrix = dossier.matrix()
    scores = [(d, dossier.scores[n][d]) for d in matrix.weights for n in matrix.owners(name, d)]
    dimension, score = min(
        scores, key=lambda pair: (pair[1].evidence != GENERAL_KNOWLEDGE, len(pair[1].note))
    )
    return f"{name} on {dimension} ({score.evidence})"


def answers(case: Case, record: Decision, index: MasterIndex, stubs: dict[str, bool]) -> list[Item]:
    """`stubs` holds each unsolved concern's slug, and whether this decision created it."""
    return [
        *_evaluation(case),
        *_falsification(case),
        *_deliberation(case),
        *_record(case, record, stubs),
        (
            "Master index budget",
            f"{index.length} lines against a budget of {LINE_BUDGET}; "
            f"{plural(index.archived, 'row')} moved to history.md.",
        ),
    ]


def _evaluation(case: Case) -> Iterator[Item]:
    dossier, leader = case.dossier, case.leader
    assert dossier.profile and dossier.defence
    ranking, reflection = dossier.matrix().ranking, dossier.defence.reflection
    unknown = f"Unknown: {', '.join(dossier.unknowns) or 'none'}."
    yield "Constraint completeness", f"{unknown} {reflection.weakest_constraint}"
    late = [name for name in dossier.profile.binding if name in _changed(dossier)]
    when = f"{', '.join(late)} changed during deliberation" if late else "all set before scoring"
    yield "Binding constraints", f"{', '.join(dossier.profile.binding)}; {when}."
    thinnest = thinnest_score(dossier, leader.name)
    yield "Weakest evidence", f"{thinnest}. {reflection.thinnest_evidence}"
    yield "Candidate coverage", f"{ranking[-1].name} came last. {reflection.least_useful_candidate}"
    reasons = (
        f"{row.name}: a 1 on {', '.join(row.disqualified_on)}."
        if row.disqualified_on
        else f"{row.name}: on total, by {leader.total - row.total}."
        for row in ranking[1:]
    )
    yield "Hard disqualifier audit", " ".join(reasons)


def _falsification(case: Case) -> Iterator[Item]:
    dossier, leader = case.dossier, case.leader
    attack = dossier.attack_on(leader.name)
    assert attack is not None
    report = attack.report
    yield (
        "Falsification complete",
        f"All four sections were given, with {plural(len(report.challenged_scores), 'score')} "
        f"challenged. Missing candidates: {', '.join(report.missing_candidates.names) or 'none'}.",
    )
    best = max(leader.marks, key=lambda name: leader.marks[name])
    score = dossier.scores[dossier.matrix().owners(leader.name, best)[0]][best]
    challenge = report.challenged_scores.get(best)
    outcome = f"{best} scored {leader.marks[best]}."
    if challenge:
        outcome += f" Would be a 2 if: {score.would_be_2_if} Against: {challenge.evidence_against}"
    yield "Score challenge outcome", outcome
    counter = report.strongest_counter_argument
    yield "Counter-argument", f"For {attack.rival}: {counter.scenario} {counter.likelihood}"
    yield (
        "Assumption risk",
        f"{report.most_dangerous_assumption.assumption} It was in the summary that was confirmed.",
    )


def _deliberation(case: Case) -> Iterator[Item]:
    dossier, consent = case.dossier, case.dossier.confirmation
    assert consent is not None
    first = dossier.turns[0].move.kind if dossier.turns else "confirmation"
    yield "Sequence", f"The summary came before the record. First response: {first}."
    changed = ", ".join(_changed(dossier))
    drift = f"{changed} changed, and {case.paper('constraints')} says so." if changed else "None."
    yield "Constraint drift", drift
    reason = consent.override_reason
    yield "Override", f"{consent.chosen} was chosen: {reason}" if reason else "No override."


def _record(case: Case, record: Decision, stubs: dict[str, bool]) -> Iterator[Item]:
    defence = case.dossier.defence
    assert defence is not None
    links = markdown.parse("\n".join(record.outline.lines)).spans("link")
    targets = (markdown.local_target(link.text) or "" for link in links)
    paths = [join(record.path.rpartition("/")[0], t) or t for t in targets if "/.kb/" in t]
    dead = sorted({path for path in paths if not case.tree.exists(path)})
    state = f"Broken: {', '.join(dead)}." if dead else "None is broken."
    yield "Link integrity", f"{plural(len(paths), 'link')} to the knowledge base. {state}"
    boundary = "Nothing was listed as unsolved."
    if stubs:
        slug, created = next(iter(stubs.items()))
        fate = "is now deferred as" if created else "already has a record:"
        boundary = f'"{defence.does_not_solve[0].concern}" {fate} {slug}.'
    yield "Scope boundary", boundary
    yield "Revision triggers", defence.reflection.likeliest_revision


def _changed(dossier: Dossier) -> list[str]:
    moves = [turn.move for turn in dossier.turns]
    return [
        d for d in DIMENSIONS if any(d == move.dimension or d in move.weights for move in moves)
    ]
