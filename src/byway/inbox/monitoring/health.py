"""What `byway doctor` checks about the inbox itself."""

import os
import pkgutil
import shutil
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from byway.core.checks import Check
from byway.core.errors import BywayError
from byway.core.text import did_you_mean, plural
from byway.inbox import lookup
from byway.inbox.desk import Desk
from byway.inbox.memory import model_files
from byway.project import options
from byway.project.option import Option, key_form
from byway.project.project import PROJECT_ID, Project
from byway.project.settings import SettingsFile
from byway.store.local import spool
from byway.store.query import Query


def checks(desk: Desk) -> list[Check]:
    found = [
        _git(desk.project),
        *_settings(desk.project),
        *_store(desk),
        _spool(desk.project),
        _semantic(desk.project),
    ]
    if unused := desk.project.unused_inbox:
        found.append(Check("inbox", False, *lookup.unused_inbox(unused)))
    return found


def all_options() -> dict[str, Option[Any]]:
    found: list[Option[Any]] = [PROJECT_ID]
    for module in pkgutil.iter_modules(options.__path__, f"{options.__name__}."):
        found += [v for v in vars(import_module(module.name)).values() if isinstance(v, Option)]
    return {key_form(option.name): option for option in found}


def _git(project: Project) -> Check:
    if project.in_git and not shutil.which("git"):
        return Check("project", False, "git is not on the PATH", "Install git.")
    return Check("project", True, f"{project.root}{'' if project.in_git else ' (not in git)'}")


def _settings(project: Project) -> list[Check]:
    problems: dict[str, str] = {}
    known = all_options()
    for option in known.values():
        try:
            project.settings.get(option)
        except BywayError as error:
            problems[error.cause] = error.remedy
    present = [file for file in project.settings.files if os.path.isfile(file.path)]
    for file in present:
        try:
            problems.update(_ignored_keys(file, project.settings.table(file.path), known))
        except BywayError as error:
            problems[error.cause] = error.remedy
    failed = [Check("settings", False, cause, remedy) for cause, remedy in problems.items()]
    read = ", ".join(str(file.path) for file in present) or "defaults"
    return failed or [Check("settings", True, read)]


def _ignored_keys(
    file: SettingsFile, table: dict[str, Any], known: dict[str, Option[Any]], prefix: str = ""
) -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        name = prefix + key_form(key)
        if name not in known and isinstance(value, dict):
            yield from _ignored_keys(file, value, known, f"{name}.")
        elif name not in known:
            hint = did_you_mean(name, list(known))
            yield f"{file.path} sets {name}, which is not a setting.", f"Remove it.{hint}"
        elif not (file.trusted or known[name].shared):
            yield (
                f"{file.path} sets {name}, which is ignored in a file that comes with the project.",
                "Move it to config.toml beside the store.",
            )


def _store(desk: Desk) -> list[Check]:
    try:
        found = desk.store.checks()
        if desk.store.exists():
            with desk.store.impatient(2), desk.transaction():
                pass
        return [*found, Check("inbox", True, f"{desk.store.count(Query()):,} pending")]
    except BywayError as error:
        return [Check("store", False, error.cause, error.remedy)]


def _spool(project: Project) -> Check:
    if count := len(spool.waiting(project)):
        waiting = f"{plural(count, 'filing')} not yet in the store"
        return Check("spool", False, waiting, "They move in as soon as the store can be written.")
    return Check("spool", True, "empty")


def _semantic(project: Project) -> Check:
    """A filing passes over a broken model in silence."""
    if not model_files.in_use(project):
        return Check("semantic", True, "off; similar items are matched by their words")
    from byway.inbox.memory import embedder

    try:
        embedder.load(model_files.folder(project))
    except model_files.BrokenModel as error:
        return Check("semantic", False, error.cause, error.remedy)
    return Check("semantic", True, f"{model_files.NAME} in {model_files.folder(project)}")
