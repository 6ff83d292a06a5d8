"""What `byway doctor` checks about the hosts: that they are set up, and will run the hook."""

import time
from collections.abc import Iterator

from byway.core.checks import Check
from byway.core.errors import BywayError, InvalidInput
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
    titles = " nor ".join(host.title for host in hosts)
    nothing = Check("agents", True, f"neither {titles} was found")
    return [*(found or [nothing]), *_recent_fault(project)]


def _host(host: Installer) -> Iterator[Check]:
    name, remedy = host.title, f"Run `byway init --host {host.name}`."
    try:
        # A skill is only advice, so any text will do. It counts only when it is missing.
        steps = [
            step
            for step in plan.plan_install([host])
            if step.target.part != "skills" or not step.before
        ]
        installed = any(step.is_installed for step in steps)
    except BywayError as error:
        yield Check(name, False, error.cause, error.remedy)
        return
    plugin = host.plugin_is_on()
    if not (installed or plugin):
        yield Check(name, True, "not set up", remedy)
        return
    broken = dict.fromkeys(step.target.part for step in steps if installed and step.changes)
    if broken:
        yield Check(name, False, f"missing or out of date: {', '.join(broken)}", remedy)
    elif installed and plugin:
        detail = "set up by both `init` and the plugin, so each hook runs twice"
        yield Check(name, True, detail, f"Run `byway uninstall --host {host.name}`.")
    else:
        in_place = "MCP server, hooks and skills are in place"
        yield Check(name, True, "set up by the plugin" if plugin else in_place)
    yield from host.hook_checks(is_whole=not broken)


def _recent_fault(project: Project) -> Iterator[Check]:
    path = project.home / ERROR_FILE
    try:
        if time.time() - path.stat().st_mtime < _RECENT_SECONDS:
            last_line = read_text(path).strip().rpartition("\n")[2]
            remedy = f"The details are in {path}. Delete it once the cause is gone."
            yield Check("hook", False, f"it failed within the last hour: {last_line}", remedy)
    except (OSError, InvalidInput):
        return
