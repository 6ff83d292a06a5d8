"""Finds a removal that was made since filing, though its text still fits.

That happens when it took one of several identical lines, or only broke a line in two.
"""

from collections import Counter
from collections.abc import Callable, Iterator

from byway.actions.plan import FileChange
from byway.actions.staged_files import StagedFiles
from byway.core.errors import Refused


def made_since_filing(tree: StagedFiles, stage: Callable[[StagedFiles], object]) -> Iterator[str]:
    """The files that differ from their filed versions in the way that `stage` changes those."""
    suspects = [c for c in tree.changes() if tree.has_changed(c.path) and _adds_no_word(c)]
    if not suspects:
        return
    from byway.actions.undo import without  # slow to import, and filing never gets here
    from byway.project.git import file_in_git

    then = StagedFiles(tree.root)
    filed = {}
    for path in filter(tree.has_changed, (change.path for change in tree.changes())):
        if (content := file_in_git(tree.root, tree.as_filed[path])) is not None:
            filed[path] = content
            then.write(path, content)
    try:
        stage(then)
        for path, now in ((c.path, c.before) for c in suspects if c.path in filed):
            there = FileChange(path, filed[path], then.read(path))
            back = FileChange(path, there.after, there.before)
            if without(there, now) != now == without(back, now):
                yield path
    except Refused:
        return


def _adds_no_word(change: FileChange) -> bool:
    before, after = change.before, change.after
    return bool(before and after and Counter(after.split()) <= Counter(before.split()))
