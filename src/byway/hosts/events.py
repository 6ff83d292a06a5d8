"""What a host sends to a hook, and what the hook may send back. Loaded on every tool call."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

ERROR_FILE = "hook-error.txt"  # In a project's local folder: the hook's latest fault.
HOOK_TOOL = "hook"  # The MCP tool that stands in for `byway-hook`. No model is told of it.
TOOL_RESULT_EVENTS = ("PostToolUse", "PostToolUseFailure", "PostToolBatch")
STOP_EVENTS = ("Stop", "SubagentStop")
CONTEXT_EVENTS = (
    "SessionStart",
    "SubagentStart",
    "UserPromptSubmit",
    "PreToolUse",
    *TOOL_RESULT_EVENTS,
)
CONTEXT_LIMIT = 9000  # From 10,000 characters or bytes, hosts swap the text for a file's path.
SMALL_WINDOW, LARGE_WINDOW = 200_000, 1_000_000  # the usual sizes of a context, in tokens
QUESTION = "The agent wants to act in Byway as you. Allow it only if this is your own decision."
TOOL_NAMES = ("add", "ask", "list", "get", "respond")  # on Byway's MCP server
# What a host's rule is sure to match: one command, with nothing for the shell to expand.
_PLAIN_CLAIM = r"""byway --as user(?: +(?:[\w./:=,@+-]+|'[^']*'|"[^"$`\\]*"))* *"""
_PATCH_HEADERS = ("*** Update File: ", "*** Add File: ", "*** Delete File: ")


class Reply:
    """What a hook has to say, whichever the host.

    `context` is for the model and `notice` for the person. `deny` refuses a tool call and `ask`
    puts it to the person. `summary_brief` steers a compaction. `wake` starts a turn in an idle
    session, once the file named by `watch` has changed.
    """

    def __init__(
        self,
        context: str = "",
        notice: str = "",
        *,
        deny: str = "",
        ask: str = "",
        watch: str = "",
    ) -> None:
        self.context = context
        self.notice = notice
        self.deny = deny
        self.ask = ask
        self.watch = watch
        self.summary_brief = self.wake = ""

    def add(self, other: "Reply") -> None:
        for field, text in vars(other).items():
            if text:
                earlier = getattr(self, field)
                setattr(self, field, f"{earlier}\n{text}" if earlier else text)


class Event:
    """One payload, in the form that most hosts share. As it stands, it is from an unknown host.

    A host's subclass puts its own event and tool names into these, and says what it can do.
    A field that is missing or of the wrong type reads as empty.
    """

    host = ""
    shell_tools: tuple[str, ...] = ("Bash", "PowerShell")
    byway_tools: tuple[str, ...] = ("mcp__byway__",)  # how the names of Byway's tools begin
    compact_command = "/compact"
    fresh_session_command = ""
    announces_calls = False  # whether the hook must tell Byway who makes a call
    names_its_calls = False  # whether the server is told a call's id, and a command its session
    question_reaches_person = False  # whether `ask` is put to the person, whatever the mode
    # A message counts as delivered once it is in a reply, so it is taken only where these hold.
    shows_context = shows_notice = True
    can_wake = takes_summary_brief = False
    attended = True  # whether a person is watching
    process = 0  # the host's, if it says
    project_folder = ""  # where the session began, if it says
    compaction_window = 0  # the size at which the host is set to compact, if it says
    stated_fill = (0, 0)  # the tokens in use and the size of the window, if it says
    running_subagents: "list[object] | None" = None  # at a stop, if it says
    fill_markers: tuple[bytes, ...] = ()  # each row that `fill_in` can use holds one

    def __init__(self, raw: "dict[str, Any]", environ: "Mapping[str, str]") -> None:
        self.raw = raw
        self.environ = environ
        self.if_unheard: list[Callable[[], None]] = []  # run if the host gives up on the reply
        self.name = self.text("hook_event_name")
        self.session_id = self.text("session_id")
        self.subagent_id = self.text("agent_id")
        self.subagent_type = self.text("agent_type")
        self.turn_id = self.text("turn_id")
        self.cwd = self.text("cwd")
        self.transcript_path = self.text("transcript_path")
        self.source = self.text("source")
        self.tool_name = self.text("tool_name")
        self.tool_use_id = self.text("tool_use_id")
        tool_input = raw.get("tool_input")
        self.tool_input: dict[str, Any] = tool_input if isinstance(tool_input, dict) else {}
        command = self.tool_input.get("command") if self.tool_name in self.shell_tools else ""
        self.command = command if isinstance(command, str) else ""

    def text(self, field: str) -> str:
        value = self.raw.get(field)
        return value if isinstance(value, str) else ""

    def opened_files(self) -> list[str]:
        """The files that a tool other than the shell reads or edits."""
        return self.files_in("file_path") or self.files_in("notebook_path")

    def files_in(self, argument: str) -> list[str]:
        path = self.tool_input.get(argument)
        return [path] if path and isinstance(path, str) else []

    def search(self) -> tuple[str, str] | None:
        """What a tool other than the shell looks for, and where."""
        return None

    def search_in(self, folder_argument: str, grep: str, glob: str) -> tuple[str, str] | None:
        """For a host with a tool that searches text and one that matches names."""
        if self.tool_name not in (grep, glob):
            return None
        pattern = str(self.tool_input.get("pattern") or "")
        if self.tool_name == glob:
            pattern = pattern.rpartition("/")[2].partition(".")[0].strip("*")
        return pattern, "".join(self.files_in(folder_argument))

    def fill_in(self, row: "dict[str, Any]") -> tuple[int, int] | None:
        """The tokens in use and the window's size (0 if unknown), if this row of the log tells."""
        return None

    def model_in(self, row: "dict[str, Any]") -> tuple[str, int]:
        """The model behind a row that `fill_in` used, and its usual window (0 if unknown)."""
        return self.host, 0

    def guard(self, claims_person: bool) -> Reply:
        """Answer for a tool call that reaches Byway, which may be about to act as the person."""
        return Reply(ask=QUESTION if claims_person else "")

    def guard_by_rule(self, claims_person: bool, has_rule: bool, title: str) -> Reply:
        """For a host in which only a rule can ask. A claim that the rule might miss is refused."""
        if claims_person:
            import re

            refusal = (
                "Only the person may act as the user in Byway. Ask them to run this themselves"
            )
            if not has_rule:
                return Reply(deny=f"{refusal}.")
            if not re.fullmatch(_PLAIN_CLAIM, self.command.strip()):
                plain = "one plain command that starts `byway --as user`"
                other_way = f"if they have decided, use {plain}, which {title} will put to them"
                return Reply(deny=f"{refusal}, or, {other_way}.")
        return Reply(notice=QUESTION if claims_person else "")

    def render(self, reply: Reply) -> str:
        """The hook's standard output."""
        if not (output := self.output(reply)):
            return ""
        import json

        return json.dumps(output)

    def output(self, reply: Reply) -> "dict[str, Any]":
        specific: dict[str, Any] = {}
        if reply.context and self.name in (*CONTEXT_EVENTS, *STOP_EVENTS):
            specific["additionalContext"] = reply.context[:CONTEXT_LIMIT]
        if self.name == "PreToolUse" and (reply.deny or reply.ask):
            specific["permissionDecision"] = "deny" if reply.deny else "ask"
            specific["permissionDecisionReason"] = reply.deny or reply.ask
        if reply.watch:
            specific["watchPaths"] = [reply.watch]
        output: dict[str, Any] = {"systemMessage": reply.notice} if reply.notice else {}
        if specific:
            output["hookSpecificOutput"] = {"hookEventName": self.name, **specific}
        return output


def is_plain(raw: "dict[str, Any]") -> bool:
    """False for a payload with the fields that hosts add when they imitate another's hooks."""
    return "session_id" in raw and "timestamp" not in raw and "conversation_id" not in raw


def patched_files(patch: str) -> list[str]:
    """The files in a call of `apply_patch`, which several hosts give to OpenAI's models."""
    headers = (line for line in patch.split("\n") if line.startswith(_PATCH_HEADERS))
    return [path for line in headers if (path := line.partition(": ")[2].rstrip())]


class _Scanning:
    """What the scanner behind `json.loads` asks of a decoder."""

    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_int = int
    parse_float = parse_constant = float


def read_object(data: bytes) -> "dict[str, Any]":
    """A JSON object, or an empty one if the bytes hold anything else.

    Importing `json` would add about a tenth to an idle hook, so its scanner is tried alone first.
    """
    try:
        value = __import__("_json").make_scanner(_Scanning)(data.decode(), 0)[0]
    except Exception:  # Another encoding, bad JSON, or a Python whose scanner differs.
        import json

        try:
            value = json.loads(data.decode(json.detect_encoding(data), "replace"))
        except (ValueError, RecursionError):
            return {}
    return value if isinstance(value, dict) else {}


def as_context(text: str) -> str:
    """Anyone's text as one line, which cannot close the markup that a host puts round it."""
    from byway.core.text import one_line

    return one_line(text).replace("</", "<\\/")
