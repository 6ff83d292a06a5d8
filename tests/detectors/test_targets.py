"""A finding carries its edit when there is one sure target, and only then."""

import json
import os
import subprocess
import sys

import pytest

from byway.detectors.cards import make_cards
from byway.documents.tree import FileTree
from tests.support.drift import commit, faults, move, subjects


def corrected(repo):
    return [found.action and found.action["edits"][0]["new"] for found in faults(repo.root)]


def test_a_folder_that_was_renamed_before_the_text_was_written(repo):
    commit(repo, {"engine/run.py": "run = 1\n"})
    move(repo, "engine", "motor")
    text = "Start in `engine/index.py`.\n\nIt is all in `engine/`.\n\nLint `engine/*.py` first.\n"
    commit(repo, {"motor/index.py": "later = 1\n", "CLAUDE.md": text})
    assert corrected(repo) == text.replace("engine", "motor").strip().split("\n\n")


def test_a_folder_that_was_split_has_no_one_target(repo):
    files = {f"game/{name}.py": f"{name} = 1\n" for name in ("a", "b", "c", "d", "main")}
    commit(repo, {**files, "CLAUDE.md": "It is all in `game/`.\n\nStart in `game/main.py`.\n"})
    repo.git("mv", "game", "core")
    move(repo, "core/main.py", "desktop/main.py")
    assert corrected(repo) == [None, "Start in `desktop/main.py`."]


@pytest.mark.parametrize(
    ("line", "real", "edit"),
    [
        ("- `src/contexts/Auth.tsx`", "src/context/Auth.tsx", "- `src/context/Auth.tsx`"),
        ("- web/hooks/ - the hooks", "app/hooks/use.ts", "- app/hooks/ - the hooks"),
        ("- `lib/mail/queue`", "server/mail/queue/a.ts", "- `server/mail/queue`"),
        ("Run `src/sync_users.py`.", "src/sync-users.py", "Run `src/sync-users.py`."),
        ("- `site/api/keys.md`", "www/site/api/keys.mdx", "- `www/site/api/keys.mdx`"),
        ("See `src/mail.ts`.", "src/mail/index.ts", "See `src/mail/index.ts`."),
        ("See `src/pool.ts`.", "src/db/pool.ts web/pool.ts", "See `src/db/pool.ts`."),
        ("See [it](mdc:x/db/pool.ts).", "db/pool.ts", "See [it](mdc:db/pool.ts)."),
        ("See `src/ai/agents/`.", ".claude/agents/a.md", None),
        ("See `src/db/index.ts`.", "src/ui/index.ts", None),
        ("See `src/db/pool.ts`.", "tests/db/pool.ts", None),
        ("See `src/db/pool.ts`.", "api/db/pool.ts web/db/pool.ts", None),
        ("See `src/db/pool.ts`.", "src/package.json api/db/pool.ts", None),
    ],
)
def test_a_path_that_git_never_had(repo, line, real, edit):
    commit(repo, dict.fromkeys(["src/kept.ts", *real.split()], "{}\n"))
    commit(repo, {".cursor/rules/layout.mdc": f"{line}\n"})
    assert corrected(repo) == [edit]


def test_a_folder_in_a_list_that_is_written_from_the_root(repo):
    files = dict.fromkeys(["api/a.py", "docs/b.md", "web/src/hooks/c.ts", "api/jobs/d.py"], "x\n")
    listed = "- `api/`: server\n- `docs/`: manual\n- `src/hooks/`: state\n- `jobs/`: queue\n"
    commit(repo, files | {"CLAUDE.md": f"{listed}\n## State\n\nIt is kept in `src/hooks/`.\n"})
    assert corrected(repo) == ["- `web/src/hooks/`: state", "- `api/jobs/`: queue"]


def test_a_namesake_that_stood_beside_a_deleted_file_is_not_its_successor(repo):
    commit(repo, {"a/pool.py": "a\n", "b/pool.py": "b\n", "CLAUDE.md": "See `a/pool.py`.\n"})
    commit(repo, {"a/pool.py": None})
    assert corrected(repo) == [None]


