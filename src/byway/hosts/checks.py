"""What `byway doctor` checks about the hosts: that they are set up, and will run the hook."""

import time
from collections.abc import Iterator

from byway.core.checks import Check
from byway.core.errors import BywayError, InvalidInput
from byway.core.text import plural
from byway.hosts.codex import trust
from byway.hosts.connection import claude_settings, plugin_is_on
from byway.hosts.events import CLAUDE
from byway.hosts.folders import ERROR_FILE
from byway.hosts.install import plan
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
    plugin = host == CLAUDE and plugin_is_on(project)
    if not (installed or plugin):
        yield Check(name, True, "not set up", remedy)
        return
    changing = [step for step in steps if step.changes] if installed else []
    # An earlier release's skills still work.
    broken = [step for step in changing if step.target.part != "skills" or not step.is_installed]
    if broken:
        parts = ", ".join(dict.fromkeys(step.target.part for step in broken))
        yield Check(name, False, f"missing or out of date: {parts}", remedy)
    elif installed and plugin:
        detail = "set up by both `init` and the plugin, so each hook runs twice"
        yield Check(name, True, detail, "Run `byway uninstall --host claude`.")
    elif changing:
        yield Check(name, True, "set up, with skills from another release", remedy)
    else:
        in_place = "MCP server, hooks and skills are in place"
        yield Check(name, True, "set up by the plugin" if plugin else in_place)
    if host == CLAUDE:
        yield _claude_hooks(project)
    elif not broken:
        yield _codex_hooks(project)


def _claude_hooks(project: Project) -> Check:
    name = "Claude Code hooks"
    merged = {key: value for one in claude_settings(project) for key, value in one.items()}
    if merged.get("disableAllHooks"):
        return Check(name, False, "switched off by disableAllHooks", "Remove that setting.")
    return Check(name, True, "switched on")


def _codex_hooks(project: Project) -> Check:
    name, remedy = "Codex hook trust", "Type /hooks in Codex, and trust and enable Byway's hooks."
    hooks = trust.own_hooks(project)
    if not hooks:
        return Check(name, False, "hooks are switched off", "Remove `features.hooks = false`.")
    if skipped := [hook for hook in hooks if not hook.runs]:
        detail = f"Codex skips {len(skipped)} of {plural(len(hooks), 'hook')} as untrusted or off"
        in_use = trust.is_in_use(project)
        return Check(name, not in_use, f"{detail}, so answers may not reach it", remedy)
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
