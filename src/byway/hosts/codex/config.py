"""Adds Byway's server to Codex's TOML file, and removes it, keeping comments and layout.

Codex will not start on a broken file, so new text is used only if it reads back as intended.
"""

import contextlib
import re
import tomllib
from collections.abc import Callable
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from byway.hosts.install.entries import mcp_server
from byway.hosts.install.target import Json, child, discard, find
from byway.project.option import Option
from byway.project.options import hooks, watchdog

# A person's own choice for any of these is kept.
_DEFAULTS = {
    "default_tools_approval_mode": "approve",
    "omit_tools_from": ["deferred"],
    # Codex strips the environment, and these say which inbox is meant and how to reach it.
    "env_vars": [
        *("BYWAY_STORE", "BYWAY_PROJECT", "XDG_CONFIG_HOME"),
        *("PGHOST", "PGPORT", "PGDATABASE", "PGUSER", "PGPASSWORD", "PGPASSFILE"),
        *("PGSERVICE", "PGSERVICEFILE", "PGSSLMODE", "PGSSLROOTCERT", "PGSSLCERT", "PGSSLKEY"),
    ],
}
# The server also runs the hook, which must see the folders and settings that `byway-hook` sees.
_HOOK_VARIABLES = ["CODEX_HOME", "XDG_STATE_HOME"] + [
    option.variable
    for module in (hooks, watchdog)
    for option in vars(module).values()
    if isinstance(option, Option)
]
# By default Codex starts the first turn after one second, without the tools of any server that is
# still loading. Marking the server `required` would stop Codex whenever Byway is broken.
_GRACE = "mcp_optional_startup_grace_ms"
_GRACE_LINE = f"{_GRACE} = 10000 # Added by `byway init`: its server takes over a second to start\n"
_OWN_HEADER = re.compile(r"\s*\[mcp_servers\.byway[.\]]")


def add_server(text: str, for_hook: bool = True) -> str:
    if _GRACE not in tomllib.loads(text):
        text = _GRACE_LINE + text
    wanted = tomllib.loads(text)
    is_update = find(wanted, "mcp_servers", "byway") is not None
    server = child(child(wanted, "mcp_servers", {}), "byway", {})
    server.update(mcp_server())
    server.update(_DEFAULTS | server)
    if for_hook:
        passed = child(server, "env_vars", [])
        server["env_vars"] = [*passed, *(name for name in _HOOK_VARIABLES if name not in passed)]

    def appended() -> str:
        rest = _without_own_tables(text) if is_update else _ended(text)
        return (rest and rest + "\n") + tomlkit.dumps({"mcp_servers": {"byway": server}})

    def inline(servers: Any) -> None:
        servers["byway"] = tomlkit.inline_table()
        servers["byway"].update(server)

    return _first_that_reads_as(wanted, lambda: text, appended, lambda: _edited(text, inline))


def remove_server(text: str) -> str:
    text = text.replace(_GRACE_LINE, "")
    wanted = tomllib.loads(text)
    if find(wanted, "mcp_servers", "byway") is None:
        return text
    discard(wanted, "mcp_servers", "byway")
    return _first_that_reads_as(
        wanted,
        lambda: _without_own_tables(text),
        lambda: _edited(text, lambda servers: servers.pop("byway")),
    )


def _without_own_tables(text: str) -> str:
    """A comment stays: it may introduce the next table, and tomlkit would drop it."""
    kept, inside = [], False
    for line in text.split("\n"):
        if line.lstrip().startswith("["):
            inside = bool(_OWN_HEADER.match(line))
        if not inside or line.lstrip().startswith("#"):
            kept.append(line)
    return _ended("\n".join(kept))


def _ended(text: str) -> str:
    """With exactly one line break at the end, or empty."""
    return (rest := text.rstrip("\n")) and rest + "\n"


def _edited(text: str, change: Callable[[Any], object]) -> str:
    """For servers that are written as inline tables or dotted keys."""
    document = tomlkit.parse(text)
    change(document["mcp_servers"])
    return tomlkit.dumps(document)


def _first_that_reads_as(wanted: Json, *attempts: Callable[[], str]) -> str:
    empty: Json = {"mcp_servers": {}}
    for attempt in attempts:
        with contextlib.suppress(tomllib.TOMLDecodeError, TOMLKitError, KeyError):
            text = attempt()
            if empty | tomllib.loads(text) == empty | wanted:
                return text
    raise ValueError("its mcp_servers table is laid out in a way that cannot be edited safely")
