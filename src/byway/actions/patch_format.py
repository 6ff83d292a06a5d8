"""Reads patches: unified diffs as git writes them or as models do, and Codex's own format."""

import re
from dataclasses import dataclass, field
from itertools import takewhile

from byway.actions.hunk_format import Hunk, add_line, open_hunk, size
from byway.core.errors import Refused
from byway.core.patch_paths import unquoted

_FENCE = re.compile(r"(```+|~~~+)[\w-]*\s*$")
_CODEX = re.compile(r"\*\*\* (Add File|Update File|Delete File|Move to):(.+)")
_CODEX_MARKS = ("*** Begin Patch", "*** End Patch", "*** End of File")
_GIT_FIELD = re.compile(
    r"(rename from|rename to|copy from|copy to|new file mode|deleted file mode|new mode|index) (.+)"
)
_START = re.compile(r"(\s*)(?:@@|--- |diff |\*\*\* )")
_NEXT_PART = re.compile(
    r"diff --(git|cc|combined) |diff -.*\n(--- |Binary )|Index: .*\n(===|--- |diff )"
    r"|Only in .*: |(commit|From) [0-9a-f]{40}"
)
_CHANGE = re.compile(r"\+|-(?!-| \S|\s*$)")  # but not a rule, or an entry of a list
_NO_FILE = re.compile(r"([ab]/)?/?dev/null")
# `diff -N` dates a missing file at the start of the epoch, in local time.
_EPOCH = re.compile(r"(1970-01-01 \d\d:\d\d:00(\.0+)? \+|1969-12-31 \d\d:\d\d:00(\.0+)? -)\d{4}")
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_REMEDY = "Send a unified diff, as `git diff` prints it, or use `edits`."


@dataclass
class FilePatch:
    """Names are as written, prefix and all, unless `plain_names`. `blobs` are git's hashes."""

    old_name: str | None = None
    new_name: str | None = None
    hunks: list[Hunk] = field(default_factory=list)
    plain_names: bool = False
    from_git: bool = False
    unprefixed: bool = False  # the `diff --git` line has one name twice, as with diff.noprefix
    creates: bool = False
    deletes: bool = False
    copies: bool = False
    git_mode: str | None = None
    blobs: tuple[str, str] = ("unknown", "unknown")


def parse_patch(patch: str) -> list[FilePatch]:
    """Text around the patch is ignored. Counts in hunk headers are never relied on."""
    files = _Reader(_lines(patch)).read()
    if not any(file.hunks or file.from_git or file.plain_names for file in files):
        raise Refused("The patch has no hunk, so it describes no change.", _REMEDY)
    return files


def _lines(patch: str) -> list[str]:
    patch = patch.removeprefix("\ufeff")
    if patch.count("\r\n") == patch.count("\n"):
        patch = patch.replace("\r\n", "\n")
    lines = patch.removesuffix("\n").split("\n")
    # A patch may be indented as a whole, as in a Markdown list.
    indent = min((start[1] for start in map(_START.match, lines) if start), key=len, default="")
    return [line.removeprefix(indent) for line in lines]


