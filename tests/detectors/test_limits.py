"""What is too large or malformed to check is named, and the rest is still checked."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from byway.core.errors import InvalidInput
from byway.detectors import git_history
from byway.detectors.drift.drawn_trees import read_listing
from byway.detectors.drift.invocations import read_invocations
from byway.detectors.manifests import read_manifest
from byway.detectors.tasks import TASK_FILES, parse_tasks
from byway.documents import frontmatter, markdown, tree
from tests.support.drift import commit, faults, findings, subjects

HUGE = "#" * (tree.MAX_FILE_BYTES + 1)
CLAIMS = "## Stack\n- **Flask**: pages\n\nRun `make x`, `npm run x` and `task x`.\n"


def notices(root):
    return {f.file: f.message for f in findings(root) if f.kind == "CHECKER_ERROR"}


def test_a_context_file_or_import_that_is_too_large(repo):
    commit(repo, {"AGENTS.md": HUGE, "CLAUDE.md": "@docs/all.md\n", "docs/all.md": HUGE})
    assert notices(repo.root) == dict.fromkeys(
        ["AGENTS.md", "docs/all.md"], "Not checked: it is unreadable or over 2 MB."
    )


def test_task_files_and_manifests_that_cannot_be_read(repo):
    files = {
        "Makefile": HUGE,
        "package.json": "[" * 100_000,
        "Taskfile.yml": HUGE,
        "pyproject.toml": "a = " + "[" * 100_000,
    }
    commit(repo, files | {"CLAUDE.md": CLAIMS})
    assert faults(repo.root) == []
    assert notices(repo.root).keys() == files.keys()


@pytest.mark.parametrize("entry", ["- `src/m{}.py`\n", "- `lib{}` for it\n"])
def test_the_check_of_one_file_stops_and_says_so(repo, entry):
    text = "## Stack\n" + "".join(entry.format(number) for number in range(201))
    for name, content in {"src/a.py": "", "package.json": "{}", "AGENTS.md": text}.items():
        repo.write(name, content)
    repo.write("CLAUDE.md", "`src/last.py`\n")
    shutil.rmtree(repo.root / ".git")
    assert notices(repo.root)["AGENTS.md"].startswith("Stopped after 200")
    assert subjects(repo.root)[-1] == "src/last.py"


def test_a_walk_that_stops_says_so(repo, monkeypatch):
    monkeypatch.setattr(tree, "MAX_WALKED_FILES", 1)
    repo.write("CLAUDE.md", "Be brief.\n")
    shutil.rmtree(repo.root / ".git")
    assert "Only the first" in notices(repo.root)[None]


def test_beyond_the_history_that_is_read_a_path_never_existed(repo, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2040-01-01T00:00:00Z")
    commit(repo, {"src/cart.py": "a", "src/b.py": "b", "CLAUDE.md": "Use `src/cart.py`.\n"})
    commit(repo, {"src/cart.py": None})
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2040-02-01T00:00:00Z")
    commit(repo, {})
    commit(repo, {})
    assert "was deleted" in faults(repo.root)[0].message
    monkeypatch.setattr(git_history, "MAX_COMMITS", 1)
    assert "does not exist" in faults(repo.root)[0].message


@pytest.mark.parametrize(
    ("header", "cause"),
    [("a: &a [*a]", "alias"), ("a: !!bool maybe", "maybe")],
    ids=["endless", "tagged"],
)
def test_a_header_that_cannot_be_loaded(header, cause):
    assert cause in frontmatter.read(f"---\n{header}\n---\n").error


def test_input_that_would_make_a_pattern_backtrack_for_hours(repo):
    files = {
        "Makefile": "$(info" + " $(A)" * 60 + ")\nall:\n",
        ".gitignore": "*a" * 20 + "b\n",
        "src/a.py": "",
        "CLAUDE.md": f"`make lint` and `src/{'a' * 80}.py`\n",
    }
    commit(repo, files)
    assert [finding.kind for finding in faults(repo.root)] == ["DEAD_COMMAND", "MISSING_PATH"]
    assert "over 5 wildcards" in notices(repo.root)[".gitignore"]


def test_a_setting_with_too_many_wildcards_is_refused(repo):
    text = "See `src/a/b/c/d/e/f.py`.\n"
    settings = '[check]\nignore_paths = ["{}"]\n'.format
    commit(repo, {"src/a.py": "", "CLAUDE.md": text, "byway.toml": settings("*/*/*/*/*/*/*.py")})
    assert subjects(repo.root) == []
    commit(repo, {"byway.toml": settings("*a" * 20)})
    with pytest.raises(InvalidInput, match="more than 5 wildcards"):
        findings(repo.root)


@pytest.mark.parametrize("shown", ["`{}`", "```sh\n{}\n```"])
def test_only_the_start_of_a_long_command_is_checked(repo, shown):
    command = f"make lint {'X' * 1980} src/application.py && make late"
    files = {"Makefile": "all:\n", "src/application.py": "", "CLAUDE.md": shown.format(command)}
    commit(repo, files)
    assert subjects(repo.root) == ["make lint"]
    assert "first 2,000 characters" in notices(repo.root)["CLAUDE.md"]


def test_a_broken_manifest_is_noted_once(repo):
    stack = "## Stack\n- **Flask**: pages\n- **Celery**: jobs\n"
    commit(repo, {"pyproject.toml": "a = [", "CLAUDE.md": stack})
    assert [finding.file for finding in findings(repo.root)] == ["pyproject.toml"]


PIECES = [*"\n\t :=#$(){}[]%*&!|`-'\"\\@a1é", "\n```\n", "---\n", "├── ", "src/", "include "]
PIECES += ["tasks", "includes", "scripts", "dependencies", "[project]\n", "](a.md)", "run", "-C"]


@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_no_text_breaks_a_reader(tmp_path_factory, pieces):
    text, empty = "".join(pieces), tree.FileTree(tmp_path_factory.getbasetemp() / "absent")
    for runner, names in TASK_FILES.items():
        file = parse_tasks(runner, names[0], text, empty)
        assert all(map(file.defines, file.bodies))
    for name in ("package.json", "pyproject.toml", "setup.py", "requirements.txt"):
        manifest = read_manifest(name, text)
        assert manifest is None or all(declared.file == name for declared in manifest.declared)
    for program in ("npm", "yarn", "make", "mise"):
        assert all(found.name in pieces for found in read_invocations([program, *pieces]))
    document = markdown.parse(text)
    rows = [entry for fence in document.fences for entry in read_listing(fence)]
    lines = [one.line for one in (*rows, *document.spans("code", "link", "text"))]
    assert all(1 <= line <= text.count("\n") + 1 for line in lines)


def test_imports_are_followed_five_deep(repo):
    chain = {f"docs/p{n}.md": f"`src/lost{n}.py` @p{n + 1}.md\n" for n in range(1, 7)}
    commit(repo, chain | {"src/a.py": "", "CLAUDE.md": "@docs/p1.md\n"})
    assert subjects(repo.root) == [f"src/lost{n}.py" for n in range(1, 6)]


def test_beyond_the_versions_that_are_read_a_task_was_never_there(repo, monkeypatch):
    commit(repo, {"Makefile": "lint:\n", "CLAUDE.md": "Run `make lint`.\n"})
    commit(repo, {"Makefile": "all:\n"})
    commit(repo, {"Makefile": "one:\n"})
    assert "was removed" in faults(repo.root)[0].message
    monkeypatch.setattr(git_history, "_MOST_BYTES_OF_VERSIONS", 8)
    assert "has no target" in faults(repo.root)[0].message
