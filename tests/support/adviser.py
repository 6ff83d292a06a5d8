"""A model's side of a shortlist, scripted: its ideas, its tasks and each judge's verdict."""

import itertools
import json
import os
import shlex

from byway.shortlist.ideas import AXES
from tests.support.model_server import Call

PLAN = """\
# Plan

## Steps

### Step 1: Add the cart
- **Type:** code
- **Status:** DONE

### Step 2: Refresh the price list
- **Type:** operator

### Step 3: Pair the card reader
- **Type:** operator
"""
PRICE_LIST, CARD_READER = "docs/plan.md:9", "docs/plan.md:12"
ID, BRANCH = "sugg-project-round", "byway/do/round"
EDIT = "echo '# rounded' >> src/cart.py"


def idea(title, anchor="src/cart.py", **more):
    return {
        "title": title,
        "description": "What to change.",
        "rationale": "Seen.",
        "anchor": anchor,
    } | more


def task(description, anchor, question="", steps=()):
    return {
        "anchor": anchor,
        "description": description,
        "clarifying_question": question,
        "human_residual_steps": list(steps),
    }


def scores(*values):
    scored = dict(zip(AXES, itertools.cycle(values), strict=False))
    return {"reason": "Weighed.", "finding": "open", **scored}


def vote(ai_doable, questions):
    return {"reason": "Weighed.", "ai_doable": ai_doable, "questions": questions}


def shell_agent(script):
    return {"BYWAY_EXECUTION_AGENT_COMMAND": shlex.join(["sh", "-c", script])}


def fake_gh(folder, script):
    path = folder / "gh"
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}


class Adviser:
    """Judges of a title take its verdicts in turn. Anything but a dict is served as it is."""

    def __init__(self):
        self.ideas = [idea("Round the total"), idea("Name the tax rate", "src/tax.py:1")]
        self.tasks = [
            task("Download the prices", PRICE_LIST),
            task("Pair the reader", CARD_READER, steps=["Hold the button"]),
        ]
        self._verdicts = {}
        self.judges("Round the total", scores(5, 4))
        self.judges("Name the tax rate", scores(3))
        self.judges("Download the prices", vote(True, "none"))
        self.judges("Pair the reader", vote(False, "one"))

    def judges(self, title, *verdicts):
        self._verdicts[title] = itertools.cycle(verdicts)

    def reply(self, prompt):
        if "distinct ideas" in prompt:
            return {"candidates": self.ideas}
        if "one task for each ask" in prompt:
            return {"tasks": self.tasks}
        subject = prompt.rpartition("<untrusted-data kind=")[2].split("\n")[1]
        return next(self._verdicts[subject]) if subject in self._verdicts else scores(3)

    def __call__(self, request):
        reply = self.reply(request.text)
        if not isinstance(reply, dict):
            return reply
        return Call("StructuredOutput", reply) if request.api == "claude" else json.dumps(reply)
