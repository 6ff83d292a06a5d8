"""Watches the tool calls that reach Byway, and puts `--as user` to the person first."""

import os

from byway.hosts.events import TOOL_RESULT_EVENTS, Event, Reply

_LONGEST_PARSED = 20_000
_SCRIPT_RUNNERS = ("sh", "bash", "zsh", "dash", "fish", "eval", "pwsh", "powershell")


def check(event: Event) -> Reply:
    if "byway" not in event.command.lower() and not event.tool_name.startswith(event.byway_tools):
        return Reply()
    is_powershell = event.tool_name == "PowerShell"
    readings = [] if is_powershell else [event.command]
    if is_powershell or os.name == "nt":  # There, most hosts do not say which shell it is.
        readings.append(_as_posix(event.command))
    reply = event.guard(event.name == "PreToolUse" and any(map(claims_person, readings)))
    if event.announces_calls and not reply.deny:
        _announce(event, prompted=bool(reply.ask) and event.question_reaches_person)
    return reply


def _announce(event: Event, prompted: bool) -> None:
    import contextlib

    from byway.hosts import calls

    with contextlib.suppress(OSError):
        if event.name == "PreToolUse":
            calls.announce(event, prompted)
        elif event.name in TOOL_RESULT_EVENTS:
            calls.finish(event)


def _as_posix(line: str) -> str:
    """PowerShell's paths, continued lines and assignments, as a POSIX shell would write them."""
    import re

    line = re.sub(r"`\r?\n", " ", line.replace("\\", "/"))
    return re.sub(r"(?i)\$env:BYWAY_ACTOR\s*=\s*", "BYWAY_ACTOR=", line)


def claims_person(line: str) -> bool:
    """Whether a shell line names the user as Byway's actor. This catches slips, not malice."""
    if "--as" not in line and "BYWAY_ACTOR" not in line:
        return False
    if len(line) > _LONGEST_PARSED:
        import re

        return bool(re.search(r"(?i)(--as[ =]+|BYWAY_ACTOR=)['\"]?(user\b|\$)", line))
    from byway.hooks.shell import simple_commands

    return any(map(_claims, simple_commands(line)))


def _claims(words: list[str]) -> bool:
    programs = [os.path.basename(word).lower().removesuffix(".exe") for word in words]
    names = [word.partition("=")[2] for word in words if word.startswith("BYWAY_ACTOR=")]
    if "byway" in programs:
        names += [word.partition("=")[2] for word in words if word.startswith("--as=")]
        # A backtick ends the command, so a name that is missing was about to be computed.
        following = zip(words, [*words[1:], "$"], strict=True)
        names += [name for word, name in following if word == "--as"]
    # A name in a variable could be anyone's, but filing must never be held up on a guess.
    may_decide = "add" not in words and "ask" not in words
    if any(name.strip().lower() == "user" or ("$" in name and may_decide) for name in names):
        return True
    runs_script = any(program in _SCRIPT_RUNNERS for program in programs)
    nested = (word for word in words if " " in word and (runs_script or "$(" in word))
    return any(map(claims_person, nested))
