import shutil

import pytest

from tests.support.drift import commit, faults, move, subjects

CODE = "def handle(request):\n    return request.body\n"
PROJECT = {
    "src/app.py": CODE,
    "src/shop/cart.py": "items = []\n",
    "src/ui/button.ts": "export {};\n",
    "packages/core/lib/schemas.ts": "export const schemas = [];\n",
    "packages/core/run.sh": "true\n",
    "tools/build.py": "open('progress.json', 'w')\n",
    "docs/guide.md": "# Guide\n",
    "examples/demo/.shop/notes.md": "",
    ".gitignore": "logs/\n/site\n*.gen.py\n",
}
STALE = {
    "The parser is `src/parser.py`.": "src/parser.py",
    "Totals are stored by `src/shop/totals.py:120`.": "src/shop/totals.py",
    "Reports live in `src/reports/`.": "src/reports/",
    "Handlers live in `src/handlers`.": "src/handlers",
    "Each job is one of `src/jobs/*.py`.": "src/jobs/*.py",
    "Both `src/{app,cli}.py` start it.": "src/cli.py",
    "Read [the steps](docs/release.md#first).": "docs/release.md",
    "![Diagram](docs/flow.png)": "docs/flow.png",
    "@docs/style.md": "docs/style.md",
    "The rules are in docs/rules.md and nowhere else.": "docs/rules.md",
    "```sh\npython tools/seed.py --fast\n```": "tools/seed.py",
    "Run `./deploy.sh staging` to ship.": "./deploy.sh",
    "```\nshop/\n├── src/\n│   ├── app.py\n│   └── jobs.py  # queue\n└── docs/\n```": "src/jobs.py",
    "```\nsrc/\n  app.py   Entry\n  shop/    Selling\n  mail/    Sending\n```": "src/mail/",
    "Carts are in `tools/shop/`.": "tools/shop/",
    "<rules>\n- Prices are in `src/prices.py`.\n</rules>": "src/prices.py",
    "| Part | File |\n|---|---|\n| Mail | `src/mail.py` |": "src/mail.py",
}
INNOCENT = [
    "Pass `path/to/file.test.ts` or `src/<name>/index.ts` or `src/{module}/main.py`.",
    "Tests end in `.test.ts`, and files are `snake_case.py`.",
    "Import `@acme/core`, `zod/v4`, `./stdio` and `src/ui/button.js`.",
    "Compare with `origin/main`, and call `tools/list` or `GET /api/users`.",
    "Schemas are in `lib/schemas.ts`, the cart in `cart.py`.",
    "```sh\ncd packages/core\n./run.sh\n```",
    "```sh\ngit clone https://example.com/kit.git\ncd kit\n./install.sh\n```",
    "```sh\nmkdir src/extra\ncat src/extra/notes.md\npython tools/build.py -o docs/out.md\n```",
    "See `logs/server.log`, `site/`, `src/api.gen.py`, `dist/index.js` and `.env`.",
    "See `~/.config/shop/config.toml`, `/etc/shop.conf` and `../sibling/README.md`.",
    "In the billing repository, `src/invoice.py` does the same.",
    "`src/soap.py` was removed last spring.",
    "There is no `src/utils.py`.",
    "Create `src/shop/coupons.py` for coupon logic.",
    "Name modules by topic, e.g. `src/refunds.py`.",
    "Read `docs/local-notes.md` if it exists.",
    "Ask @maria, mail ops@example.com, and keep @types/node current.",
    "<example>\nEdit `src/refunds.py`.\n</example>",
    "The importer looks for `vite.config.ts`.",
    "<!-- `src/draft.py` [x](docs/draft.md) -->",
    "[Issues](../../issues), [home](/docs/intro), [site](https://example.com/a.md), [top](#top)",
    "```\n~/.shop/\n├── cache.json\n└── src/\n```",
    "```\nsrc\n├── billing\n└── shop\n```",
    "```python\nopen('src/absent.py')\n```",
    "Lint covers `src/**/*.{ts,tsx,mts}`.",
    "Run a single test: `pytest tools/test_prices.py`",
    "Checked against `otherlib/engine/discovery.rs`.",
    "The demo is `docs/light/demo.gif`, and progress is in `tools/progress.json`.",
    "Example: [schema.prisma](mdc:docs/schema.md)",
    "A shop needs `.shop/prices.md`.",
    "Use `src/app.handle`, `src/shop/cart` and `src/**/*.ts`.",
]


