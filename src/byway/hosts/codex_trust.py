"""Asks Codex which hooks it will run. It skips the others without a word."""

import contextlib
import json
import shutil
import subprocess
import threading
from typing import Any, NamedTuple

from byway import __version__
from byway.hosts.setup.hook_entries import PROGRAM
from byway.hosts.setup.programs import runs
from byway.project.project import Project

_PATIENCE_SECONDS = 15


class Hook(NamedTuple):
    """Codex records `digest` under `key` when the person trusts a hook."""

    key: str
    digest: str
    runs: bool


def own_hooks(project: Project) -> list[Hook] | None:
    """None if Codex is absent, or too old to say."""
    try:
        listed = _list_hooks(project)["data"][0]["hooks"]
        return [
            Hook(hook["key"], hook["currentHash"], _will_run(hook))
            for hook in listed
            if runs(hook, PROGRAM)
        ]
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _will_run(hook: dict[str, Any]) -> bool:
    return bool(hook["enabled"]) and hook["trustStatus"] in ("trusted", "managed")


def _list_hooks(project: Project) -> Any:
    executable = shutil.which("codex", path=project.environ.get("PATH"))
    if executable is None:
        raise FileNotFoundError("codex")
    client = {"clientInfo": {"name": "byway", "version": __version__}}
    requests = [
        {"id": 1, "method": "initialize", "params": client},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(project.root)]}},
    ]
    with subprocess.Popen(
        # With plugins on, starting would refresh their catalogue over the network.
        [executable, "--disable", "plugins", "app-server"],
        env=project.environ,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        encoding="utf-8",
    ) as server:
        assert server.stdin and server.stdout
        deadline = threading.Timer(_PATIENCE_SECONDS, server.terminate)
        deadline.start()
        with contextlib.ExitStack() as cleanup:
            cleanup.callback(deadline.cancel)
            cleanup.callback(server.terminate)
            print(*map(json.dumps, requests), sep="\n", file=server.stdin, flush=True)
            replies = (dict(json.loads(line)) for line in server.stdout)
            return next((reply["result"] for reply in replies if reply.get("id") == 2), None)
