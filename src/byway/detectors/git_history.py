"""What git remembers. Outside git, or beyond a shallow clone's depth, it remembers nothing."""

import io
import posixpath
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from byway.core.clock import DAY
from byway.core.text import decode
from byway.detectors.observations import Observations
from byway.documents.tree import MAX_FILE_BYTES, ancestors, by_name
from byway.project.git import GitError, git, try_git

MAX_COMMITS = 20_000
_MOST_MOVES_FOLLOWED = 8
_MOST_VERSIONS = 200
_MOST_BYTES_OF_VERSIONS = 20_000_000
_MOST_NEW_FILES = 500
_FEW_PATHS = 5
_PATHS_AT_ONCE = 200
_NOT_MARKDOWN = (":!*.md", ":!*.mdc")
# A partial clone would otherwise fetch missing objects from its remote. A user's setting for
# one protocol outranks the general one.
_OFFLINE = [
    word
    for protocol in ("", "file.", "git.", "http.", "https.", "ssh.")
    for word in ("-c", f"protocol.{protocol}allow=never")
]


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


class GitHistory:
    """Get the shared one with `seen.load(GitHistory)`."""

    def __init__(self, seen: Observations) -> None:
        self._tree = seen.tree
        self._root = seen.root
        self._in_git = seen.project.in_git
        self._renames: dict[Commit, dict[str, str]] = {}
        self._versions: dict[str, list[tuple[Commit, str]]] = {}
        self._texts: dict[str, str] = {}

    def ask(self, *arguments: str, stdin: str = "") -> str:
        """Git's answer, or nothing when it has none."""
        if not self._in_git:
            return ""
        return try_git(self._root, *_OFFLINE, *arguments, stdin=stdin) or ""

    def log(self, *arguments: str) -> Iterator[tuple[Commit, list[str]]]:
        """Commits, newest first, each with the paths it touched. Merges are left out."""
        if not self._has_commits:
            return
        command = [*_OFFLINE, "log", "--no-renames", "--no-merges", "--name-only", "-z"]
        try:
            output = git(self._root, *command, "--format=%x00%H %ct", *arguments)
        except GitError:
            # Only a partial clone may lack history. Elsewhere, taking a failure for an empty
            # history would close true findings.
            if not self.ask("config", "--get-regexp", r"remote\..*\.promisor"):
                raise
            return
        for entry in f"\0{output}".split("\0\0")[1:]:
            head, _, names = entry.partition("\0")
            id, _, seconds = head.partition(" ")
            paths = names.removeprefix("\n").split("\0")
            yield Commit(id, int(seconds or 0)), list(filter(None, paths))

    def recent(self, days: float) -> str:
        """The option that keeps so many days before the newest commit, not before today."""
        newest = next((commit.time for commit, _ in self.log("-1")), 0)
        return f"--max-age={max(0, newest - int(days * DAY))}"

    def is_named_in_code(self, word: str) -> bool:
        """Whether a tracked file other than Markdown has the word, in any case."""
        return bool(self.ask("grep", "-IliF", "-e", word, "--", *_NOT_MARKDOWN))

    def code_with(self, text: str) -> list[str]:
        """The lines of those files that have exactly this text."""
        return self.ask("grep", "-IhF", "-e", text, "--", *_NOT_MARKDOWN).split("\n")

    def times_deleted(self, file: str) -> int:
        return sum(file in files for _, files in self._deletions)

    @cached_property
    def gone(self) -> dict[str, Commit]:
        """Every file and folder that was tracked and is no more, with the commit that ended it."""
        options = ["--cached", "--diff-filter=D", "--name-only", "-z"]
        staged = self.ask("diff-index", *options, "HEAD", "--")
        pending = [*sorted(self._tree.deleted), *staged.split("\0")[:-1]]
        gone: dict[str, Commit] = {}
        for commit, paths in [(UNCOMMITTED, pending), *self._deletions]:
            for file in paths:
                for path in (file, *ancestors(file)):
                    if not path or path in gone or path in self._tree.paths:
                        break
                    gone[path] = commit
        return gone

    @cached_property
    def gone_by_name(self) -> dict[str, list[str]]:
        """The paths in `gone` by their last part, the latest to go first."""
        return by_name(self.gone)

    def text_at(self, revision: str, path: str) -> str:
        """Empty if the file was not there."""
        name = f"{revision}:{path}"
        if name not in self._texts:
            self._texts[name] = self._read([name])[0]
        return self._texts[name]

    def had(self, revision: str, path: str) -> bool:
        """Whether the file or folder was there."""
        return bool(self.ask("ls-tree", revision, "--", literal(path)))

    def versions(self, path: str) -> list[tuple[Commit, str]]:
        """The latest commits that changed a file, newest first, each with the text it replaced."""
        if path not in self._versions:
            commits = [commit for commit, _ in self.log(f"-{_MOST_VERSIONS}", "--", literal(path))]
            texts = self._read([f"{commit.parent}:{path}" for commit in commits])
            self._versions[path] = list(zip(commits, texts, strict=True))
        return self._versions[path]

    def changed_since(self, revision: str, wanted: Callable[[str], bool]) -> dict[str, str]:
        """The text that each `wanted` file had then, if it has changed or gone since."""
        listed = self.ask("diff-index", "--diff-filter=MD", "--name-only", "-z", revision, "--")
        paths = [path for path in listed.split("\0") if "\n" not in path and wanted(path)]
        return dict(zip(paths, self._read([f"{revision}:{path}" for path in paths]), strict=True))

    def last_changes(self, paths: list[str]) -> dict[str, Commit]:
        """The latest commit to touch each of these files."""
        if len(paths) <= _FEW_PATHS:  # git can then stop at the first commit that it finds
            return {path: at for path in paths for at, _ in self.log("-1", "--", literal(path))}
        latest: dict[str, Commit] = {}
        for start in range(0, len(paths), _PATHS_AT_ONCE):
            some = map(literal, paths[start : start + _PATHS_AT_ONCE])
            for commit, touched in self.log(*self._span, "--", *some):
                latest = dict.fromkeys(touched, commit) | latest
        return latest

    def moved_to(self, path: str) -> str | None:
        """Where a file or folder is now, if git can follow it there."""
        for _ in range(_MOST_MOVES_FOLLOWED):
            if path not in self.gone:
                break
            renames = self._renames_in(self.gone[path])
            moved = renames.get(path) or self._moved_folder(path, renames)
            if moved is None or moved in self._tree.paths:
                return moved
            path = moved
        return None

    @cached_property
    def is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository").strip() == "true"

    @cached_property
    def complaint(self) -> str:
        """Why git cannot read the repository, as when another user owns it. Empty if it can."""
        try:
            if self._in_git and not self._has_commits:
                git(self._root, "rev-parse", "--git-dir")
        except GitError as error:
            return str(error)
        return ""

    @cached_property
    def _has_commits(self) -> bool:
        return bool(self.ask("rev-parse", "-q", "--verify", "HEAD"))

    @cached_property
    def _span(self) -> list[str]:
        """The newest commits only. `--max-count` would count matches, not commits walked."""
        oldest = self.ask("rev-list", f"--skip={MAX_COMMITS}", "-1", "--timestamp", "HEAD", "--")
        return [f"--max-age={oldest.split()[0]}"] if oldest else []

    @cached_property
    def _deletions(self) -> list[tuple[Commit, list[str]]]:
        return list(self.log("--diff-filter=D", *self._span))

    def _read(self, names: list[str]) -> list[str]:
        """The text of each `revision:path`. It is empty if that is no file, or past the limits."""
        asked = "".join(f"{name}\n" for name in names)
        sizes: dict[str, int] = {}
        room = _MOST_BYTES_OF_VERSIONS
        answers = self.ask("cat-file", "--batch-check=%(objecttype) %(objectsize)", stdin=asked)
        for name, answer in zip(names, answers.split("\n"), strict=False):
            kind, _, size = answer.partition(" ")
            if kind == "blob" and int(size) <= min(room, MAX_FILE_BYTES):
                sizes[name] = int(size)
                room -= int(size)
        asked = "".join(f"{name}\n" for name in sizes)
        output = self.ask("cat-file", "--batch=%(objecttype)", stdin=asked) if asked else ""
        stream = io.BytesIO(output.encode("utf-8", "surrogateescape"))
        texts = {}
        for name, length in sizes.items():
            stream.readline()
            texts[name] = decode(stream.read(length + 1)[:-1])  # git adds a line break
        return [texts.get(name, "") for name in names]

    def _renames_in(self, commit: Commit) -> dict[str, str]:
        if commit not in self._renames:
            # Unlike `git diff`, these never rewrite the index.
            compare = ["diff-tree", "-r", commit.parent, commit.id]
            options = ["-M", "-l2000", "--diff-filter=R", "--name-status", "-z", "--"]
            command = compare if commit.id else ["diff-index", "HEAD"]
            fields = self.ask(*command, *options).split("\0")
            pairs = zip(fields[1::3], fields[2::3], strict=False)
            # Git pairs any two empty files, such as unrelated `__init__.py`s.
            self._renames[commit] = {old: new for old, new in pairs if self._tree.size(new) != 0}
            if not commit.id:
                self._renames[commit] |= self._unstaged_moves()
        return self._renames[commit]

    def _moved_folder(self, folder: str, renames: dict[str, str]) -> str | None:
        """The folder that took in most of a folder's last files, with their layout intact.

        None if it was split: some went to another new folder beside that one.
        """
        ended, prefix = self.gone[folder], f"{folder}/"
        last = {path for path, at in self.gone.items() if at == ended and path.startswith(prefix)}
        files = last - {posixpath.dirname(path) for path in last}
        moved = {old[len(folder) :]: renames[old] for old in files if old in renames}
        homes = Counter(new[: -len(tail)] for tail, new in moved.items() if new.endswith(tail))
        for home, count in homes.most_common(1):
            if count >= max(0.7 * len(moved), len(files) / 2) and not folder.startswith(f"{home}/"):
                beside = (it for it in homes if posixpath.dirname(it) == posixpath.dirname(home))
                is_split = any(it != home and not self.had(ended.parent, it) for it in beside)
                return None if is_split else home
        return None

    def _unstaged_moves(self) -> dict[str, str]:
        """After a plain `mv`, git sees a deleted file and an untracked one with its content."""
        if not self._tree.deleted:
            return {}
        listed = self.ask("ls-files", "-z", "--others", "--exclude-standard").split("\0")
        # Git reads a path a line, and takes a leading quote for an escaped name.
        new = [
            path
            for path in listed
            if not re.search('^"|\n', path) and 0 < (self._tree.size(path) or 0) <= MAX_FILE_BYTES
        ][:_MOST_NEW_FILES]
        blobs = self.ask("hash-object", "--stdin-paths", stdin="\n".join(new) + "\n").split()
        copies = Counter(blobs)
        places = {blob: path for blob, path in zip(blobs, new, strict=False) if copies[blob] == 1}
        staged = (entry.partition("\t") for entry in self.ask("ls-files", "-sz").split("\0"))
        return {
            path: places[blob]
            for details, _, path in staged
            if path in self._tree.deleted and (blob := details.split()[1]) in places
        }


def literal(path: str) -> str:
    """The path as a pathspec in which `*` and `[` mean themselves."""
    return f":(literal){path}"