def test_each_kind_of_missing_path_is_an_error_on_its_line(repo):
    text = "# Shop\n\n" + "\n\n".join(STALE) + "\n"
    commit(repo, PROJECT | {"CLAUDE.md": text})
    found = faults(repo.root)
    assert [(f.subject, f.severity) for f in found] == [(s, "error") for s in STALE.values()]
    for finding in found:
        name = finding.subject.rstrip("/").rpartition("/")[2].removesuffix(".py")
        assert name in text.split("\n")[finding.line - 1]
    assert [f.subject for f in found if f.kind == "BROKEN_LINK"] == [
        "docs/release.md",
        "docs/flow.png",
    ]


def test_claims_that_need_no_history(repo):
    text = """Jobs (src/jobs/) lead. `vite.config.ts` sets the port, as `.env.example` shows.

Set up with `pip install -r requirements-dev.txt`. Plugins go by `src/plugins/<name>/`.

- `src/shop` - Selling
- `docs/` - Manuals
- `tools/deploy` - Shipping
"""
    commit(repo, PROJECT | {"CLAUDE.md": text})
    assert subjects(repo.root) == [
        "src/jobs/",
        "vite.config.ts",
        ".env.example",
        "requirements-dev.txt",
        "tools/deploy",
    ]


def test_innocent_references_are_left_alone(repo):
    commit(repo, PROJECT | {"CLAUDE.md": "# Shop\n\n" + "\n\n".join(INNOCENT) + "\n"})
    assert subjects(repo.root) == []


def test_outside_git_and_in_a_shallow_clone(repo, tmp_path):
    text = "# Shop\n\n" + "\n\n".join([*STALE, *INNOCENT]) + "\n"
    commit(repo, PROJECT | {"CLAUDE.md": text})
    clone = tmp_path / "shallow"
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), clone)
    assert subjects(clone) == list(STALE.values())
    shutil.rmtree(clone / ".git")
    assert subjects(clone) == [
        *STALE.values(),
        "tools/progress.json",
    ]  # no git, no search of the code


def test_history_convicts_what_wording_would_excuse(repo):
    text = "- Legacy transport, such as `old/sse.py`\n- See `NOTES.md`\n- Run `cd web`\n"
    commit(repo, {"old/sse.py": CODE, "NOTES.md": "n", "web/a.js": "a", "CLAUDE.md": text})
    commit(repo, {"old": None, "NOTES.md": None, "web": None})
    found = faults(repo.root)
    assert [finding.subject for finding in found] == ["old/sse.py", "NOTES.md", "web"]
    assert repo.git("rev-parse", "HEAD")[:9] in found[0].message


def test_history_does_not_convict_an_announcement_a_package_or_a_build_product(repo):
    commit(repo, PROJECT | {"src/soap.py": CODE, "shop.md": "x", "src/api.py": "generated"})
    text = "`src/soap.py` was removed.\n\nRun `npm i -g shop.md`.\n\nTypes are in `src/api.py`.\n"
    commit(repo, {"CLAUDE.md": text})
    commit(repo, {"src/soap.py": None, "shop.md": None, "src/api.py": None, ".gitignore": "api.py"})
    assert subjects(repo.root) == []


def test_a_deleted_path_that_only_ends_the_same_way(repo):
    text = "Import `kit/test`. The export holds a README.txt.\n\nSee `shop/tax.py`.\n"
    old = ["libs/kit/test/a.ts", "tools/README.txt", "src/shop/tax.py"]
    commit(
        repo,
        dict.fromkeys(old, "x") | {"libs/kit/package.json": '{"name": "kit"}', "CLAUDE.md": text},
    )
    commit(repo, dict.fromkeys(old))
    assert subjects(repo.root) == ["shop/tax.py"]


def test_a_same_named_file_in_a_package_does_not_hide_a_deletion(repo):
    commit(repo, {"src/a.py": CODE, "pkg/src/a.py": "other", "CLAUDE.md": "Start at `src/a.py`.\n"})
    commit(repo, {"src": None})
    assert subjects(repo.root) == ["src/a.py"]


