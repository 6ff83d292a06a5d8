"""Runs a plain `byway add` without click, whose import is a quarter of its time.

A command line that is not plainly that goes to click as usual.
"""

import os
import sys
from collections.abc import Sequence
from typing import Any

from byway.cli import adding
from byway.cli.invocation import Invocation, prepare_streams

_VALUED = {f"--{name}".replace("_", "-"): name for name in (*adding.FLAGS, *adding.OTHER_FLAGS)}


def parse(arguments: Sequence[str]) -> dict[str, Any] | None:
    """The values that click would find, or None unless the form is the simplest."""
    given: dict[str, Any] = dict.fromkeys((*_VALUED.values(), "source", "actor"))
    given |= {"folder": ".", "files": (), "as_json": False}
    words = list(arguments)
    while len(words) > 2 and words[0] in ("-C", "--as"):
        given["folder" if words[0] == "-C" else "actor"] = words[1]
        del words[:2]
    if words[:1] != ["add"] or not os.path.isdir(given["folder"]):
        return None
    del words[0]
    while words:
        word = words.pop(0)
        if word == "--json":
            given["as_json"] = True
        elif word == "--file" and words:
            given["files"] += (words.pop(0),)
        elif word in _VALUED and words:
            given[_VALUED[word]] = words.pop(0)
        elif given["source"] is None and (word == "-" or not word.startswith("-")):
            given["source"] = word
        else:
            return None
    return given


def run(arguments: Sequence[str]) -> int | None:
    """The exit status, or None if nothing was done."""
    prepare_streams()
    given = parse(arguments)
    if given is None:
        return None
    with Invocation() as invocation:
        try:
            invocation.start(given["folder"], given["actor"])
            adding.add(
                invocation.desk(quick=True), given["source"], given, as_json=given["as_json"]
            )
        except KeyboardInterrupt:
            return 130
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # nothing left to flush
            return 1
        except Exception as error:
            return invocation.report(error)
    return 0
