"""The manual covers the product, and its examples run."""

import re
import shlex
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


def every_command():
    for name in command_names():
        command = app.get_command(click.Context(app), name)
        yield name
        yield from (f"{name} {child}" for child in getattr(command, "commands", ()))


@pytest.mark.parametrize("name", list(every_command()))
def test_every_command_is_documented_and_has_help(cli, name):
    group, _, child = name.partition(" ")
    pages = [text for text in PAGES.values() if re.search(rf"byway {group}\b", text)]
    assert any(not child or re.search(rf"(`|{group} ){child}\b", text) for text in pages)
    assert "Usage:" in cli(*name.split(), "--help").stdout


def test_every_flag_has_help():
    commands = [app.get_command(click.Context(app), name) for name in command_names()]
    commands += [child for each in commands for child in getattr(each, "commands", {}).values()]
    flags = [
        (each.name, p) for each in commands for p in each.params if isinstance(p, click.Option)
    ]
    bare = [(name, flag) for name, flag in flags if not (flag.help or flag.hidden)]
    assert [(name, flag) for name, flag in bare if not isinstance(flag.type, click.Choice)] == []


@pytest.mark.parametrize("name", [option.name for option in all_options().values()])
def test_every_setting_is_documented(name):
    assert f"`{name}`" in MANUAL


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
    assert page.name == "README.md" or f"/{page.name})" in PAGES[CHECKOUT / "README.md"]


def test_the_readmes_commands_run(cli, repo, home):
    repo.write("CLAUDE.md", "Run `make test` first.\n")
    repo.write("Makefile", "build:\n\ttrue\n")
    repo.commit()
    (home / ".claude").mkdir()
    for arguments in command_lines("README.md"):
        if arguments == ["serve"]:
            server = cli.start("serve", "--no-browser", "--port", 0)
            try:
                assert any("http://127.0.0.1:" in line for line in server.stdout)
            finally:
                server.kill()
                server.communicate()
        else:
            cli(*arguments, *["--yes"] * (arguments[:1] == ["init"]), input="")
    assert len(cli("list", "--json").json) == 3
    cli("uninstall", "--yes")
    assert repo.git("status", "--porcelain", "--ignored") == ""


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
