"""Points a project's editable install at the scratch checkout, or checks would miss the change.

The project's own Python runs this as it starts, and may be as old as 3.6. Byway never imports it.
"""

import os
import sys


def _in_scratch(path: str) -> str:
    """The same place in the scratch checkout, for a path in one of the project's worktrees."""
    scratch, *worktrees = os.environ.get("BYWAY_CHECKOUTS", "").split("\n")
    folder = real = os.path.realpath(path)
    while folder not in worktrees:
        parent, name = os.path.split(folder)
        is_installed = name == "site-packages" or folder in (sys.prefix, sys.base_prefix)
        if is_installed or parent == folder or os.path.exists(os.path.join(folder, ".git")):
            return path
        folder = parent
    return scratch + real[len(folder) :]


def _redirect() -> None:
    own = os.path.dirname(__file__)
    sys.path[:] = [_in_scratch(it) if os.path.isabs(it) else it for it in sys.path if it != own]
    for name, finder in list(sys.modules.items()):
        # What setuptools installs for packages that are not under src/.
        if name.startswith("__editable___") and name.endswith("_finder"):
            for package, path in finder.MAPPING.items():
                finder.MAPPING[package] = _in_scratch(path)
            for paths in finder.NAMESPACES.values():
                paths[:] = map(_in_scratch, paths)


def _run_the_one_this_hides() -> None:
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = this


if __name__ == "sitecustomize":
    _redirect()
    _run_the_one_this_hides()
