"""What `byway doctor` checks about the hosts: that they are set up, and will run the hook."""

import time
from collections.abc import Iterator

from byway.core.checks import Check
from byway.core.errors import BywayError, InvalidInput
from byway.core.text import in_a_row
from byway.hosts import table
from byway.hosts.events import ERROR_FILE
from byway.hosts.install import plan
from byway.hosts.install.installer import Installer
from byway.project.files import read_text
from byway.project.project import Project

_RECENT_SECONDS = 3600


def check(project: Project) -> list[Check]:
    hosts = table.installers(project)
    found = [one for host in hosts if host.is_found() for one in _host(host)]
    titles = in_a_row([host.title for host in hosts], "nor")
    nothing = Check("agents", True, f"neither {titles} was found")
    return [*(found or [nothing]), *_recent_fault(project)]


def _host(host: Installer) -> Iterator[Check]:
    try:
        scopes = [everywhere for everywhere in (True, False) if plan.is_set_up(host, everywhere)]
        plans = {everywhere: _steps(host, everywhere) for everywhere in scopes or [False]}
        # Shared files may be in place for another project, and they serve this one too.
        installed = scopes or any(step.is_installed for step in plans[False])
    except BywayError as error:
        yield Check(host.title, False, error.cause, error.remedy)
        return
    if installed:
        checks = [_set_up(host, steps, everywhere) for everywhere, steps in plans.items()]
        yield from checks
        yield from host.hook_checks(is_whole=all(check.ok for check in checks))
    elif host.plugin_is_on():
        yield Check(host.title, True, "set up by the plugin")
        yield from host.hook_checks(is_whole=True)
    else:
        yield Check(host.title, True, "not set up", f"Run {_init(host, everywhere=True)}.")


def _steps(host: Installer, everywhere: bool) -> list[plan.Step]:
    """A skill is only advice, so any text will do. It counts only when it is missing."""
    steps = plan.plan_install([host], everywhere)
    return [step for step in steps if step.target.part != "skills" or not step.before]


def _set_up(host: Installer, steps: list[plan.Step], everywhere: bool) -> Check:
    init, scope = _init(host, everywhere), " for every project" if everywhere else ""
    if broken := [step for step in steps if not step.works]:
        parts = ", ".join(dict.fromkeys(step.target.part for step in broken))
        hint = ", which prints what to add by hand" if any(one.by_hand for one in broken) else ""
        return Check(host.title, False, f"missing or out of date: {parts}", f"Run {init}{hint}.")
    has_skills = any(target.part == "skills" for target in host.global_targets())
    parts = "MCP server, hooks and skills" if has_skills else "MCP server and hooks"
    detail = f"{parts} are in place{scope}"
    if any(step.changes for step in steps):
        return Check(host.title, True, detail, f"{init} would make the hooks faster.")
    if host.plugin_is_on():
        remedy = "Agents see each tool twice. Switch the plugin off, since `init` does all it does."
        return Check(host.title, True, f"{detail}, and the plugin is on too", remedy)
    return Check(host.title, True, detail)


def _init(host: Installer, everywhere: bool) -> str:
    return f"`byway init{' --global' if everywhere else ''} --host {host.name}`"


def _recent_fault(project: Project) -> Iterator[Check]:
    path = project.home / ERROR_FILE
    try:
        if time.time() - path.stat().st_mtime < _RECENT_SECONDS:
            last_line = read_text(path).strip().rpartition("\n")[2]
            remedy = f"The details are in {path}. Delete it once the cause is gone."
            yield Check("hook", False, f"it failed within the last hour: {last_line}", remedy)
    except (OSError, InvalidInput):
        return
