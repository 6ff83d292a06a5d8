"""Notes that are no fault in themselves: age, TODO markers and scripts that nobody mentions."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from byway.core.clock import DAY
from byway.core.text import plural, shorten
from byway.detectors.drift.package_claims import own_files
from byway.detectors.finding import Finding
from byway.detectors.fixes import guidance_path
from byway.detectors.git_history import GitHistory
from byway.detectors.observations import Observations
from byway.detectors.tasks import Tasks
from byway.documents.context_files import ContextFile
from byway.project.options.detectors import STALE_COMMITS, STALE_DAYS

_MARKER = re.compile(r"(?:^|<!--|[-*#(\[]|\. )\s*(?:TODO|FIXME)\b(?![./]\w)|\b(?:TODO|FIXME)[:(]")
_LIFECYCLE = re.compile(r"(?:pre|post)?(?:install|pack|publish|version|prepare)|prepublishOnly")


def detect(seen: Observations) -> Iterator[Finding]:
    if files := own_files(seen):
        yield from _stale_files(seen, [file for file in files if _has_substance(file)])
        yield from (finding for file in files for finding in _markers(file))
        yield from _undocumented_scripts(seen)


def _has_substance(file: ContextFile) -> bool:
    """A file that only points at another has nothing to go stale."""
    lines = [line for line in file.own_text.split("\n") if line.strip()]
    return file.kind != "import" and any(not line.startswith(("@", "#")) for line in lines)


def _stale_files(seen: Observations, files: list[ContextFile]) -> Iterator[Finding]:
    settings, history = seen.project.settings, seen.load(GitHistory)
    most_days, most_commits = settings.get(STALE_DAYS), settings.get(STALE_COMMITS)
    touched = history.last_changes([file.path for file in files])
    times = [int(time) for time in history.ask("log", f"-{most_commits}", "--format=%ct").split()]
    for file in files:
        changed = touched[file.path].time if file.path in touched else None
        dated = _last_updated(file)
        if (since := min(filter(None, [changed, dated]), default=None)) is None:
            continue
        days = int((seen.now - since) // DAY)
        commits = sum(time > changed for time in times) if changed else 0
        if days >= most_days or commits >= most_commits:
            count = f"{'at least ' * (commits == most_commits)}{plural(commits, 'commit')}"
            age = f"{plural(days, 'day')}{f' and {count}' if commits else ''}"
            yield Finding(
                kind="STALE_FILE",
                subject="age",
                title=f"Review {file.path}, which has not been updated lately",
                message=f"It was last updated {age} ago.",
                file=file.path,
                brief="Read the file against the code and correct whatever is no longer true.",
            )


def _last_updated(file: ContextFile) -> float | None:
    if file.kind != "scaffold":
        return None
    try:
        day = str(file.header.data.get("last_updated"))[:10]
        return datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp()
    except ValueError:
        return None


def _markers(file: ContextFile) -> Iterator[Finding]:
    if "TODO" not in file.own_text and "FIXME" not in file.own_text:
        return
    fenced = {
        fence.line + offset
        for fence in file.document.fences
        for offset in range(fence.text.count("\n"))
    }
    for number, line in enumerate(file.own_text.split("\n"), 1):
        if number not in fenced and _MARKER.search(re.sub("`[^`]*`", "", line).strip()):
            note = shorten(line.strip(), 120)
            yield Finding(
                kind="TODO_FIXME",
                subject=note,
                message=f"An unfinished note: {note}",
                file=file.path,
                line=number,
                brief="Finish what each note asks for, or remove the note.",
            )


def _undocumented_scripts(seen: Observations) -> Iterator[Finding]:
    if "package.json" not in seen.tree.files:
        return
    scripts = seen.load(Tasks).read("npm", "package.json").bodies
    text = "\n".join([*(file.text for file in seen.context_files), *scripts.values()])
    words = set(re.findall(r"[\w:-]*\w", text))
    lines = (seen.tree.read("package.json") or "").split("\n")
    for name in scripts:
        hook = re.sub("^(?:pre|post)", "", name)
        if name in words or _LIFECYCLE.fullmatch(name) or (hook != name and hook in scripts):
            continue
        yield Finding(
            kind="UNDOCUMENTED_SCRIPT",
            subject=name,
            message=f"No context file mentions the script `{name}`.",
            file="package.json",
            line=next((n for n, line in enumerate(lines, 1) if f'"{name}":' in line), None),
            brief=f"Describe in {guidance_path(seen)} those of these scripts that agents need.",
        )
