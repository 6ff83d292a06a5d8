"""The project that a shortlist is for, and which of its files a model may see."""

import os
import re
from functools import cached_property
from pathlib import Path

from byway.core.errors import NotFound
from byway.core.text import did_you_mean
from byway.documents.context_files import ContextFile
from byway.documents.tree import MAX_FILE_BYTES, NOT_UNICODE, FileTree, compile_patterns
from byway.hosts.context import find_context_files
from byway.project.files import names_in
from byway.project.git import try_git
from byway.project.options.shortlist import EXCLUDE, WORKSPACE
from byway.project.project import Project
from byway.shortlist.atoms import atom_files
from byway.shortlist.issues import Issue, open_issues
from byway.shortlist.plans.plan_files import ENDINGS, is_live, is_plan

SECRET_FILES = (
    ".env .env.* *.env .envrc .dev.vars *.pem *.key *.p8 *.p12 *.pfx *.jks *.keystore *.kdbx *.gpg "
    "*.ppk id_rsa* id_dsa* id_ecdsa* id_ed25519* .ssh/ .aws/ .gnupg/ .kube/ kubeconfig .netrc "
    ".npmrc .pypirc .pgpass .htpasswd .git-credentials *.tfstate* *.tfvars .secrets* secrets/ "
    "secrets credentials *.secret *.secrets *.token auth.json service?account*.json "
    "settings.local.json"
).split()
SECRET_DATA = [
    f"*{word}*.{ending}"
    for word in ("secret", "credential", "password")
    for ending in ("json", "yaml", "yml", "toml", "ini", "cfg", "conf", "txt", "csv", "properties")
]
OWN_FILES = [".byway*/", "**/suggestions/sugg-*.md", "**/suggestions/uat-*.md"]

_MEMORY = re.compile(
    r"(?:^|/)(?:(?:\.?memory(?:-bank)?|memories|brain|notes)/.+|memory|notes|lessons)\.md$", re.I
)


def find_place(name: str, start: Path, here: Project) -> Path:
    """A path, or else a child of the workspace: by default, the folder around this project."""
    if os.path.exists(folder := start / os.path.expanduser(name)):
        return folder.resolve()
    workspace = Path(os.path.expanduser(here.settings.get(WORKSPACE) or here.root.parent))
    children = [child for child in names_in(workspace) if (workspace / child).is_dir()]
    if name not in children:
        hint = did_you_mean(name, children)
        raise NotFound(
            f"{name} is neither a folder, a file nor a project in {workspace}.{hint}",
            "Give the project's path, or set shortlist.workspace.",
        )
    return (workspace / name).resolve()


class Target:
    """A project, or one folder of it. Paths are always relative to the project's root.

    `warnings` collects what could not be read.
    """

    def __init__(self, project: Project, folder: Path) -> None:
        self.project = project
        self.root = project.root
        self.tree = FileTree(project.root)
        inner = folder.relative_to(self.root)
        self.scope = "".join(f"{part}/" for part in inner.parts)
        self.warnings: list[str] = []
        common = project.anchor.parent
        # Every worktree of a repository goes by the first one's name, and shares its notes.
        self.first_checkout = common.parent if common.name == ".git" else self.root
        self.name = atom_files.slug(inner.name or self.first_checkout.name)

    @cached_property
    def issues(self) -> dict[int, Issue]:
        return open_issues(self.root, self.warnings)

    @cached_property
    def files(self) -> frozenset[str]:
        """Without ignored files, even tracked ones, and without files that hold secrets."""
        ignored = try_git(self.root, "ls-files", "-z", "-ci", "--exclude-standard") or ""
        listed = self.tree.files - set(ignored.split("\0"))
        if self.tree.cut_short:
            self.warnings.append("Not every file was listed. Run `git init`, or name a subfolder.")
        secret = compile_patterns([*SECRET_FILES, *SECRET_DATA, *OWN_FILES])
        # Kept apart, so that a `!pattern` in a committed file cannot bring a secret back.
        excluded = compile_patterns(self.project.settings.get(EXCLUDE))
        return frozenset(
            path
            for path in listed
            if path.startswith(self.scope)
            and not secret.match_file(path.lower())
            and not excluded.match_file(path)
        )

    def read(self, path: str) -> str | None:
        """A visible text file. A link counts only if what it leads to is visible too."""
        if path not in self.files or self.tree.real_path(path) not in self.files:
            return None
        text = self.tree.read(path)
        if text and path.lower().endswith(ENDINGS):
            return text.replace("\0", "")  # One stray byte must not hide a whole plan.
        return None if text is None or "\0" in text else text

    @cached_property
    def context_files(self) -> list[ContextFile]:
        found = find_context_files(self.tree)
        return [file for file in found if file.path in self.files and file.text.strip()]

    @cached_property
    def plans(self) -> dict[str, str]:
        """The text of each live plan, shallowest first."""
        context = {file.path for file in self.context_files}
        live = [path for path in self.files - context if is_live(path.removeprefix(self.scope))]
        texts = {path: self.read(path) for path in sorted(live, key=by_depth)}
        self.warnings += [
            f"{path} was not read: it is larger than {MAX_FILE_BYTES / 1e6:g} MB. Split it."
            for path, text in texts.items()
            if text is None and (self.tree.size(path) or 0) > MAX_FILE_BYTES
        ]
        self.warnings += [
            f"{path} may be misread: {NOT_UNICODE}."
            for path, text in texts.items()
            if text and "\ufffd" in text and self.tree.is_not_unicode(path)
        ]
        return {
            path: text
            for path, text in texts.items()
            if text and text.strip() and is_plan(path.removeprefix(self.scope), text)
        }

    @cached_property
    def notes(self) -> dict[str, str]:
        """The text of each memory note."""
        taken = {*self.plans, *(file.path for file in self.context_files)}
        paths = sorted(filter(_MEMORY.search, self.files - taken), key=by_depth)
        return {path: text for path in paths if (text := self.read(path) or "").strip()}


def by_depth(path: str) -> tuple[int, str]:
    return path.count("/"), path
