"""What `byway doctor` checks about the hosts: that they are set up, and will run the hook."""

import time
from collections.abc import Iterator

from byway.core.checks import Check
from byway.core.errors import BywayError, InvalidInput
from byway.core.text import plural
from byway.hosts import codex_trust
from byway.hosts.folders import ERROR_FILE
from byway.hosts.payload import CLAUDE
from byway.hosts.setup import claude, plan
from byway.hosts.setup.target import find
from byway.project.files import read_text
from byway.project.project import Project

_RECENT_SECONDS = 3600


def check(project: Project) -> list[Check]:
    found = [one for host in plan.hosts_found(project) for one in _host(project, host)]
    nothing = Check("agents", True, "neither Claude Code nor Codex was found")
    return [*(found or [nothing]), *_recent_fault(project)]


def _host(project: Project, host: str) -> Iterator[Check]:
    name, remedy = plan.HOST_NAMES[host], f"Run `byway init --host {host}`."
    try:
        steps = plan.plan_install(project, [host])
        installed = any(step.is_installed for step in steps if step.target.part != "skills")
    except BywayError as error:
        yield Check(name, False, error.cause, error.remedy)
        return
    if not installed:
        plugin = host == CLAUDE and _plugin_is_on(project)
        yield Check(
            name, True, "set up by the plugin" if plugin else "not set up", "" if plugin else remedy
        )
        return
    if stale := list(dict.fromkeys(step.target.part for step in steps if step.changes)):
        yield Check(name, False, f"missing or out of date: {', '.join(stale)}", remedy)
    else:
        yield Check(name, True, "MCP server, hooks and skills are in place")
    yield _claude_hooks(project) if host == CLAUDE else _codex_hooks(project)


def _plugin_is_on(project: Project) -> bool:
    tables = (find(settings, "enabledPlugins") for settings in claude.settings_in_force(project))
    enabled = {k: on for table in tables if isinstance(table, dict) for k, on in table.items()}
    return any(on for plugin, on in enabled.items() if plugin.startswith("byway@"))


def _claude_hooks(project: Project) -> Check:
    name = "Claude Code hooks"
    choices = [
        s["disableAllHooks"] for s in claude.settings_in_force(project) if "disableAllHooks" in s
    ]
    if choices and choices[-1]:
        return Check(name, False, "switched off by disableAllHooks", "Remove that setting.")
    return Check(name, True, "switched on")


def _codex_hooks(project: Project) -> Check:
    name, remedy = "Codex hook trust", "Type /hooks in Codex, and trust and enable Byway's hooks."
    hooks = codex_trust.own_hooks(project)
    if hooks is None:
        return Check(name, True, "unknown: Codex could not be asked", remedy)
    if not hooks:
        return Check(name, False, "Codex loads none of Byway's hooks", "Check `features.hooks`.")
    if skipped := [hook for hook in hooks if not hook.runs]:
        detail = f"Codex skips {len(skipped)} of {plural(len(hooks), 'hook')} as untrusted or off"
        return Check(name, False, f"{detail}, so answers may not reach it", remedy)
    return Check(name, True, f"all {len(hooks)} hooks are trusted")


def _recent_fault(project: Project) -> Iterator[Check]:
    path = project.home / ERROR_FILE
    try:
        if time.time() - path.stat().st_mtime < _RECENT_SECONDS:
            last_line = read_text(path).strip().rpartition("\n")[2]
            remedy = f"The details are in {path}. Delete it once the cause is gone."
            yield Check("hook", False, f"it failed within the last hour: {last_line}", remedy)
    except (OSError, InvalidInput):
        return
