"""Not marked slow, so that `make test` says when the rest of this folder cannot run."""

import re
import subprocess

import pytest

from tests.support.clients import find_client


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "copilot", "opencode"])
def test_the_client_starts(name):
    printed = subprocess.check_output([find_client(name), "--version"], encoding="utf-8")
    assert re.search(r"\d+\.\d+\.\d+", printed)
