import json

import pytest

from byway.detectors.drift import versions
from tests.support.drift import commit, faults, findings

NODE = json.dumps({"dependencies": {"react": "^19.1.0", "@prisma/client": "5", "next": "15.2.1"}})
PYTHON = '[project]\nrequires-python = ">=3.11"\ndependencies = ["Django>=5.0,<6", "httpx"]\n'


@pytest.mark.parametrize(
    ("stated", "allows", "fits"),
    [
        ("18", "^18.2.0", True),
        ("18.3", "^18.2.0", True),
        ("18.1", "^18.2.0", False),
        ("17", "^18.2.0", False),
        ("17+", "^18.2.0", True),
        ("19+", "^18.2.0", False),
        ("0.4", "^0.3.1", False),
        ("5.4.1", "~5.4.8", True),
        ("3.12", ">=3.10", True),
        ("3.9+", ">=3.10", False),
        ("3", ">=3.10", True),
        ("2", "~=1.4", False),
        ("18", "^17 || ^18", True),
        ("4", "4.x", True),
        ("2", "workspace:*", None),
    ],
)
def test_version_ranges(stated, allows, fits):
    assert versions.fits(versions.parse(stated), stated.endswith("+"), allows) is fits


def test_claims_are_compared_with_both_kinds_of_manifest(repo):
    text = """## Tech stack
- **React** 18 with Next.js 15
- **Prisma** and **PostgreSQL** 16
- **Language**: Python 3.9+
- **Django 4.2**
- **Flask**: the admin pages
- `left-pad` for padding
- `httpx` for requests
- `sqlite3` for the cache

## Notes
We migrated from Next.js 12. Step 3 takes 5 minutes.

Django (88 chars a line)
"""
    commit(repo, {"package.json": NODE, "pyproject.toml": PYTHON, "CLAUDE.md": text})
    assert [(f.kind, f.line, f.subject) for f in faults(repo.root)] == [
        ("VERSION_MISMATCH", 2, "React 18"),
        ("VERSION_MISMATCH", 4, "Python 3.9+"),
        ("VERSION_MISMATCH", 5, "Django 4.2"),
        ("DEPENDENCY_MISSING", 6, "Flask"),
        ("DEPENDENCY_MISSING", 7, "left-pad"),
    ]


def test_a_removed_dependency_is_known_from_history(repo):
    text = "## Dependencies\n- **Arrow** for dates\n- **Redis** for queues\n"
    commit(repo, {"requirements.txt": "arrow==1.3\nrich\n", "CLAUDE.md": text})
    commit(repo, {"requirements.txt": "rich\n"})
    (finding,) = faults(repo.root)
    assert (finding.subject, "removed from requirements.txt" in finding.message) == ("Arrow", True)


def test_the_file_that_the_project_contradicts_is_blamed_for_a_conflict(repo):
    files = {
        "AGENTS.md": "We use Node 18. Run `npm install`.\n",
        "CLAUDE.md": "We use Node 22. Run `pnpm install`.\n",
        "tools/CLAUDE.md": "We use Node 22. Run `yarn install`.\n",
    }
    commit(repo, files | {".nvmrc": "22\n", "pnpm-lock.yaml": ""})
    conflicts = [f for f in faults(repo.root) if f.kind == "CROSS_FILE_CONFLICT"]
    assert [(f.file, f.subject, f.severity) for f in conflicts] == [
        ("AGENTS.md", "node", "error"),
        ("AGENTS.md", "package manager", "warning"),
    ]


def test_a_copy_that_was_left_behind(repo):
    text = "".join(f"Rule number {number} applies.\n" for number in range(20))
    commit(repo, {"CLAUDE.md": text, "GEMINI.md": text})
    assert findings(repo.root) == []
    commit(repo, {"CLAUDE.md": text + "One more rule.\n"})
    assert [(f.kind, f.file) for f in faults(repo.root)] == [("TOOL_CONFIG_DRIFT", "GEMINI.md")]


def test_age_markers_and_unmentioned_scripts_are_only_info(repo, cli, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
    scripts = {"build": "tsc", "prebuild": "x", "prepare": "x", "seed": "x"}
    text = "Run `npm run build`. Never leave a `TODO` or TODO comments.\n\nTODO: describe it\n"
    commit(repo, {"package.json": json.dumps({"scripts": scripts}), "CLAUDE.md": text})
    report = cli("check", "--json").json
    assert [(issue["code"], issue["severity"], issue["line"]) for issue in report["issues"]] == [
        ("STALE_FILE", "info", None),
        ("TODO_FIXME", "info", 3),
        ("UNDOCUMENTED_SCRIPT", "info", 1),
    ]
    assert report["score"] == 100
    assert cli("scan", "--json").json == []
    assert len(cli("scan", "--json", env={"BYWAY_SCAN_FILE_INFO": "1"}).json) == 3
