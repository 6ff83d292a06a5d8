"""A real git repository in a temporary folder."""

import subprocess


class Repo:
    def __init__(self, root):
        self.root = root

    @classmethod
    def create(cls, root):
        root.mkdir(parents=True, exist_ok=True)
        repo = cls(root.resolve())
        repo.git("init", "-q", "-b", "main", "--template=")
        return repo

    def git(self, *arguments):
        command = ["git", *map(str, arguments)]
        result = subprocess.run(command, cwd=self.root, capture_output=True, encoding="utf-8")
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode("utf-8") if isinstance(content, str) else content)
        return path

    def read(self, name):
        return (self.root / name).read_text("utf-8")

    def commit(self, message="Change files"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def worktree(self, path):
        self.git("worktree", "add", "-q", "-b", path.name, path)
        return Repo(path.resolve())
