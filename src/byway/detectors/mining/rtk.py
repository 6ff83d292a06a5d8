"""rtk's findings, where rtk is installed."""

import shutil
from collections.abc import Iterator

from byway.core.text import plural
from byway.detectors.finding import Finding
from byway.detectors.mining import guidance
from byway.detectors.mining.evidence import CHARACTERS_PER_TOKEN, Tally
from byway.detectors.mining.known import Known
from byway.detectors.mining.naming import code
from byway.detectors.observations import NotRun, Observations
from byway.project.options.mining import MAX_CARDS, MIN_SESSIONS, RTK
from byway.transcripts.rtk import Rtk

_ADOPTED = 0.9


def detect(seen: Observations) -> Iterator[Finding]:
    settings, environ = seen.project.settings, seen.project.environ
    program = shutil.which("rtk", path=environ.get("PATH")) if settings.get(RTK) else None
    if program is None:
        raise NotRun  # most people have no rtk, and need not hear so at every scan
    rtk = Rtk(program, seen.root, environ)
    yield from _missed_savings(seen, rtk)
    yield from list(_corrections(seen, rtk))[: settings.get(MAX_CARDS)]


def _missed_savings(seen: Observations, rtk: Rtk) -> Iterator[Finding]:
    found = rtk.discover()
    commands, through_rtk = rtk.adoption()
    missed = [
        it
        for it in found.supported
        if it.rtk_status.lower() == "existing"
        and it.estimated_savings_tokens > 0
        and it.count >= seen.project.settings.get(MIN_SESSIONS)
        and not seen.load(Known).line_with(it.rtk_equivalent or "rtk")
    ]
    # With its hook in place, rtk still counts the commands that it rewrote as missed.
    if not missed or (commands and through_rtk >= _ADOPTED * commands):
        return
    total, count = sum(it.estimated_savings_tokens for it in missed), sum(it.count for it in missed)
    line = f"- Run these through rtk: {', '.join(code(it.rtk_equivalent) for it in missed[:6])}."
    evidence = [
        f"{code(it.command)} and its family: {plural(it.count, 'run')}, "
        f"about {it.estimated_savings_tokens:,} tokens"
        for it in missed
    ]
    if commands:
        evidence.append(
            f"rtk session: {through_rtk} of the last {commands} commands went through rtk."
        )
    yield Finding(
        kind="RTK_MISSED",
        subject="discover",
        title=f"rtk could shorten the output of {plural(count, 'command')}",
        message=f"`rtk discover` found {plural(count, 'command')} in "
        f"{plural(found.sessions_scanned, 'session')} that ran without rtk. Its own hook "
        "(`rtk init`) covers them all; accepting adds a line of context instead.",
        evidence=evidence,
        related_files=[guidance.path(seen, Tally())],
        action=guidance.add_line(seen, Tally(), line, guidance.COMMANDS),
        saving={
            "amount": total,
            "unit": "tokens",
            "arithmetic": f"rtk's own estimate for {count:,} commands in {found.since_days} days",
        },
        cost=len(line) // CHARACTERS_PER_TOKEN * found.sessions_scanned,
        category="optimization",
        private=True,
    )


def _corrections(seen: Observations, rtk: Rtk) -> Iterator[Finding]:
    lessons = rtk.learn()
    for rule in sorted(lessons.rules, key=lambda rule: -rule.occurrences):
        if len(rule.wrong + rule.right) > 300 or seen.load(Known).file_with(rule.wrong, rule.right):
            continue
        yield Finding(
            kind="RTK_CORRECTION",
            subject=rule.wrong,
            title=f"Use {code(rule.right)}, not {code(rule.wrong)}",
            message=f"`rtk learn` saw {code(rule.wrong)} fail ({rule.error_type or 'error'}) and "
            f"{code(rule.right)} work {plural(rule.occurrences, 'time')} in the "
            f"{plural(lessons.sessions_scanned, 'session')} that it read.",
            related_files=[guidance.path(seen, Tally())],
            action=guidance.add_line(
                seen,
                Tally(),
                f"- Use {code(rule.right)}, not {code(rule.wrong)}.",
                guidance.COMMANDS,
            ),
            category="learning",
            confidence=0.5 if rule.occurrences > 2 else 0.3,
            private=True,
        )
