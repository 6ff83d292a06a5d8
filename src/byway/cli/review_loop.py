"""The loop behind `byway review`."""

import contextlib
import sys
import time
from collections import Counter

import click
from rich.text import Text

from byway.building import do
from byway.cli import editor, publishing
from byway.cli.approving import show_output
from byway.cli.card import print_card
from byway.cli.console import console
from byway.cli.item_commands import (
    failure,
    is_with_a_builder,
    outcome,
    print_result,
    run_fell_short,
)
from byway.cli.messages import report_error
from byway.core import items, lifecycle, runs
from byway.core import shown as as_shown
from byway.core.errors import BywayError, ContentChanged
from byway.core.record import Destination, Suggestion
from byway.core.text import one_line
from byway.inbox import lookup
from byway.inbox.delivery import audience
from byway.inbox.desk import Desk
from byway.inbox.publishing import proposal, publish, undo
from byway.inbox.review import listing, respond, revise
from byway.inbox.review.overview import Narrow, Overview
from byway.inbox.running import execute
from byway.inbox.running.preview import Preview, preview
from byway.inbox.running.runs import stop
from byway.runtime import upkeep
from byway.store.query import Query

_MOST_IN_ONE_SITTING = 1000
_ACCEPT_LABELS = {"files": "apply", "command": "run", "launch": "start", "handoff": "hand off"}
_DESTINATIONS: dict[str, Destination] = {
    "c": "commit",
    "w": "commit",
    "b": "branch",
    "p": "pull-request",
    "i": "issue",
}
_SAME_AS = {"\r": "n", "\n": "n", " ": "n", "": "n", "j": "n", "\x1b[B": "n", "\x1b[C": "n"}
_SAME_AS |= {"k": "b", "\x1b[A": "b", "\x1b[D": "b", "\x1b": "q", "y": "a", "m": "e"}
# Windows reports an arrow as a prefix, which differs on the number pad, and a letter.
_WINDOWS_ARROWS = {"P": "n", "M": "n", "H": "b", "K": "b"}
_SAME_AS |= {start + end: key for start in "\xe0\x00" for end, key in _WINDOWS_ARROWS.items()}


