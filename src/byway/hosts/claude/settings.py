"""What Claude Code's settings say for a project."""

from pathlib import Path

from byway.hosts.settings_files import has_hooks, main_checkout, read_leniently
from byway.project.project import Project

USER_SETTINGS = "settings.json"
LOCAL_SETTINGS = ".claude/settings.local.json"


class Settings:
    """The user's, the project's and the local settings, each overriding those before."""

    def __init__(self, folder: str | Path, project: Project) -> None:
        self.files = [
            read_leniently(folder, USER_SETTINGS),
            read_leniently(project.root, ".claude/settings.json"),
            read_leniently(main_checkout(project), LOCAL_SETTINGS),
        ]

    def has_hooks(self) -> bool:
        return any(map(has_hooks, self.files))

    def hooks_are_off(self) -> bool:
        merged = {key: value for settings in self.files for key, value in settings.items()}
        return bool(merged.get("disableAllHooks"))

    def plugin_is_on(self) -> bool:
        tables = (settings.get("enabledPlugins") for settings in self.files)
        enabled = {k: on for table in tables if isinstance(table, dict) for k, on in table.items()}
        return any(on for plugin, on in enabled.items() if plugin.startswith("byway@"))
