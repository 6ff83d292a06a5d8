"""Where a repository was cloned from. It tells a fork from the original, whose history it has."""

import os
import re

from byway.project.locate import common_git_folder
from byway.project.project import Project

_REMOTE = r'(?mi)^\s*\[remote "([^"\n]*)"\][^\[]*?^\s*url\s*=\s*"?([^"\r\n]*)'
_ON_A_HOST = r"(?:[\w+]+://(?:[^/]*@)?([^/:]+)(?::\d*)?/|(?:[^/@]*@)?([^/\\:]{2,}):(?!//))(.*)"


def address(project: Project) -> str:
    """That of `origin`, else of the first remote. The same over SSH and HTTPS, with no password."""
    # Read without git, which would double the time of every command on a team store.
    try:
        with open(os.path.join(common_git_folder(str(project.root)) or "", "config"), "rb") as file:
            remotes = dict(re.findall(_REMOTE, os.fsdecode(file.read()))) if project.in_git else {}
    except OSError:
        return ""
    url = remotes.get("origin", next(iter(remotes.values()), "")).strip()
    if hosted := re.fullmatch(_ON_A_HOST, url):
        path = hosted[3].strip("/").removesuffix(".git")
        return f"{hosted[1] or hosted[2]}/{path}".lower()
    if url.startswith("file://"):
        from urllib.parse import unquote

        url = re.sub(r"^/(?=\w:)", "", unquote(url.removeprefix("file://")))
    return url and _folder(os.path.join(project.root, url))


def own_address(project: Project) -> str:
    """What a clone made from this very repository would have as its address."""
    return _folder(common_git_folder(str(project.root)) or str(project.root))


def _folder(path: str) -> str:
    return os.path.realpath(path).removesuffix(".git").rstrip(os.sep)
