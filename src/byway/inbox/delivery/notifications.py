"""Sends news to the person's own services, through Apprise."""

import contextlib
import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from byway.core import news
from byway.core.checks import Check
from byway.core.clock import local_text
from byway.inbox import event_log, ledger, lookup
from byway.inbox.delivery import unsent
from byway.inbox.desk import Desk
from byway.project import register
from byway.project.files import locked, write_atomic
from byway.project.options.notify import URLS
from byway.project.project import Project
from byway.store.store import Change

_LONGEST_BURST = 20.0
_FAILURE = "last-failure.txt"
_REMEDY = f"Check that entry of {URLS.name}, then run `byway doctor --notify`."
# Chat services would ping these people, in the name of whoever owns the URL.
_MENTION = re.compile(r"(?i)(?<=<)@|@(?=(?:everyone|here|channel|all|room)\b)")


def send_waiting(desk: Desk) -> None:
    """Each piece is tried once: a service that timed out may well have delivered it."""
    project = desk.project
    with locked(project.home / unsent.FOLDER / "lock", timeout=2 * _LONGEST_BURST):
        paths, give_up = unsent.waiting(project), time.monotonic() + _LONGEST_BURST
        while paths and time.monotonic() < give_up:
            if not 0 <= (age := time.time() - paths[-1].stat().st_mtime) < unsent.QUIET:
                break
            time.sleep(unsent.QUIET - age)
            paths = unsent.waiting(project)
        name = _name(project)
        found = [
            news.News(kind, name, record)
            for path in paths
            for identifier, kind in unsent.read(path)
            if (record := desk.store.get(identifier))
        ]
        for path in paths:
            path.unlink()
    if message := news.message(found):
        _send(project, *message)


def among(desk: Desk, project: str, changes: Sequence[Change]) -> list[news.News]:
    """The news in a page of the change feed, for a browser to tell."""
    named = list({change.suggestion_id for change in changes})
    records = {record["suggestion_id"]: record for record in desk.store.get_many(named)}
    return [
        news.News(kind, project, record)
        for change in changes
        if not change.imported and (record := records.get(change.suggestion_id))
        if (kind := ledger.news_in(record, change.entry, blocks=lookup.is_blocking(desk, record)))
    ]


def send_test(project: Project) -> list[Check]:
    if not _urls(project):
        remedy = f"Set {URLS.name} in your own config.toml. A committed byway.toml cannot."
        return [Check("notify", False, "there is no URL to send to", remedy)]
    return _send(project, f"{_name(project)}: a test", "Byway can reach you here.")


def checks(project: Project) -> list[Check]:
    """Sending happens out of sight, so its last failure is kept for `byway doctor`."""
    if not (urls := _urls(project)):
        return []
    with contextlib.suppress(OSError):
        failure = (project.home / unsent.FOLDER / _FAILURE).read_text("utf-8")
        return [Check("notify", False, failure, _REMEDY)]
    schemes = ", ".join(map(_scheme, urls))
    return [Check("notify", True, f"{schemes}; `byway doctor --notify` sends a test")]


def _name(project: Project) -> str:
    """As in a list of all projects, whichever worktree this is."""
    return register.known(project.environ, project)[0].name


def _urls(project: Project) -> list[str]:
    """A list in the environment is split at commas, which a URL may hold too."""
    found: list[str] = []
    for part in project.settings.get_or_default(URLS):
        if found and "://" not in part:
            found[-1] += f",{part}"
        else:
            found.append(part)
    return found


def _scheme(url: str) -> str:
    """The rest of a URL may be a key, so it is never shown or logged."""
    return match[0] if (match := re.match(r"\w{1,30}://", url)) else "not a URL"


def _send(project: Project, title: str, body: str) -> list[Check]:
    urls, body = _urls(project), _MENTION.sub("@\u200b", body)
    with ThreadPoolExecutor() as pool:  # one that hangs holds up no other
        faults = list(pool.map(lambda url: _fault_sending(url, title, body), urls))
    results = []
    for number, (url, fault) in enumerate(zip(urls, faults, strict=True), 1):
        detail = f"URL {number}, {_scheme(url)} {fault or 'took the message'}"
        results.append(Check("notify", not fault, detail, _REMEDY if fault else ""))
    _note_failures(project, [result.detail for result in results if not result.ok])
    return results


def _fault_sending(url: str, title: str, body: str) -> str:
    import apprise

    # With no image, a service is not pointed at Apprise's logo on another host.
    asset = apprise.AppriseAsset(
        app_id="Byway", app_desc="Byway", app_url="", image_url_mask="", image_url_logo=""
    )
    sender = apprise.Apprise(asset=asset)
    if not (service := sender.instantiate(url, asset=asset)):
        return _why_unusable(_scheme(url).removesuffix("://").lower())
    sender.add(service)
    result = sender.notify(body, title, body_format=apprise.NotifyFormat.TEXT)
    said = " ".join(entry.message for entry in result.logs())
    for secret in re.findall(r"[^\s/:@?&=,]{8,}", url.partition("://")[2]):
        said = said.replace(secret, "…")
    return "" if result else f"failed: {said or 'it gave no reason.'}"


def _why_unusable(scheme: str) -> str:
    needs = {
        **dict.fromkeys(("dbus", "kde", "qt"), "Linux, and dbus-python installed beside Byway"),
        **dict.fromkeys(("gnome", "glib", "gio"), "Linux, and PyGObject installed beside Byway"),
        "macosx": "macOS, and terminal-notifier",
        "windows": "Windows, and pywin32 installed beside Byway",
    }
    return f"needs {needs[scheme]}." if scheme in needs else "is not one that Apprise can read."


def _note_failures(project: Project, failures: list[str]) -> None:
    path = project.home / unsent.FOLDER / _FAILURE
    with contextlib.suppress(OSError):
        if not failures:
            path.unlink(missing_ok=True)
        elif path.parent.is_dir():  # a test leaves nothing in a project that has sent nothing
            event_log.error(project, "notify_failed", reasons=failures)
            write_atomic(path, f"on {local_text(time.time())}, {' '.join(failures)}")
