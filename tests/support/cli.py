"""Runs the command line, in this process or as a real one."""

import json
import subprocess
import sys
from typing import NamedTuple

from click.testing import CliRunner

from byway.cli.app import run


class Result(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        assert self.stdout, self.stderr
        return json.loads(self.stdout)


class Cli:
    def __init__(self, root):
        self.root = root

    def __call__(self, *arguments, input=None, env=None, expect=0):
        """Run in this process. `expect` is the exit status required, or None for any."""
        with CliRunner().isolation(input=input, env=env) as (stdout, stderr, *_):
            status = run(["-C", str(self.root), *map(str, arguments)])
            sys.stdout.flush()
            sys.stderr.flush()
            result = Result(status, stdout.getvalue().decode(), stderr.getvalue().decode())
        assert expect in (None, status), f"exit {status}\n{result.stdout}{result.stderr}"
        return result

    def add(self, title="A plain suggestion", *, by="developer", **fields):
        """File a suggestion as an agent and return the reply."""
        draft = {"title": title, "description": f"The reasons behind: {title}", **fields}
        return self("--as", by, "add", "-", "--json", input=json.dumps(draft)).json

    def show(self, identifier):
        return self("show", identifier, "--json").json

    def everything(self):
        return self("list", "--status", "all", "--limit", 0, "--json").json

    def exported(self, **options):
        """Each exported record, less the score, which changes with the time."""
        lines = map(json.loads, self("export", **options).stdout.splitlines())
        return [{name: value for name, value in line.items() if name != "score"} for line in lines]

    def start(self, *arguments, **options):
        """Start a real process, with its output piped."""
        command = [sys.executable, "-m", "byway", *map(str, arguments)]
        streams = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
        }
        return subprocess.Popen(command, cwd=self.root, encoding="utf-8", **streams | options)