def test_an_archived_file_is_no_target_while_a_namesake_is_in_use(repo):
    commit(repo, {"a/pool.py": "a\n", "b/pool.py": "b\n", "CLAUDE.md": "See `a/pool.py`.\n"})
    move(repo, "a/pool.py", "archive/pool.py")
    assert corrected(repo) == [None]


def test_a_drawn_row_that_is_at_the_root_is_not_missing(repo):
    files = dict.fromkeys(["engine/a.rs", "engine/b.rs", "engine/c.rs", "README.md"], "x\n")
    drawn = "```\nshop/\n├── README.md\n├── a.rs\n├── b.rs\n└── c.rs\n```\n"
    commit(repo, files | {"CLAUDE.md": f"The code is in `engine/`:\n\n{drawn}"})
    assert subjects(repo.root) == []


def test_a_rule_may_wait_for_files_to_come(repo):
    rule = '---\npaths:\n  - "scripts/**/*.do"\n---\nNumber them.\n'
    commit(repo, {"scripts/a.py": "a\n", ".claude/rules/stata.md": rule})
    assert subjects(repo.root) == []


def test_a_script_that_differs_by_a_hyphen(repo):
    scripts = json.dumps({"scripts": {"type-check": "tsc", "tests": "vitest"}})
    text = "Run `npm run typecheck`.\n\nRun `npm run testz`.\n"
    commit(repo, {"package.json": scripts, "CLAUDE.md": text})
    assert corrected(repo) == ["Run `npm run type-check`.", None]


def test_one_cause_in_several_files_is_one_card(repo):
    files = {"lib/a.py": "a = 1\n", "lib/b.py": "b = 2\n", "AGENTS.md": "See `lib/b.py`.\n"}
    commit(repo, files | {"CLAUDE.md": "See `lib/a.py`.\n\nSee `core/gone.py`.\n"})
    move(repo, "lib", "core")
    shared, other = make_cards("drift-paths", faults(repo.root), FileTree(repo.root))
    assert shared["title"] == "2 missing paths in 2 files"
    assert [(edit["file_path"], edit["new"]) for edit in shared["action"]["edits"]] == [
        ("AGENTS.md", "See `core/b.py`."),
        ("CLAUDE.md", "See `core/a.py`."),
    ]
    assert other["title"] == "Missing path in CLAUDE.md: core/gone.py"


@pytest.mark.parametrize(
    ("opening", "expected"),
    [("## 示例", []), ("**示例**：\n\n用户要求登录。", []), ("## 结构", ["src/login.py"])],
)
def test_a_worked_example_in_chinese(repo, opening, expected):
    commit(repo, {"src/a.py": "", "CLAUDE.md": f"# 项目\n\n{opening}\n\n1. 修改 `src/login.py`\n"})
    assert subjects(repo.root) == expected


@pytest.mark.parametrize(("claim", "count"), [("UUID v5", 0), ("uuid 5.0.1", 1)])
def test_the_version_of_a_standard_is_not_its_packages(repo, claim, count):
    manifest = '{"dependencies": {"uuid": "^9.0.0"}}'
    commit(repo, {"package.json": manifest, "CLAUDE.md": f"## Stack\n\n- {claim} for ids\n"})
    assert len(faults(repo.root)) == count


def test_an_ascii_locale_outside_git(tmp_path):
    (tmp_path / "büro").mkdir()
    (tmp_path / "menü.md").write_text("See [it](nö.md).\n", "utf-8")
    (tmp_path / "büro/AGENTS.md").write_text("See [it](../menü.md).\n", "utf-8")
    (tmp_path / "CLAUDE.md").write_text("See [it](menü.md).\n\n@menü.md\n", "utf-8")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-c", "from byway.cli.main import main; main()", "check", "--json"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | ascii_only, capture_output=True)
    report = json.loads(done.stdout)
    assert report["files"] == ["CLAUDE.md", "büro/AGENTS.md", "menü.md"]
    assert [(it["file"], it["subject"]) for it in report["issues"]] == [("menü.md", "nö.md")]
