import json

from tests.support.drift import commit, faults, subjects


def package(name="root", dependencies=(), **scripts):
    versions = dict.fromkeys(dependencies, "^1.0.0")
    return json.dumps({"name": name, "scripts": scripts, "devDependencies": versions}, indent=2)


RUNNERS = {
    "package.json": package(
        dependencies=["vitest", "@playwright/test", "@changesets/cli"], build="tsc && mkdist"
    ),
    "web/package.json": package("@acme/web", dev="vite"),
    "Makefile": "-include make/*.mk\nV := 1\n.PHONY: ghost\nall check: x\n\ttrue\nrun-%:\n\ttrue\n",
    "make/rules.mk": "docs:\n\ttrue\n",
    "justfile": "set dotenv-load\nalias f := fmt\nfmt arg='x':\n  true\n",
    "Taskfile.yml": "includes:\n  db: ./db\ntasks:\n  lint: {cmds: [ruff], aliases: [l]}\n",
    "mise.toml": '[tasks."test:ci"]\nrun = "go test"\n',
    "mise-tasks/gen/api": "true\n",
    "pyproject.toml": '[tool.poe.tasks]\ntypes = "mypy"\n',
    "deno.json": '{"tasks": {"serve": "deno run a.ts"}}',
}
ALIVE = """npm run build
npm install && npm ci && npm run lint --if-present
pnpm install; pnpm vitest; pnpm playwright test; pnpm exec eslint; yarn tsc; bun test
pnpm changeset; pnpm mkdist
pnpm --filter @acme/web dev
npm run dev -w web
yarn workspace @acme/web dev
cd web && npm run dev
cd ..
make -j 4 all check docs run-fast V=2
make sure it passes
just f
just --list
task l
task db:migrate
mise run test:ci
mise run gen:api
uv run poe types
deno task serve
npm run <script>"""
DEAD = [
    "npm run deploy",
    "npm test",
    "pnpm typecheck",
    "yarn lint:fix",
    "bun run release",
    "pnpm --filter @acme/web build",
    "npm --prefix web run build",
    "make ghost",
    "just ship",
    "task format",
    "mise run test",
    "poe cover",
    "deno task bundle",
]


def test_defined_and_built_in_commands_pass(repo):
    commit(repo, RUNNERS | {"AGENTS.md": f"```bash\n{ALIVE}\n```\n"})
    assert subjects(repo.root) == []


def test_each_runner_has_its_dead_commands_found(repo):
    commit(repo, RUNNERS | {"AGENTS.md": "".join(f"- `{line}`\n" for line in DEAD)})
    found = faults(repo.root)
    assert [(f.line, f.subject) for f in found] == list(enumerate(DEAD, 1))
    assert {(f.kind, f.severity) for f in found} == {("DEAD_COMMAND", "error")}


def test_a_script_of_some_package_is_dead_only_if_the_root_lost_it(repo):
    commit(repo, RUNNERS | {"AGENTS.md": "Run `npm run dev`.\n"})
    assert subjects(repo.root) == []
    commit(repo, {"package.json": package(dev="serve")})
    commit(repo, {"package.json": package()})
    (finding,) = faults(repo.root)
    assert repo.git("rev-parse", "HEAD")[:9] in finding.message


def test_a_renamed_script_carries_the_edit(repo):
    commit(repo, {"package.json": package(check="tsc"), "AGENTS.md": "To check: `npm run check`\n"})
    repo.write("package.json", package(types="tsc"))
    (finding,) = faults(repo.root)
    assert finding.action["edits"][0]["new"] == "To check: `npm run types`"


def test_a_makefile_that_may_define_anything_is_trusted(repo):
    commit(repo, {"Makefile": "lint:\n\ttrue\n", "AGENTS.md": "Run `make lint`.\n"})
    commit(repo, {"Makefile": "include $(KIT)/rules.mk\n"})
    assert subjects(repo.root) == []


def test_an_included_taskfile_can_define_tasks_at_the_root(repo):
    files = {
        "Taskfile.yml": "includes:\n  kit: .tasks/kit\n",
        ".tasks/kit/Taskfile.yaml": (
            "includes:\n  db: {taskfile: ../db.yml}\ntasks:\n  :init: echo\n  render: echo\n"
        ),
        ".tasks/db.yml": "includes:\n  back: ./kit\ntasks:\n  :seed: echo\n",
        "AGENTS.md": "Run `task init`, `task seed`, `task kit:render` and `task ship`.\n",
    }
    commit(repo, files)
    assert subjects(repo.root) == ["task ship"]
    commit(repo, {"Taskfile.yml": "includes:\n  kit: '{{.KIT}}/Taskfile.yml'\n"})
    assert subjects(repo.root) == []


def test_a_deleted_makefile(repo):
    commit(repo, {"Makefile": "test:\n\ttrue\n", "AGENTS.md": "Run `make test`.\n"})
    commit(repo, {"Makefile": None})
    (finding,) = faults(repo.root)
    assert (finding.severity, "Makefile was deleted" in finding.message) == ("error", True)


def test_manifests_of_any_shape_do_not_fail_the_check(repo):
    files = {"package.json": '{"scripts": [', "pyproject.toml": "project = 3\ntool = [1]"}
    commit(repo, files | {"AGENTS.md": "## Stack\n- React 18: `npm run build`, `poe test`\n"})
    assert subjects(repo.root) == []
