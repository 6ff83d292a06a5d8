import subprocess
import sys

from byway.core.schema import json_schema


def test_the_schema_states_the_limits_that_filing_holds():
    parts = json_schema(draft=True)["$defs"]
    assert parts["Draft"]["properties"]["title"] == {
        "type": "string",
        "minLength": 5,
        "maxLength": 100,
    }
    assert parts["Draft"]["properties"]["expires_at"]["format"] == "date-time"
    assert parts["Impact"]["properties"]["confidence"] == {
        "type": "number",
        "minimum": 0,
        "maximum": 1,
    }
    assert parts["Metadata"]["properties"]["finding_keys"]["items"]["maxLength"] == 500


def test_filing_and_listing_import_nothing_slow(cli, repo):
    cli.add()
    for arguments in (["add", "--title", "A new idea", "--description", "In more words"], ["list"]):
        command = [sys.executable, "-X", "importtime", "-m", "byway", *arguments]
        result = subprocess.run(command, cwd=repo.root, capture_output=True, text=True, check=True)
        loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
        assert "click" not in loaded
        assert not loaded & {"msgspec", "rich", "subprocess", "dataclasses", "hashlib", "logging"}
