"""Recall: delete or move what a repository's context files name, and see which tool notices."""

import contextlib
import posixpath
import random
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.drift_tools import Report, context_files, git

PER_REPOSITORY = 10
# Deliberately not Byway's own reader: any word in the text that is a tracked path counts.
_WORD = re.compile(r"[\w.@-]*[./][\w./@-]*[\w/]")
_KEPT = re.compile(r"(?:^|/)(?:\.git\w*|package\.json|pyproject\.toml)$")


def named_paths(root: Path) -> dict[str, set[str]]:
    """Tracked paths that context files spell out, each with the files that do."""
    files = set(git(root, "ls-files", "-z").split("\0"))
    tracked = files | {str(folder) for file in files for folder in Path(file).parents}
    sources = context_files(root)
    named: dict[str, set[str]] = {}
    for source in sources:
        for word in _WORD.findall((root / source).read_text("utf-8", "replace")):
            for base in (posixpath.dirname(source), ""):
                path = posixpath.normpath(posixpath.join(base, word.lstrip("@")))
                if path in tracked and path != "." and not (root / path).is_symlink():
                    named.setdefault(path, set()).add(source)
                    break
    return {
        path: by
        for path, by in named.items()
        if not _KEPT.search(path)
        and not any(f"{source}/".startswith(f"{path}/") for source in sources)
        and not any(other.startswith(f"{path}/") for other in named)
    }


@contextlib.contextmanager
def broken(root: Path, scratch: Path) -> Iterator[tuple[Path, dict[str, set[str]]]]:
    """A clone in which a seeded sample of those paths is gone: half deleted, half renamed."""
    named = named_paths(root)
    sample = random.Random(root.name).sample(sorted(named), min(PER_REPOSITORY, len(named)))
    clone = scratch / root.name
    shutil.copytree(root, clone, symlinks=True)
    for number, path in enumerate(sample):
        if number % 2:
            new = f"relocated/{number}-{posixpath.basename(path)}"
            (clone / "relocated").mkdir(exist_ok=True)
            git(clone, "mv", path, new)
        else:
            git(clone, "rm", "-rqf", "--", f":(literal){path}")
    tree = git(clone, "write-tree", "--missing-ok").strip()  # a partial clone lacks some files
    commit = git(clone, "commit-tree", tree, "-p", "HEAD", "-m", "Tidy up").strip()
    git(clone, "update-ref", "HEAD", commit)
    try:
        yield clone, {path: named[path] for path in sample}
    finally:
        shutil.rmtree(clone)


def forget_history(clone: Path) -> None:
    """Leave the repository as a clone of depth 1 would be."""
    (clone / ".git" / "shallow").write_text(git(clone, "rev-parse", "HEAD"), "ascii")


def noticed(path: str, sources: set[str], new: list[Report]) -> bool:
    """Whether a new report on one of those files names the path, or a folder that went with it."""
    names = "|".join(re.escape(part) for part in path.split("/")[-2:])
    return any(
        re.search(rf"(?<![\w.-])(?:{names})(?![\w.-]*\w|/\w)", report.message)
        for report in new
        if report.file in sources
        or posixpath.basename(report.file or "") in ("CLAUDE.md", "AGENTS.md")
    )
