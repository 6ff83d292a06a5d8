"""Watches the tool calls that reach Byway, and puts `--as user` to the person first."""

import os

from byway.hosts.events import CLAUDE, TOOL_RESULT_EVENTS, Event, Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

QUESTION = "The agent wants to act in Byway as you. Allow it only if this is your own decision."
_SANDBOX_HINT = (
    "The sandbox cannot write to Byway's store. If that stopped this command, use Byway's "
    "`respond` tool, or run it again with escalated permissions."
)
_OWN_TOOLS = ("mcp__byway__", "mcp__plugin_byway_byway__")
# In other modes Claude Code may settle the question without the person.
_MODES_THAT_ASK = ("default", "acceptEdits", "plan")
_LONGEST_PARSED = 20_000
_SCRIPT_RUNNERS = ("sh", "bash", "zsh", "dash", "fish", "eval", "pwsh", "powershell")
# What Codex's rule is sure to match: one command, with nothing for the shell to expand.
_PLAIN_CLAIM = r"""byway --as user(?: +(?:[\w./:=,@+-]+|'[^']*'|"[^"$`\\]*"))* *"""


def check(event: Event, environ: "Mapping[str, str]") -> Reply:
    if "byway" not in event.command.lower() and not event.tool_name.startswith(_OWN_TOOLS):
        return Reply()
    line = _as_posix(event.command) if event.tool_name == "PowerShell" else event.command
    claims = event.name == "PreToolUse" and claims_person(line)
    if event.host != CLAUDE:
        return _on_codex(event.command, environ) if claims else Reply()
    import contextlib

    from byway.hosts import calls

    with contextlib.suppress(OSError):
        if event.name == "PreToolUse":
            prompted = claims and event.text("permission_mode") in _MODES_THAT_ASK
            calls.announce(environ, event, prompted)
        elif event.name in TOOL_RESULT_EVENTS:
            calls.finish(environ, event)
    return Reply(ask=QUESTION if claims else "")


def _as_posix(line: str) -> str:
    """PowerShell's paths, continued lines and assignments, as a POSIX shell would write them."""
    import re

    line = re.sub(r"`\r?\n", " ", line.replace("\\", "/"))
    return re.sub(r"(?i)\$env:BYWAY_ACTOR\s*=\s*", "BYWAY_ACTOR=", line)


def _on_codex(command: str, environ: "Mapping[str, str]") -> Reply:
    """Codex ignores a hook's request to ask. Its own rule asks, so any other form is refused."""
    import re

    from byway.hosts.folders import CODEX_RULES, codex_folder

    refusal = "Only the person may act as the user in Byway. Ask them to run this themselves"
    if not os.path.isfile(os.path.join(codex_folder(environ), CODEX_RULES)):
        return Reply(deny=f"{refusal}.")
    if re.fullmatch(_PLAIN_CLAIM, command.strip()):
        return Reply(context=_SANDBOX_HINT, notice=QUESTION)
    plain = "one plain command that starts `byway --as user`, which Codex will put to them"
    return Reply(deny=f"{refusal}, or, if they have decided, use {plain}.")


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
