"""Runs a plain `byway add` or `byway list` without click, whose import is a quarter of the time.

A command line that is not plainly one of those goes to click as usual.
"""

import os
import sys
from collections.abc import Sequence
from typing import Any

from byway.cli.invocation import Invocation, prepare_streams

_LIST_SWITCHES = {"--json": "as_json", "--all": "everything"}


def parse(arguments: Sequence[str]) -> tuple[str, dict[str, Any]] | None:
    """The command and the values that click would find, or None unless the form is the simplest."""
    given: dict[str, Any] = {"folder": ".", "actor": None}
    words = list(arguments)
    while len(words) > 2 and words[0] in ("-C", "--as"):
        given["folder" if words[0] == "-C" else "actor"] = words[1]
        del words[:2]
    if words[:1] not in (["add"], ["list"]) or not os.path.isdir(given["folder"]):
        return None
    own = (_for_add if words[0] == "add" else _for_list)(words[1:])
    return None if own is None else (words[0], given | own)


def _for_list(words: list[str]) -> dict[str, Any] | None:
    from byway.cli.listing import LIMIT

    given: dict[str, Any] = {"limit": LIMIT, "offset": 0, "search": ""}
    given |= dict.fromkeys(("status", "priority", "type", "agent", "file", "projects"), ())
    given |= dict.fromkeys(("changed", *_LIST_SWITCHES.values()), False)
    while words:
        word = words.pop(0)
        if word in _LIST_SWITCHES:
            given[_LIST_SWITCHES[word]] = True
        elif word == "--limit" and words and words[0].isdecimal() and len(words[0]) < 10:
            given["limit"] = int(words.pop(0))
        else:
            return None
    return given


def _for_add(words: list[str]) -> dict[str, Any] | None:
    from byway.cli.adding import FLAGS, OTHER_FLAGS

    valued = {f"--{name}".replace("_", "-"): name for name in (*FLAGS, *OTHER_FLAGS)}
    given: dict[str, Any] = dict.fromkeys((*valued.values(), "source"))
    given |= {"files": (), "as_json": False}
    while words:
        word = words.pop(0)
        if word == "--json":
            given["as_json"] = True
        elif word == "--file" and words:
            given["files"] += (words.pop(0),)
        elif word in valued and words:
            given[valued[word]] = words.pop(0)
        elif given["source"] is None and (word == "-" or not word.startswith("-")):
            given["source"] = word
        else:
            return None
    return given


def run(arguments: Sequence[str]) -> int | None:
    """The exit status, or None if nothing was done."""
    prepare_streams()
    if (found := parse(arguments)) is None:
        return None
    command, given = found
    with Invocation() as invocation:
        try:
            invocation.start(given["folder"], given["actor"])
            _carry_out(invocation, command, given)
        except KeyboardInterrupt:
            return 130
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # nothing left to flush
            return 1
        except Exception as error:
            return invocation.report(error)
    return 0


def _carry_out(invocation: Invocation, command: str, given: dict[str, Any]) -> None:
    if command == "add":
        from byway.cli.adding import add

        add(invocation.desk(quick=True), given["source"], given, as_json=given["as_json"])
    else:
        from byway.cli.listing import show_list

        show_list(invocation, given)
