"""schemathesis sends what the OpenAPI document allows, and what it does not."""

import json
import shutil
import subprocess

import pytest

_SEEDED = """
[[operations]]
include-path-regex = "^/api/suggestions/.id."
parameters = {{ id = "{identifier}" }}
"""


@pytest.mark.slow
@pytest.mark.parametrize("real_id", [False, True])
def test_schemathesis_finds_no_server_error(served, cli, tmp_path, real_id):
    program = shutil.which("schemathesis") or pytest.skip("schemathesis is not installed")
    identifier = cli.add(action={"question": "Which one?"})["suggestion_id"]
    settings = _SEEDED.format(identifier=identifier) if real_id else ""
    (tmp_path / "schemathesis.toml").write_text(settings, "utf-8")
    (tmp_path / "api.json").write_text(json.dumps(served.api.get("/openapi.json").json()), "utf-8")
    # A generated command must never be run, so the routes that could are fuzzed with one id only.
    only = ["--include-path-regex", "^/api/suggestions/.id./(?!modify)"]
    rest = ["--exclude-path-regex", "/(accept|execute|build)$"]
    result = subprocess.run(
        [
            *(program, "run", "api.json", "--url", served.url, *(only if real_id else rest)),
            *("--header", f"Authorization: Bearer {served.access.token}"),
            *("--checks", "not_a_server_error,response_schema_conformance"),
            *("--phases", "coverage,fuzzing", "--max-examples", "25", "--seed", "1"),
            *("--suppress-health-check", "all", "--request-timeout", "60"),
        ],
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0, result.stdout[-6000:] + result.stderr
    assert "passed" in result.stdout