class _Reader:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.at = 0
        self.files: list[FilePatch] = []
        self.fence: str | None = None
        self.in_codex = False
        self.in_mail = False
        self.headings: list[str] = []  # read, and waiting for their hunk

    def read(self) -> list[FilePatch]:
        while self.at < len(self.lines):
            line = self.lines[self.at].rstrip("\r")
            self.at += 1
            if line.startswith(("diff --cc ", "diff --combined ")):
                raise Refused("The patch is a merge's combined diff, which fits no file.", _REMEDY)
            if line.startswith("@@"):
                self._read_hunk(line)
            elif self._is_file_header(self.at - 1):
                self._read_names(line)
            elif codex := _CODEX.match(line):
                self._read_codex_header(codex[1], codex[2].strip())
            else:
                self._read_other(line)
        return self.files

    def _read_other(self, line: str) -> None:
        if line.startswith(_CODEX_MARKS):
            self.in_codex = not line.startswith("*** End Patch")
        elif line.startswith("Subject: "):
            self.in_mail = True  # a commit's message may hold any line
        elif line.startswith("diff --git "):
            self.in_mail = False
            old, new = _git_names(line[11:])
            self.files.append(
                FilePatch(old, new, from_git=True, unprefixed=bool(old and old == new))
            )
        elif fence := _FENCE.match(line):
            self.fence = None if self.fence else fence[1]
        elif re.match(r"GIT binary patch|Binary files .* differ", line):
            raise Refused("The patch changes a binary file.", "Make that change yourself.")
        elif (found := _GIT_FIELD.match(line)) and self._in_git_header():
            _set_git_field(self.files[-1], *found.groups())
        elif (_CHANGE.match(line) and not self.in_mail) or (self.in_codex and line.strip()):
            raise Refused(f"Line {self.at} of the patch is outside any hunk: {line[:80]}", _REMEDY)

    def _in_git_header(self) -> bool:
        return bool(self.files) and self.files[-1].from_git and not self.files[-1].hunks

    def _is_file_header(self, at: int) -> bool:
        return [line[:4] for line in self.lines[at : at + 2]] == ["--- ", "+++ "]

    def _read_names(self, line: str) -> None:
        (old, creates), (new, deletes) = _header_name(line), _header_name(self.lines[self.at])
        self.at += 1
        self.in_mail = False
        if not self._in_git_header():
            self.files.append(FilePatch())
        file = self.files[-1]
        file.creates, file.deletes = file.creates or creates, file.deletes or deletes
        if not file.plain_names:
            file.old_name, file.new_name = old or file.old_name or new, new or file.new_name or old
        self._read_hunk("")

    def _read_codex_header(self, verb: str, name: str) -> None:
        if verb == "Move to" and self.files:
            self.files[-1].new_name = name
        else:
            creates, deletes = verb == "Add File", verb == "Delete File"
            self.files.append(
                FilePatch(name, name, plain_names=True, creates=creates, deletes=deletes)
            )
        self._read_hunk("")

    def _read_hunk(self, header: str) -> None:
        hunk, counts = open_hunk(header)
        file = self.files[-1] if self.files else FilePatch()
        creates = file.creates or (counts is not None and (counts[0], hunk.old_start) == (0, 0))
        body = self._without_prose(self._take_body(counts), counts, creates)
        if creates and size(body) != counts and self._fence_may_be_content():
            raise Refused(
                f"The fence on line {self.at + 1} may end the patch, or be a line of the new file.",
                "Begin each of the file's lines with `+`, and leave other text out.",
            )
        self.headings += hunk.headings
        if not body and self.headings and self._next_line().startswith("@@"):
            return
        if not body and self.headings:
            raise Refused(f"The patch has no lines under `@@ {self.headings[-1]}`.", _REMEDY)
        hunk.headings, self.headings = self.headings, []
        for line in body:
            add_line(hunk, line)
        hunk.at_end = self._next_line() == "*** End of File"
        if creates:
            # A new file has no context, so a line with no mark has lost its plus.
            hunk.lines = [line if line.marked else line._replace(mark="+") for line in hunk.lines]
        if hunk.lines:
            file.hunks.append(hunk)
            self.files = self.files or [file]

    def _fence_may_be_content(self) -> bool:
        """Whether a later fence could close the patch instead of the one that ended this hunk."""
        if self._next_line().rstrip() != self.fence:
            return False
        rest = list(takewhile(lambda line: not _START.match(line), self.lines[self.at + 1 :]))
        if self.at + 1 + len(rest) < len(self.lines):
            rest = rest[:-1]  # it may open the next patch
        return self.fence in map(str.rstrip, rest)

    def _next_line(self) -> str:
        return self.lines[self.at] if self.at < len(self.lines) else ""

    def _without_prose(
        self, body: list[str], counts: tuple[int, int] | None, creates: bool
    ) -> list[str]:
        """Lines with no mark at the end of a hunk are prose only where they cannot be its own."""
        end = len(body)
        while end and not body[end - 1].strip("\r"):
            end -= 1
        marked = end
        while marked and not body[marked - 1].startswith(("+", "-", " ", "\\ ")):
            marked -= 1
        old_size, new_size = size(body[:end])
        all_counted = (0 if creates else old_size, new_size) == counts
        if marked == end or self.fence or self.in_codex or all_counted:
            return body[:end]
        set_apart = not body[marked].strip("\r")
        counted = size(body[:marked]) == counts
        if creates or (marked and body[marked - 1].startswith(("+", "-"))):
            is_prose = set_apart and counted
        else:
            is_prose = set_apart or counted
        if creates and not is_prose:
            stray = next(line for line in body[marked:] if line.strip("\r"))
            raise Refused(
                f"This line has no `+`, so it may or may not belong in the new file: {stray[:80]}",
                "Begin each of the file's lines with `+`, and leave other text out.",
            )
        return body[:marked] if is_prose else body[:end]

    def _take_body(self, counts: tuple[int, int] | None) -> list[str]:
        start = self.at
        old_left, new_left = counts or (-1, -1)
        while self.at < len(self.lines):
            line = self.lines[self.at]
            if self._ends_hunk(line, old_left, new_left):
                break
            old_left -= not line.startswith(("+", "\\"))
            new_left -= not line.startswith(("-", "\\"))
            self.at += 1
        return self.lines[start : self.at]

    def _ends_hunk(self, line: str, old_left: int, new_left: int) -> bool:
        if line.startswith(("@@", *_CODEX_MARKS)) or _CODEX.match(line):
            return True
        if self.in_codex:
            return False
        if _NEXT_PART.match("\n".join(self.lines[self.at : self.at + 2])):
            return True
        if line.rstrip() == self.fence or (line == "-- " and old_left == new_left == 0):
            return True  # "-- " begins the signature that `git format-patch` adds
        # Removing "-- a" and adding "++ b" looks just like the next file's header.
        counted = old_left > 0 and new_left > 0 and bool(self.files) and self.files[-1].from_git
        return self._is_file_header(self.at) and not counted


