"""What git remembers. Outside git, or beyond a shallow clone's depth, it remembers nothing."""

import os
import posixpath
import re
import time
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from byway.detectors.observations import Observations
from byway.documents.tree import ancestors
from byway.project.git import git, try_git

MAX_COMMITS = 20_000
_MOST_MOVES_FOLLOWED = 8
_MOST_VERSIONS = 200
_FEW_PATHS = 5
_PATHS_AT_ONCE = 200
# A partial clone would otherwise fetch missing objects from its remote.
_OFFLINE = ("-c", "protocol.allow=never")


class Commit(NamedTuple):
    """A commit. One with an empty `id` stands for changes that are not committed yet."""

    id: str
    time: int

    @property
    def parent(self) -> str:
        return f"{self.id}^" if self.id else "HEAD"

    def __str__(self) -> str:
        if not self.id:
            return "an uncommitted change"
        return f"{self.id[:9]} ({time.strftime('%Y-%m-%d', time.gmtime(self.time))})"


UNCOMMITTED = Commit("", 2**62)


class History:
    """Get the shared one with `seen.load(History)`."""

    def __init__(self, seen: Observations) -> None:
        self._tree = seen.tree
        self._root = seen.root
        self._in_git = seen.project.in_git
        self._renames: dict[Commit, dict[str, str]] = {}
        self._versions: dict[str, list[tuple[Commit, str]]] = {}
        self._texts: dict[tuple[str, str], str] = {}

    def ask(self, *arguments: str, stdin: str = "") -> str:
        """Git's answer, or nothing when it has none."""
        if not self._in_git:
            return ""
        return try_git(self._root, *_OFFLINE, *arguments, stdin=stdin) or ""

    def log(self, *arguments: str) -> Iterator[tuple[Commit, list[str]]]:
        """Commits, newest first, each with the paths it touched. Merges are left out."""
        if not self._has_commits:
            return
        options = ["--no-renames", "--no-merges", "--no-show-signature", "--name-only", "-z"]
        try_first = [*_OFFLINE, "-c", "log.follow=false", "log", *options, "--format=%x01%H %ct"]
        # A failure here must not pass for an empty history: that would close true findings.
        output = try_git(self._root, *try_first, *arguments)
        if output is None and not self.ask("config", "--get-regexp", r"remote\..*\.promisor"):
            output = git(self._root, *try_first, *arguments)
        for entry in (output or "").split("\x01")[1:]:
            head, _, names = entry.partition("\0")
            id, _, seconds = head.partition(" ")
            yield Commit(id, int(seconds or 0)), names.lstrip("\n").split("\0")[:-1]

    @cached_property
    def gone(self) -> dict[str, Commit]:
        """Every file and folder that was tracked and is no more, with the commit that ended it."""
        staged = self.ask(
            "diff", "--cached", "--no-renames", "--diff-filter=D", "--name-only", "-z"
        )
        pending = [*sorted(self._tree.deleted), *staged.split("\0")[:-1]]
        gone: dict[str, Commit] = {}
        for commit, paths in [(UNCOMMITTED, pending), *self.log("--diff-filter=D", *self._span)]:
            for file in paths:
                for path in (file, *ancestors(file)):
                    if not path or path in gone or self._is_present(path):
                        break
                    gone[path] = commit
        return gone

    def gone_named(self, name: str) -> list[str]:
        """The paths in `gone` whose last part is `name`, the latest to go first."""
        return self._gone_by_name.get(name, [])

    def text_at(self, revision: str, path: str) -> str:
        if (revision, path) not in self._texts:
            self._texts[revision, path] = self.ask("cat-file", "blob", f"{revision}:{path}")
        return self._texts[revision, path]

    def versions(self, path: str) -> list[tuple[Commit, str]]:
        """The latest commits that changed a file, newest first, each with the text it replaced."""
        if path not in self._versions:
            commits = [commit for commit, _ in self.log(f"-{_MOST_VERSIONS}", "--", _literal(path))]
            # One process serves all. Each object follows a header that no text file contains.
            wanted = "".join(f"{commit.parent}:{path}\n" for commit in commits)
            answer = self.ask("cat-file", "--batch=\x01", stdin=wanted)
            texts = re.split(r"(?m)^(?:\x01|[0-9a-f]{40,}\^:.* missing)\n", answer)[1:]
            self._versions[path] = list(zip(commits, texts, strict=False))
        return self._versions[path]

    def last_changes(self, paths: list[str]) -> dict[str, Commit]:
        """The latest commit to touch each of these files."""
        if len(paths) <= _FEW_PATHS:  # git can then stop at the first commit that it finds
            return {path: at for path in paths for at, _ in self.log("-1", "--", _literal(path))}
        latest: dict[str, Commit] = {}
        for start in range(0, len(paths), _PATHS_AT_ONCE):
            literal = map(_literal, paths[start : start + _PATHS_AT_ONCE])
            for commit, touched in self.log(*self._span, "--", *literal):
                latest = dict.fromkeys(touched, commit) | latest
        return latest

    def moved_to(self, path: str) -> str | None:
        """Where a file or folder is now, if git can follow it there."""
        for _ in range(_MOST_MOVES_FOLLOWED):
            if path not in self.gone:
                break
            renames = self._renames_in(self.gone[path])
            moved = renames.get(path) or self._moved_folder(path, renames)
            if moved is None or self._is_present(moved):
                return moved
            path = moved
        return None

    @cached_property
    def is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository").strip() == "true"

    @cached_property
    def _has_commits(self) -> bool:
        return bool(self.ask("rev-parse", "-q", "--verify", "HEAD"))

    @cached_property
    def _span(self) -> list[str]:
        """The newest commits only. `--max-count` would count matches, not commits walked."""
        oldest = self.ask("rev-list", f"--skip={MAX_COMMITS}", "-1", "--timestamp", "HEAD").split()
        return [f"--max-age={oldest[0]}"] if oldest else []

    @cached_property
    def _gone_by_name(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for path in self.gone:
            index.setdefault(posixpath.basename(path), []).append(path)
        return index

    def _is_present(self, path: str) -> bool:
        return path in self._tree.files or path in self._tree.folders

    def _renames_in(self, commit: Commit) -> dict[str, str]:
        if commit not in self._renames:
            between = [commit.parent, commit.id] if commit.id else ["HEAD"]
            options = ["-M", "-l2000", "--diff-filter=R", "--name-status", "-z"]
            fields = self.ask("diff", *options, *between, "--").split("\0")
            pairs = zip(fields[1::3], fields[2::3], strict=False)
            # Git pairs any two empty files, such as unrelated `__init__.py`s.
            self._renames[commit] = {old: new for old, new in pairs if not self._is_empty(new)}
            if not commit.id:
                self._renames[commit] |= self._unstaged_moves()
        return self._renames[commit]

    def _is_empty(self, path: str) -> bool:
        return path in self._tree.files and os.lstat(self._root / path).st_size == 0

    def _moved_folder(self, folder: str, renames: dict[str, str]) -> str | None:
        """The folder that took in most of a folder's last files, with their layout intact."""
        ended, prefix = self.gone[folder], f"{folder}/"
        last = {path for path, at in self.gone.items() if at == ended and path.startswith(prefix)}
        files = last - {posixpath.dirname(path) for path in last}
        moved = {old[len(folder) :]: renames[old] for old in files if old in renames}
        homes = Counter(new[: -len(tail)] for tail, new in moved.items() if new.endswith(tail))
        for home, count in homes.most_common(1):
            if count >= max(0.7 * len(moved), len(files) / 2) and not folder.startswith(f"{home}/"):
                return home
        return None

    def _unstaged_moves(self) -> dict[str, str]:
        """After a plain `mv`, git sees a deleted file and an untracked one with its content."""
        listed = self.ask("ls-files", "-z", "--others", "--exclude-standard").split("\0")
        new = [path for path in listed if "\n" not in path and (self._root / path).is_file()][:500]
        if not new or not self._tree.deleted:
            return {}
        blobs = self.ask("hash-object", "--stdin-paths", stdin="\n".join(new) + "\n").split()
        copies = Counter(blobs)
        places = {blob: path for blob, path in zip(blobs, new, strict=False) if copies[blob] == 1}
        staged = (entry.partition("\t") for entry in self.ask("ls-files", "-sz").split("\0"))
        return {
            path: places[blob]
            for details, _, path in staged
            if path in self._tree.deleted and (blob := details.split()[1]) in places
        }


def _literal(path: str) -> str:
    return f":(literal){path}"