class Walk:
    def __init__(self, view: Overview, query: Query, narrow: Narrow) -> None:
        self._view = view
        self._out = console()
        found = view.search(query._replace(limit=_MOST_IN_ONE_SITTING), narrow)
        found.sort(key=lambda it: items.awaits_revision(it.record))  # not the reviewer's turn
        running = view.search(query._replace(statuses=("in-progress",)), narrow)
        found += [it for it in running if runs.building(it.record)]
        self._ids = [it.record["suggestion_id"] for it in found]
        self._members = [it.member for it in found]
        self._position = 0
        self._decided: dict[int, Suggestion] = {}
        self._typed: dict[str, str] = {}  # by prompt, kept while a changed card is shown again

    @property
    def _desk(self) -> Desk:
        """That of the project whose card is up."""
        return self._members[self._position].desk

    def run(self) -> None:
        if not self._ids:
            others = self._view.count(Query())
            self._out.print("Nothing pending matches." if others else "Nothing is pending.")
            return
        try:
            while self._position < len(self._ids) or self._last_chance():
                self._visit_if_readable()
        except (EOFError, KeyboardInterrupt):
            self._out.print()
        counts = Counter(outcome(record)[0].lower() for record in self._decided.values())
        parts = [f"{count} {status}" for status, count in counts.items()]
        running = self._view.search(Query(statuses=("in-progress",)))
        if building := sum(bool(runs.building(it.record)) for it in running):
            parts.append(f"{building} being built")
        parts.append(f"{self._view.count(Query()):,} still pending")
        self._out.print(f"{', '.join(parts).capitalize()}.", style="bold")

    def _visit_if_readable(self) -> None:
        """A project whose store fails meanwhile is passed over from then on."""
        member = self._members[self._position]
        if not self._view.attempt(member, lambda _: self._visit()):
            self._position += 1

    def _visit(self) -> None:
        upkeep.run(self._desk)
        record = listing.get(self._desk, self._ids[self._position])
        if record["status"] not in lifecycle.UNDECIDED and not runs.building(record):
            for text in filter(None, self._typed.values()):
                self._out.print(Text(f"Not stored: {one_line(text)}"))
            self._typed.clear()
            self._position += 1  # decided here earlier, or elsewhere meanwhile
            return
        shown = preview(self._desk, record)
        self._out.print()
        progress = Text(f"{self._position + 1} of {len(self._ids)}", "dim")
        if self._view.merged:
            progress.append(f"  {one_line(self._members[self._position].name)}", "not dim bold")
        self._out.rule(progress, style="dim", align="left")
        print_card(self._out, self._desk, shown)
        listing.mark_shown(self._desk, [record])
        if sys.stdin.isatty() and not self._out.is_terminal:
            self._position += 1  # the cards are going to a file or a pager
            return
        keys = self._keys(shown)
        self._print_keys(keys)
        while (key := _read_key()) not in keys:
            pass
        try:
            self._act(key, shown)
        except BywayError as error:
            report_error(error)
            if isinstance(error, ContentChanged):
                return
        except click.ClickException as error:
            error.show()
        self._typed.clear()

    def _keys(self, shown: Preview) -> dict[str, str]:
        action, keys = shown.record["action"], {}
        if runs.building(shown.record):
            return {"f": "follow", "c": "stop", "n": "next", "b": "", **self._offer(), "q": "quit"}
        if shown.effect == "question":
            keys["a"] = "answer"
            keys |= {str(n): "" for n in range(1, min(len(action.get("options", [])), 9) + 1)}
            if "assumption" in action:
                keys["o"] = "ok, as assumed"
        elif not shown.problem:
            keys["a"] = _ACCEPT_LABELS.get(shown.effect, "accept")
        if shown.there and not shown.there.problem:
            if "a" in keys:
                keys["a"] += " here"
            keys["w"] = f"{_ACCEPT_LABELS[shown.effect]} where it was filed"
        if self._desk.project.in_git and shown.effect != "question":
            keys["d"] = "build again" if runs.build_of(shown.record) else "build"
        if self._desk.project.in_git:
            keys["p"] = "commit or PR" if shown.effect == "files" else "issue"
        keys |= {"v": "revise", "r": "reject", "s": "snooze", "e": "edit", "n": "next"}
        keys["b"] = "back" if self._position else ""
        if self._can_take_back():
            keys["u"] = "undo last"
        return keys | self._offer() | {"q": "quit"}

    def _offer(self) -> dict[str, str]:
        """A key to have the last item built, if the decision on it left work for an agent."""
        for position, record in list(self._decided.items())[-1:]:
            if audience.build_offer(self._members[position].desk, record):
                return {"l": "build last"}
        return {}

    def _print_keys(self, keys: dict[str, str]) -> None:
        legend = Text()
        for key, label in keys.items():
            if key == "1":
                last = max(filter(str.isdigit, keys))
                key, label = key if last == key else f"1-{last}", "option"
            if label:
                used = len(legend.plain.rpartition("\n")[2])
                if used and used + len(f"  {key} {label}") > self._out.width:
                    legend.append("\n")
                elif used:
                    legend.append("  ")
                legend.append(key, "bold cyan").append(f" {label}")
        self._out.print()
        self._out.print(legend)

    def _act(self, key: str, shown: Preview) -> None:
        if key == "q":
            raise EOFError
        if key == "n":
            self._position += 1
        elif key == "b":
            earlier = [p for p in range(self._position) if p not in self._decided]
            self._position = earlier[-1] if earlier else self._position
        elif key == "u":
            self._take_back()
        elif key == "l":
            self._build_last()
        elif key in ("c", "f"):
            self._follow(shown.record["suggestion_id"], to_stop=key == "c")
        elif key == "e":
            editor.edit(self._desk, shown.record["suggestion_id"], shown.digest)
        elif record := self._decide(key, shown):
            if run_fell_short(record):
                report_error(failure(self._desk, record))
            else:
                print_result(self._desk, record)
            self._note(self._position, record)
            self._position += 1

    def _note(self, position: int, record: Suggestion) -> None:
        """An item that is being built is not decided: it comes round again at the end."""
        if is_with_a_builder(record):
            self._decided.pop(position, None)
            self._ids.append(record["suggestion_id"])
            self._members.append(self._members[position])
        else:
            self._decided[position] = record

    def _build_last(self) -> None:
        position, record = list(self._decided.items())[-1]
        desk = self._members[position].desk
        record = do.start(desk, record["suggestion_id"], as_shown.digest(record))
        print_result(desk, record)
        self._note(position, record)

    def _follow(self, identifier: str, *, to_stop: bool) -> None:
        """Print the build's output until it ends. Ctrl-C leaves it going."""
        if to_stop:
            stop(self._desk, identifier)
        printed = ""
        with contextlib.suppress(KeyboardInterrupt):
            while runs.building(record := lookup.find(self._desk, identifier)):
                output = record["execution"].get("output", "")
                if output.startswith(printed) and not to_stop:
                    show_output(output.removeprefix(printed))
                printed = output
                time.sleep(0.25)
                upkeep.run(self._desk)

    def _decide(self, key: str, shown: Preview) -> Suggestion | None:
        desk, identifier, expect = self._desk, shown.record["suggestion_id"], shown.digest
        if key == "r":
            return respond.reject(desk, identifier, self._ask("Reason", "none"), expect=expect)
        if key == "v":
            text = self._ask("What should change")
            if not text:
                return None
            return do.again_if_built(desk, revise.request(desk, identifier, text, expect=expect))
        if key == "d":
            return do.start(desk, identifier, expect)
        if key == "p":
            return self._publish(shown)
        if key == "s":
            return respond.defer(desk, identifier, self._ask("Until", "1d") or None, expect=expect)
        if key.isdigit():
            option = shown.record["action"]["options"][int(key) - 1]
            return respond.answer(desk, identifier, option, expect=expect)
        if key == "a" and shown.effect == "question":
            text = self._ask("Answer")
            return respond.answer(desk, identifier, text, expect=expect) if text else None
        if key == "w" and shown.there:
            shown = shown.there
        if shown.warnings and _read_line("Go ahead? [y/N] ").lower() not in ("y", "yes"):
            return None
        approval = execute.Approval(confirmed=True, expect=shown.digest)
        return execute.accept(desk, identifier, approval, there=key == "w", on_output=show_output)

    def _publish(self, shown: Preview) -> Suggestion | None:
        desk, ids, key = self._desk, [shown.record["suggestion_id"]], "i"
        if shown.effect == "files":
            choices = {key: to.replace("-", " ") for key, to in _DESTINATIONS.items()}
            choices["w"] = "commit where it was filed" if shown.there else ""
            self._print_keys(choices | {"q": "none of these"})
            if not choices.get(key := _read_key()):
                return None
        to = _DESTINATIONS[key]
        branch = self._ask("Branch", "a name from the title") if to == "branch" else ""
        if key == "w" and shown.there:
            desk, shown = proposal.desk_for(desk, ids, to, there=True), shown.there
        out = proposal.propose(desk, ids, to, branch)
        out.require_digest(desk, shown.digest)
        if not out.is_confirmed(execute.NOT_CONFIRMED):
            publishing.print_outgoing(self._out, out)
            if _read_line(f"{publishing.question(out)} [y/N] ").lower() not in ("y", "yes"):
                return None
        approval = execute.Approval(confirmed=True, expect=out.digest)
        return publish.publish(desk, ids, to, approval, branch=branch, on_output=show_output)[0]

    def _ask(self, prompt: str, default: str = "") -> str:
        """After a refusal, Enter gives what was typed before it."""
        kept = self._typed.get(prompt, "")
        default = f'"{one_line(kept)}"' if kept else default
        typed = _read_line(f"{prompt} (Enter for {default}): " if default else f"{prompt}: ")
        self._typed[prompt] = typed or kept
        return typed or kept

    def _can_take_back(self) -> bool:
        """There is no way back for a command that has run, or for what has left the machine."""
        if not self._decided:
            return False
        record = list(self._decided.values())[-1]
        if sent := runs.published(record):
            return "url" not in sent
        ran = record["audit_trail"][-1]["details"].get("from") == "in-progress"
        return not ran or "files_changed" in record["execution"]

    def _take_back(self) -> None:
        position, record = list(self._decided.items())[-1]
        desk, identifier = self._members[position].desk, record["suggestion_id"]
        if "files_changed" in record.get("execution", {}) or runs.published(record):
            record = undo.undo(desk, identifier, expect=as_shown.digest(record))
        print_result(desk, respond.reopen(desk, identifier, expect=as_shown.digest(record)))
        del self._decided[position]
        self._position = position

    def _last_chance(self) -> bool:
        """After a slip on the last card, `u` must still work."""
        decided_last = len(self._ids) - 1 in self._decided
        if not (decided_last and self._can_take_back() and sys.stdin.isatty()):
            return False
        keys = {"u": "undo last", **self._offer()}
        self._print_keys(keys | {"q": "quit"})
        if (key := _read_key()) not in keys:
            return False
        try:
            self._take_back() if key == "u" else self._build_last()
        except BywayError as error:
            report_error(error)
        return self._position < len(self._ids)


def _read_key() -> str:
    key = click.getchar() if sys.stdin.isatty() else _read_line("")
    return _SAME_AS.get(key, key.lower())


def _read_line(prompt: str) -> str:
    text = input(prompt).strip()
    if prompt and not sys.stdin.isatty():
        click.echo()
    return text
