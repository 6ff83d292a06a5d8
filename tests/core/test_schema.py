import subprocess
import sys

from byway.core.record import Draft, Suggestion
from byway.core.schema import definitions
from byway.core.validation import record_definitions


def test_the_saved_schema_is_the_records():
    assert record_definitions() == definitions(Draft, Suggestion), "run python -m byway.core.schema"


def test_filing_and_listing_import_nothing_slow(cli, repo):
    cli.add()
    for arguments in (["add", "--title", "A new idea", "--description", "In more words"], ["list"]):
        command = [sys.executable, "-X", "importtime", "-m", "byway", *arguments]
        result = subprocess.run(command, cwd=repo.root, capture_output=True, text=True, check=True)
        loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
        assert ("click" in loaded) == (arguments == ["list"])
        assert not loaded & {"msgspec", "rich", "subprocess", "dataclasses", "hashlib", "logging"}