def _set_git_field(file: FilePatch, name: str, value: str) -> None:
    if name.endswith(" from"):
        file.old_name, file.plain_names, file.copies = _unquoted(value), True, "copy" in name
    elif name.endswith(" to"):
        file.new_name = _unquoted(value)
    elif name == "deleted file mode":
        file.deletes = True
    elif name == "index":
        if found := re.match(r"([0-9a-f]{7,})\.\.([0-9a-f]{7,})( 1[26]0000)?", value):
            file.blobs = found[1], found[2]
            file.git_mode = found[3].strip() if found[3] else file.git_mode
    else:
        file.git_mode = value.strip()
        file.creates |= name == "new file mode"


def _git_names(names: str) -> tuple[str | None, str | None]:
    """Names may hold spaces, but outside a rename both are equally long."""
    middle = len(names) // 2
    if names[middle : middle + 1] == " ":
        return _unquoted(names[:middle]), _unquoted(names[middle + 1 :])
    found = re.fullmatch(rf"({_QUOTED}|\S+) ({_QUOTED}|\S+)", names)
    return (_unquoted(found[1]), _unquoted(found[2])) if found else (None, None)


def _header_name(line: str) -> tuple[str | None, bool]:
    """The name on a `---` or `+++` line, and whether it says that there is no such file."""
    name, tab, date = line[4:].lstrip().rstrip("\r").partition("\t")
    if not tab:
        name = re.split(r" \d{4}-\d\d-\d\d \d\d:\d\d", name)[0].rstrip()
    if _NO_FILE.fullmatch(name):
        return None, True
    return _unquoted(name), bool(_EPOCH.match(date))


def _unquoted(name: str) -> str:
    try:
        return unquoted(name)
    except UnicodeError:
        raise Refused(f"The patch names a file that is not UTF-8: {name}", _REMEDY) from None