def test_moves_are_followed_and_applied_as_one_undoable_edit(repo, cli):
    text = "Use `src/app.py:3` and `src/shop/`.\r\nSee [guide.md](docs/guide.md), `src/app.py`.\r\n"
    commit(repo, PROJECT | {"CLAUDE.md": text})
    move(repo, "src/app.py", "src/main.py")
    move(repo, "src/main.py", "server/main.py")
    move(repo, "src/shop", "src/store")
    move(repo, "docs/guide.md", "manual/intro.md")
    cards = cli("scan", "--json").json
    assert sorted(card["metadata"]["kind"] for card in cards) == ["BROKEN_LINK", "MISSING_PATH"]
    paths = next(card for card in cards if card["metadata"]["kind"] == "MISSING_PATH")
    cli("accept", paths["suggestion_id"], "--yes")
    (link,) = cli("scan", "--json").json
    cli("accept", link["suggestion_id"], "--yes")
    assert (repo.root / "CLAUDE.md").read_bytes() == (
        b"Use `server/main.py:3` and `src/store/`.\r\n"
        b"See [intro.md](manual/intro.md), `server/main.py`.\r\n"
    )
    assert cli("check", "--json").json["score"] == 100
    cli("undo", link["suggestion_id"])
    cli("undo", paths["suggestion_id"])
    assert (repo.root / "CLAUDE.md").read_bytes() == text.encode()


@pytest.mark.parametrize("staged", [True, False])
def test_an_uncommitted_move_is_followed(repo, staged):
    commit(repo, PROJECT | {"CLAUDE.md": "Start at `src/app.py`.\n"})
    (repo.root / "src/app.py").rename(repo.root / "src/main.py")
    if staged:
        repo.git("add", "-A")
    (finding,) = faults(repo.root)
    assert finding.action["edits"][0]["new"] == "Start at `src/main.py`."


def test_a_near_miss_carries_the_real_name(repo):
    commit(repo, {".lint.yaml": "a", "docs/Guide.md": "b", "AGENTS.md": "`.lint.yml`\n"})
    (finding,) = faults(repo.root)
    assert finding.action["edits"] == [{"old": "`.lint.yml`", "new": "`.lint.yaml`"}]


def test_every_kind_of_context_file_is_read_once(repo):
    names = [
        "AGENTS.md",
        "GEMINI.md",
        ".cursorrules",
        ".claude/rules/deep/style.md",
        ".cursor/rules/style.mdc",
        ".github/copilot-instructions.md",
        ".github/instructions/py.instructions.md",
        ".mex/context/stack.md",
        "docs/imported.md",
        "src/CLAUDE.md",
    ]
    files = dict.fromkeys([*names, "tests/fixtures/CLAUDE.md", "docs/agents.md"], "`src/gone.py`\n")
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    commit(repo, PROJECT | files | {"GEMINI.md": "`src/gone.py` @docs/imported.md @GEMINI.md\n"})
    assert sorted(finding.file for finding in faults(repo.root)) == sorted(names)


def test_a_rule_whose_glob_matches_nothing(repo):
    rule = "---\nglobs: src/api/**/*.py, src/**/*.ts, *.go\n---\nBe brief.\n"
    commit(repo, PROJECT | {".cursor/rules/api.mdc": rule})
    assert [(f.subject, f.line) for f in faults(repo.root)] == [("src/api/**/*.py", 2)]


def test_links_out_of_the_project_are_not_read_and_dead_ones_are_reported(repo, tmp_path):
    (tmp_path / "private.md").write_text("`src/secret.py`\n")
    (repo.root / "CLAUDE.md").symlink_to(tmp_path / "private.md")
    (repo.root / "GEMINI.md").symlink_to("RULES.md")
    commit(repo, PROJECT | {"AGENTS.md": "@../private.md\n"})
    assert [(f.file, f.kind) for f in faults(repo.root)] == [("GEMINI.md", "BROKEN_LINK")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_other_encodings_read_alike(repo, encoding):
    text = "# Café\r\n\r\n`docs/menü.md` and `docs/crème.md`\r\n"
    commit(repo, {"docs/menü.md": "x", "CLAUDE.md": text.encode(encoding)})
    assert [(f.subject, f.line) for f in faults(repo.root)] == [("docs/crème.md", 3)]


def test_a_file_that_is_not_unicode_is_named_and_not_guessed_at(repo):
    text = "`docs/menü.md`\n".encode("cp1252")
    commit(
        repo, {"docs/menü.md": "x", "CLAUDE.md": text, "AGENTS.md": "@more.md\n", "more.md": text}
    )
    found = {(f.file, f.kind, "Save it as UTF-8" in f.message) for f in faults(repo.root)}
    assert found == {("CLAUDE.md", "CHECKER_ERROR", True), ("more.md", "CHECKER_ERROR", True)}
