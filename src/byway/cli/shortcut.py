"""Runs a plain `byway add` from an agent or a script without click, a quarter of its time.

A command line that is not plainly that, or output to a terminal, goes to click as usual.
"""

import os
import sys
from collections.abc import Sequence
from typing import Any

from byway.cli import adding
from byway.cli.session import Session, prepare_streams
from byway.core import jsontext
from byway.core.text import printable_json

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
    if given is None or sys.stdout.isatty():
        return None
    with Session() as session:
        try:
            session.start(given["folder"], given["actor"])
            filed, is_batch = adding.add(session.desk, given["source"], given)
            if given["as_json"]:
                print(printable_json(jsontext.dumps(filed if is_batch else filed[0])), flush=True)
            elif filed:
                print(adding.describe(filed), flush=True)
                adding.note_if_spooled(filed)
        except KeyboardInterrupt:
            return 130
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # nothing left to flush
            return 1
        except Exception as error:
            return session.report(error)
    return 0
