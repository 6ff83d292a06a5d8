"""Sends news to the person's own services, through Apprise."""

import contextlib
import re
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from byway.core import news
from byway.core.checks import Check
from byway.core.clock import DAY, local_text
from byway.core.fingerprint import key_digest
from byway.inbox import event_log, ledger, lookup
from byway.inbox.delivery import unsent
from byway.inbox.desk import Desk
from byway.project import register
from byway.project.files import locked, write_atomic
from byway.project.options.notify import URLS
from byway.project.project import Project
from byway.store.store import Change

_LONGEST_BURST = 20.0
_FIRST_WAIT = 10.0
_FAILURE = "last-failure.txt"
_REMEDY = f"Check that entry of {URLS.name}, then run `byway doctor --notify`."
# Chat services would ping these people, in the name of whoever owns the URL.
_MENTION = re.compile(r"(?i)(?<=<)@|@(?=(?:everyone|here|channel|all|room)\b)")


class _Fault(NamedTuple):
    """One that is `certain` delivered nothing. A service that timed out may well have."""

    text: str
    certain: bool = False


def send_waiting(desk: Desk) -> float | None:
    """If a service refused, returns the seconds after which its news is due again."""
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
            (piece, news.News(piece.kind, name, record))
            for path in paths
            for piece in unsent.read(path)
            if (record := desk.store.get(piece.identifier))
        ]
        for path in paths:
            path.unlink()

    def owed(url: str) -> list[news.News]:
        return [it for piece, it in found if _is_for(piece, url)]

    faults = _send(project, {url: news.message(owed(url)) for url in _urls(project)})
    refusing = [url for url, fault in faults.items() if fault and fault.certain]
    return _keep_for(project, refusing, [piece for piece, _ in found])


def _is_for(piece: unsent.Piece, url: str) -> bool:
    return not piece.only_to or key_digest(url) in piece.only_to


def _keep_for(project: Project, urls: list[str], pieces: list[unsent.Piece]) -> float | None:
    """Each wait is as long as all before it together."""
    now = time.time()
    again = [
        piece._replace(only_to=owed, first_tried=piece.first_tried or now)
        for piece in pieces
        if (owed := [key_digest(url) for url in urls if _is_for(piece, url)])
    ]
    if not (again := [piece for piece in again if now - piece.first_tried < DAY]):
        return None
    wait = max(_FIRST_WAIT, now - max(piece.first_tried for piece in again))
    unsent.keep(project, again, wait=wait)
    return wait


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
    message = (f"{_name(project)}: a test", "Byway can reach you here.")
    return _results(project, _send(project, dict.fromkeys(_urls(project), message)))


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


def _send(
    project: Project, messages: Mapping[str, tuple[str, str] | None]
) -> dict[str, _Fault | None]:
    """Each URL gets its title and body, if it has any."""
    with ThreadPoolExecutor() as pool:  # one that hangs holds up no other
        sent = {url: pool.submit(_fault_sending, url, *it) for url, it in messages.items() if it}
    if faults := {url: sending.result() for url, sending in sent.items()}:
        _note_failures(project, [it.detail for it in _results(project, faults) if not it.ok])
    return faults


def _results(project: Project, faults: Mapping[str, _Fault | None]) -> list[Check]:
    urls, results = _urls(project), []
    for url, fault in faults.items():
        what = fault.text if fault else "took the message"
        detail = f"URL {urls.index(url) + 1}, {_scheme(url)} {what}"
        results.append(Check("notify", not fault, detail, _REMEDY if fault else ""))
    return results


def _fault_sending(url: str, title: str, body: str) -> _Fault | None:
    import apprise

    # With no image, a service is not pointed at Apprise's logo on another host.
    asset = apprise.AppriseAsset(
        app_id="Byway", app_desc="Byway", app_url="", image_url_mask="", image_url_logo=""
    )
    sender = apprise.Apprise(asset=asset)
    if not (service := sender.instantiate(url, asset=asset)):
        return _Fault(_why_unusable(_scheme(url).removesuffix("://").lower()))
    sender.add(service)
    began, body = time.monotonic(), _MENTION.sub("@\u200b", body)
    if result := sender.notify(body, title, body_format=apprise.NotifyFormat.TEXT):
        return None
    # Apprise words a timeout like any other fault, and may have reached one of several targets.
    certain = time.monotonic() - began < service.socket_read_timeout and len(service) == 1
    said = " ".join(entry.message for entry in result.logs())
    for secret in re.findall(r"[^\s/:@?&=,]{8,}", url.partition("://")[2]):
        said = said.replace(secret, "…")
    return _Fault(f"failed: {said or 'it gave no reason.'}", certain)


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
