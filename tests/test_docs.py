"""The manual covers the product, and its examples run."""

import re
import runpy
import shlex
import subprocess
from pathlib import Path

import click
import pytest

from byway.cli.app import app, command_names
from byway.inbox.monitoring.health import all_options

CHECKOUT = Path(__file__).parent.parent
PAGES = {
    path: path.read_text("utf-8")
    for path in [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*/*.md"))]
}
MANUAL = "\n".join(PAGES.values())


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[CHECKOUT / page], re.M | re.S)


def command_lines(page):
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("byway ")]


def test_the_references_are_those_that_the_code_gives():
    for path, text in runpy.run_path(CHECKOUT / "docs/generate.py")["pages"]().items():
        assert PAGES[path] == text, "Run `make docs`."


def test_the_version_is_the_newest_in_the_changelog(cli):
    changelog = (CHECKOUT / "CHANGELOG.md").read_text("utf-8")
    newest = re.findall(r"^## (\d\S*)", changelog, re.M)[0]
    assert cli("--version").stdout == f"byway {newest}\n"


def test_the_references_hold_every_command_and_setting():
    headings = re.findall(r"^## `(\w+)", PAGES[CHECKOUT / "docs/reference/commands.md"], re.M)
    assert headings == command_names()
    rows = re.findall(r"^- `(.*?)`", PAGES[CHECKOUT / "docs/reference/settings.md"], re.M)
    assert sorted(rows) == sorted(option.name for option in all_options().values())


def test_the_command_reference_names_every_flag_under_its_command():
    introduction, *sections = PAGES[CHECKOUT / "docs/reference/commands.md"].split("\n## `")
    for name, section in zip(command_names(), sections, strict=True):
        command = app.get_command(click.Context(app), name)
        for each in [command, *getattr(command, "commands", {}).values()]:
            for flag in each.params:
                if isinstance(flag, click.Option) and not flag.hidden:
                    named = re.findall(r"--[a-z-]+", introduction + section)
                    assert set(flag.opts) & set(named), (name, flag.opts)


@pytest.mark.parametrize("name", command_names())
def test_every_command_has_help(cli, name):
    assert "Usage:" in cli(name, "--help").stdout


def test_the_manual_names_only_commands_and_flags_that_exist():
    for name, rest in re.findall(r"(?:`|^|\$ )byway ([a-z]+)\b([^`|#\n]*)", MANUAL, re.M):
        command = app.get_command(click.Context(app), name)
        assert command or name == "help", name
        family = [command, *getattr(command, "commands", {}).values()] if command else []
        flags = {flag for each in family for p in each.params for flag in p.opts}
        assert set(re.findall(r" (--[a-z-]+)", rest)) <= flags | {"--help"}, name + rest


def test_every_flag_has_help():
    commands = [app.get_command(click.Context(app), name) for name in command_names()]
    commands += [child for each in commands for child in getattr(each, "commands", {}).values()]
    flags = [
        (each.name, p) for each in commands for p in each.params if isinstance(p, click.Option)
    ]
    bare = [(name, flag) for name, flag in flags if not (flag.help or flag.hidden)]
    assert [(name, flag) for name, flag in bare if not isinstance(flag.type, click.Choice)] == []


def test_the_help_fits_one_screen_and_names_every_command(cli):
    text = cli("--help").stdout
    assert len(text.splitlines()) <= 24
    assert max(map(len, text.splitlines())) <= 80
    assert set(command_names()) <= set(text.split())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", PAGES[page], flags=re.M | re.S)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = (page.parent / target).resolve() if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
    place = page.relative_to(CHECKOUT).as_posix()
    assert place == "README.md" or f"({place})" in PAGES[CHECKOUT / "README.md"]


def follow(cli, arguments):
    """Run one line of the manual as a reader would, and return what it prints."""
    if arguments[:1] == ["serve"]:
        server = cli.start(*arguments, "--no-browser", "--port", 0)
        try:
            return next(line for line in server.stdout if "http://127.0.0.1:" in line)
        finally:
            server.kill()
            server.communicate()
    asks = arguments[:1] in (["init"], ["uninstall"])
    return cli(*arguments, *["--yes"] * asks, input="").stdout


def test_the_readmes_commands_run(cli, repo, home):
    repo.write("CLAUDE.md", "Run `make test` first.\n")
    repo.write("Makefile", "build:\n\ttrue\n")
    repo.commit()
    (home / ".claude").mkdir()
    for arguments in command_lines("README.md"):
        follow(cli, arguments)
    assert len(cli("list", "--json").json) == 2
    cli("uninstall", "--yes")
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_the_tutorial_prints_what_it_shows(cli, home, tmp_path, monkeypatch):
    monkeypatch.setenv("BYWAY_EXECUTION_AGENT_COMMAND", "git --version")  # no client is needed
    (home / ".claude").mkdir()
    (home / ".gitconfig").write_text("[user]\nname = Ada\nemail = ada@example.com\n")
    page = "docs/guide/tutorial.md"
    (set_up,) = [block for block in blocks(page, "sh") if "git init" in block]
    subprocess.run(["sh", "-ec", set_up], cwd=tmp_path, check=True, capture_output=True)
    cli.root = tmp_path / "shop"
    steps = re.split(r"^\$ byway ", "".join(blocks(page, "console")), flags=re.M)[1:]
    ids = {}
    for step in steps:
        line, *shown = step.replace("\\\n", "").splitlines()
        arguments = [ids.get(word, word) for word in shlex.split(line, comments=True)]
        printed = " ".join(follow(cli, arguments).split())
        for text in shown:
            text = " ".join(text.split())
            pattern = re.sub(r"sug\\-\w+", r"(sug-\\w+)", re.escape(text)).replace("…", ".*?")
            found = re.search(pattern, printed)
            assert found, f"{text}\n{printed}"
            for example, real in zip(re.findall(r"sug-\w+", text), found.groups(), strict=True):
                assert ids.setdefault(example, real) == real
    assert (cli.root / "AGENTS.md").read_text() == "Settings are in `settings.py`.\n"
    assert list((home / ".claude").iterdir()) == []


def test_the_filing_examples_run(cli):
    for arguments in command_lines("docs/guide/filing.md"):
        cli(*arguments)
    assert (
        cli("add", "--json", input=blocks("docs/guide/filing.md", "json")[0]).json["priority"]
        == "P0"
    )


def test_the_python_example_runs(cli, repo, monkeypatch):
    monkeypatch.chdir(repo.root)
    exec(blocks("docs/reference/python.md", "python")[0], {})
    assert len(cli("list", "--status", "undone", "--json").json) == 1


def test_the_settings_example_is_valid(cli, repo):
    repo.write(".git/byway/config.toml", blocks("docs/reference/settings.md", "toml")[0])
    checks = cli("doctor", "--json", expect=None).json["checks"]
    assert [check["ok"] for check in checks if check["name"] == "settings"] == [True]
