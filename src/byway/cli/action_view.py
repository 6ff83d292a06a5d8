"""Prints a command or a diff so that no part of it can pass for something else."""

from dataclasses import replace

from rich.cells import chop_cells
from rich.console import Console
from rich.text import Text

from byway.core.text import one_line, plural, printable
from byway.inbox.running.preview import Preview

_STYLES = {"+": "green", "-": "red", "@": "cyan", "\\": "dim"}
_FOLDED = "↪ "


def print_action(out: Console, shown: Preview) -> None:
    """Exactly what would be written or run. Long lines fold; nothing is cut."""
    _print_effect(out, shown)
    if shown.there and shown.differs_there:
        out.print()
        out.print(Text(one_line(f"There, in {shown.there.root}:"), "dim"))
        _print_effect(out, shown.there)


def _print_effect(out: Console, shown: Preview) -> None:
    if shown.plan:
        # No line of a diff is empty, so a file's content cannot imitate the start of the next.
        for number, change in enumerate(shown.plan.changes):
            if number:
                out.print()
            print_diff(out, replace(shown.plan, changes=[change]).diff())
        if len(paths := shown.plan.paths) > 1:  # the first may have scrolled out of sight
            out.print()
            print_rows(out, [(f"Changes {plural(len(paths), 'file')}: {', '.join(paths)}", "dim")])
    elif shown.command_text:
        first, *rest = shown.command_text.split("\n")
        print_rows(out, [(f"$ {first}", "bold"), *((f"> {line}", "bold") for line in rest)])
    elif shown.effect == "handoff":
        out.print(Text("Accepting hands this to an agent; Byway changes nothing itself.", "dim"))
    for warning in shown.warnings:
        out.print(Text(printable(warning, code=True), "yellow"))
    if shown.problem:
        out.print(Text(printable(shown.problem.cause, code=True), "red"))


def print_diff(out: Console, diff: str) -> None:
    """One file's diff."""
    rows, in_header = [], True
    for line in diff.removesuffix("\n").split("\n"):
        in_header = in_header and not line.startswith("@@")
        rows.append((line, "bold" if in_header else _STYLES.get(line[:1], "")))
    print_rows(out, rows)


def print_rows(out: Console, rows: list[tuple[str, str]]) -> None:
    """Left to a terminal, the rest of a long line would look like a line of its own."""
    text = Text()
    for line, style in rows:
        line = printable(line, code=True).expandtabs()
        if out.is_terminal and (len(line) > out.width or not line.isascii()):
            line = f"\n{_FOLDED}".join(chop_cells(line, max(out.width - len(_FOLDED), 2)))
        text.append(line + "\n", style)
    out.print(text, soft_wrap=True, end="")
